"""The added columns, and their values for a batch of rows."""

from collections.abc import Sequence

from deadpan.detector import Detector, Prediction
from deadpan.errors import DeadpanError, quoted
from deadpan.insight.explanations import key_words
from deadpan.scoring.partitions import Partitions
from deadpan.scoring.request import Request
from deadpan.scoring.sentiment import to_sentiment
from deadpan.tables.columns import find_column, same_name
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import AddedColumn, Batch

PROBABILITY, FLAG = "sarcasm_probability", "sarcasm_flag"
LITERAL, INTENDED = "literal_sentiment", "intended_sentiment"
SOURCE_FILE = "source_file"
SECOND_OPINION = "sarcasm_second_opinion"

_FORMULA_OPENERS = "=+-@ \t\r\n"


def _cues_cell(text: str, prediction: Prediction) -> str | None:
    if prediction.spans is None or prediction.cues is None:
        return None
    words = key_words(text, prediction.spans)
    return "; ".join([*prediction.cues, *([f"key words: {', '.join(words)}"] if words else [])])


class Additions:
    """`joined_files` are the inputs that share the output, if there are several. Columns then tell each row's file."""

    def __init__(
        self,
        detector: Detector,
        request: Request,
        columns: list[str],
        selection: TextSelection,
        joined_files: Sequence[str] = (),
    ) -> None:
        self._detector = detector
        self._request = request
        self.selection = selection
        self._partitions = Partitions(joined_files, columns) if joined_files else None
        own = request.sentiment_column
        self._own_index = None if own is None else find_column(columns, own, "--sentiment-column")
        self._with_sentiment = request.sentiment or own is not None
        kinds: dict[str, type[float | bool | str]] = {PROBABILITY: float, FLAG: bool}
        if self._with_sentiment:
            kinds |= {LITERAL: float, INTENDED: float}
        if request.explain:
            kinds |= {"sarcasm_cues": str, "sarcasm_passage": str}
        self.columns = [AddedColumn(request.prefix + name, kind) for name, kind in kinds.items()]
        if self._partitions:
            self.columns.append(AddedColumn(request.prefix + SOURCE_FILE, str))
        last = [AddedColumn(request.prefix + SECOND_OPINION, str)] if request.second_opinion else []
        partition_columns = self._partitions.columns if self._partitions else []
        existing = [*columns, *(column.name for column in partition_columns)]
        taken = [name for name in existing if any(same_name(name, added.name) for added in self.columns + last)]
        self.columns += partition_columns + last
        if taken:
            raise DeadpanError(
                f"The input already has {quoted(taken)}. Name the new columns apart, as in --prefix new_.",
                option="prefix",
            )

    def values(self, batch: Batch, texts: list[str], rows_before: int) -> list[list[object]]:
        """A list for each column that comes from the model."""
        request = self._request
        predictions = self._detector.predict(
            texts,
            self.selection.contexts(batch),
            request.explain,
            self._own_sentiments(batch, rows_before) or self._with_sentiment,
            strip_quotes=request.strip_quotes,
        )
        values: list[list[object]] = [[p.probability for p in predictions], [p.sarcastic for p in predictions]]
        if self._with_sentiment:
            values += [[p.literal_sentiment for p in predictions], [p.intended_sentiment for p in predictions]]
        if request.explain:
            values.append(list(map(_cues_cell, texts, predictions)))
            # A passage from the middle of a text mustn't become a formula by standing first in a cell.
            values.append([p.passage and p.passage.lstrip(_FORMULA_OPENERS) for p in predictions])
        return values

    def file_values(self, path: str, rows: int) -> list[list[object]]:
        """A list for each column that comes from the name of a joined file."""
        return [[value] * rows for value in (path, *self._partitions.values(path))] if self._partitions else []

    def _own_sentiments(self, batch: Batch, rows_before: int) -> list[float | None]:
        if self._own_index is None:
            return []
        name, scale = str(self._request.sentiment_column), self._request.sentiment_range
        cells = enumerate(batch.column(self._own_index), rows_before + 1)
        return [to_sentiment(value, name, row, scale) for row, value in cells]

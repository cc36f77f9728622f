"""One pass over a scored file, which keeps a few numbers for each row and only the texts that will be quoted."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from math import nan

import numpy as np

from deadpan.corpora.labels import find_label_column, parse_labels
from deadpan.errors import DeadpanError
from deadpan.features.sentiment import literal_sentiment
from deadpan.insight.language import is_foreign
from deadpan.insight.sentiment import intended_sentiment
from deadpan.reports.breakdowns import LOW_RATINGS, GroupColumn
from deadpan.reports.examples import Example, Strongest
from deadpan.reports.labels import LabelledSample
from deadpan.reports.request import ReportRequest
from deadpan.scoring.columns import FLAG, INTENDED, LITERAL, PROBABILITY
from deadpan.scoring.record import Record
from deadpan.stats.odds import Floats
from deadpan.tables.columns import find_column, same_name
from deadpan.tables.numbers import to_number
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import Batch
from deadpan.tables.times import TimeColumn
from deadpan.text import MAX_CHARACTERS
from deadpan.text.inputs import own_words

PRAISE = 0.3  # the least literal sentiment that counts as praise
_QUOTED = 20
_QUOTED_PRAISE = 10


class Survey:
    """Its numbers cover the counted rows: those that were scored and aren't in another language."""

    def __init__(self, columns: Sequence[str], record: Record, request: ReportRequest) -> None:
        def find(name: str | None, flag: str) -> int | None:
            return find_column(columns, name, flag) if name else None

        self._columns = columns
        self._record = record
        self._added = {
            name: index
            for name in (PROBABILITY, FLAG, LITERAL, INTENDED)
            for index, column in enumerate(columns)
            if same_name(column, record.prefix + name)
        }
        if missing := [record.prefix + name for name in (PROBABILITY, FLAG) if name not in self._added]:
            raise DeadpanError(
                f"There is no column {missing[0]!r}. Score the file first, with deadpan predict, "
                "or give the --prefix that it was scored with."
            )
        self.selection = TextSelection(columns, record.text_columns, record.context_column)
        self._rating_index = find(request.rating_column, "--rating-column")
        self._time_index = find(request.time_column, "--time-column")
        self.times = TimeColumn(request.time_column or "", request.time_format)
        indices = (find_column(columns, name, "--by") for name in request.by)
        self.groups = {index: GroupColumn(columns[index]) for index in indices}
        self.sample = None
        self._label_index = None
        if request.labels_path:
            names = self.selection.text_names
            self.sample = LabelledSample(request.labels_path, request.reading, names, request.label_column)
        elif request.label_column:
            self._label_index = find_label_column(columns, request.label_column)
        self._own_labels: dict[int, bool] = {}

        self.rows = self.unscored = self.foreign = self.counted = 0
        self._numbers: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self.strongest = Strongest(_QUOTED)
        # The scale of the ratings is known only at the end, so rows are kept for each that it could be.
        lows = LOW_RATINGS.values() if request.low_rating is None else [request.low_rating]
        self.hollow_praise = {low: Strongest(_QUOTED_PRAISE) for low in lows}

    def numbers(self, name: str) -> Floats:
        """Of "probability", "flag", "literal", "intended" or "rating". NaN stands for an empty cell."""
        return np.frombuffer(self._numbers[name])

    def labels(self) -> dict[int, bool]:
        return self.sample.by_place() if self.sample else self._own_labels

    def add(self, batch: Batch) -> None:
        texts = self.selection.texts(batch)
        words = own_words(texts) if self._record.strip_quotes else texts
        probabilities = self._read(batch, self._added[PROBABILITY], range(len(batch)), (0, 1))
        scored = [index for index, probability in enumerate(probabilities) if probability == probability]
        kept = [index for index in scored if not is_foreign(words[index])]
        rows = [self.rows + index + 1 for index in kept]

        def cells(column: int) -> list[object]:
            values = batch.column(column)
            return [values[index] for index in kept]

        flags = parse_labels(batch.column(self._added[FLAG]), self.rows)
        numbers = {
            "probability": [probabilities[index] for index in kept],
            "flag": [float(bool(flags[index])) for index in kept],
            "rating": self._read(batch, self._rating_index, kept),
        }
        numbers |= self._sentiments(batch, kept, words, numbers)
        for name, values in numbers.items():
            self._numbers[name].extend(values)
        for column, groups in self.groups.items():
            groups.add(cells(column))
        if self._time_index is not None:
            self.times.add(cells(self._time_index), rows)
        self._find_labels(batch, texts, kept)
        contexts = self.selection.contexts(batch) or [""] * len(batch)
        self._quote(numbers, rows, [texts[index] for index in kept], [contexts[index] for index in kept])
        self.rows += len(batch)
        self.unscored += len(batch) - len(scored)
        self.foreign += len(scored) - len(kept)
        self.counted += len(kept)

    def _read(
        self, batch: Batch, column: int | None, indices: Sequence[int], limits: tuple[int, int] | None = None
    ) -> list[float]:
        if column is None:
            return [nan] * len(indices)
        values, name = batch.column(column), self._columns[column]
        numbers = [to_number(values[index], name, self.rows + index + 1) for index in indices]
        for index, number in zip(indices, numbers, strict=True):
            if limits and number is not None and not limits[0] <= number <= limits[1]:
                raise DeadpanError(
                    f"Column {name!r} holds {number:g} in data row {self.rows + index + 1:,}, outside "
                    f"{limits[0]} to {limits[1]}. Give the file as deadpan predict wrote it."
                )
        return [nan if number is None else number for number in numbers]

    def _sentiments(
        self, batch: Batch, kept: list[int], words: list[str], numbers: dict[str, list[float]]
    ) -> dict[str, list[float]]:
        if LITERAL in self._added and INTENDED in self._added:
            return {
                "literal": self._read(batch, self._added[LITERAL], kept, (-1, 1)),
                "intended": self._read(batch, self._added[INTENDED], kept, (-1, 1)),
            }
        literal = [literal_sentiment(words[index][:MAX_CHARACTERS]) for index in kept]
        intended = [
            intended_sentiment(value, probability, min(self._record.threshold, probability)) if flag else value
            for value, probability, flag in zip(literal, numbers["probability"], numbers["flag"], strict=True)
        ]
        return {"literal": literal, "intended": intended}

    def _find_labels(self, batch: Batch, texts: list[str], kept: list[int]) -> None:
        places = {index: self.counted + place for place, index in enumerate(kept)}
        if self.sample:
            for index, text in enumerate(texts):
                self.sample.look_at(text, self.rows + index + 1, places.get(index))
        elif self._label_index is not None:
            labels = parse_labels(batch.column(self._label_index), self.rows)
            self._own_labels |= {places[index]: label for index in kept if (label := labels[index]) is not None}

    def _quote(self, numbers: dict[str, list[float]], rows: list[int], texts: list[str], contexts: list[str]) -> None:
        fields = numbers["probability"], rows, texts, contexts, numbers["literal"], numbers["intended"]
        for example in map(Example, *fields, numbers["rating"], map(bool, numbers["flag"])):
            if example.probability > self.strongest.floor:
                self.strongest.offer(example)
            if example.literal >= PRAISE:
                for low, strongest in self.hollow_praise.items():
                    if example.rating <= low and example.probability > strongest.floor:
                        strongest.offer(example)

"""One pass over a scored file, which keeps a few numbers for each row and the texts of only a few rows."""

from array import array
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from deadpan.errors import DeadpanError
from deadpan.insight.language import is_foreign, release_identifier
from deadpan.reports.examples import Example, Shortlist
from deadpan.reports.follow_up import RowStore
from deadpan.reports.groups import GroupColumn
from deadpan.reports.labels import LabelColumn, LabelledSample
from deadpan.reports.periods import DateColumn
from deadpan.reports.ratings import SCALES
from deadpan.reports.request import ReportRequest
from deadpan.reports.scored_columns import ScoredColumns, read_numbers
from deadpan.reports.sentiment import PRAISE, SentimentReader, hidden_complaints
from deadpan.scoring.record import Record
from deadpan.scoring.sentiment import to_sentiment
from deadpan.stats.odds import Floats, Labels
from deadpan.stats.reservoir import Reservoir
from deadpan.tables.columns import find_column
from deadpan.tables.selection import select_texts
from deadpan.tables.table import Batch, Table
from deadpan.text.inputs import own_words

Measure = Literal["probability", "flag", "literal", "intended", "rating"]

SAMPLE_ROWS = 3000
# The arrays' types. Only probabilities need all their digits, to be compared with a threshold.
_TYPE_CODES: dict[Measure, str] = {"probability": "d", "flag": "b", "literal": "f", "intended": "f", "rating": "f"}
# Telling a row's language takes longer than all the rest. After this many rows, a batch is checked whole only if spot
# checks find foreign text in it. Flagged rows are always checked.
_ALWAYS_CHECKED_ROWS = 20_000
_SPOT_CHECKS = 64
_MOST_FOREIGN_IN_SPOT_CHECKS = 1


class Survey:
    """Its numbers cover the counted rows: those that were scored and aren't in another language.

    A row's place is its index among them.
    """

    def __init__(
        self, table: Table, record: Record, request: ReportRequest, reader: SentimentReader, store: RowStore | None
    ) -> None:
        """`store` receives the rows that may need following up."""
        columns = table.columns

        def find(name: str | None, flag: str) -> int | None:
            return find_column(columns, name, flag) if name else None

        self._table, self._record, self._request, self._reader, self._store = table, record, request, reader, store
        self._scored = ScoredColumns(columns, record.prefix)
        self._selection = select_texts(table, record.text_columns, record.context_column)
        self._rating_index = find(request.rating_column, "--rating-column")
        self._time_index = find(request.time_column, "--time-column")
        self._own_sentiment_index = find(request.sentiment_column, "--sentiment-column")
        self._reads_sentiment_columns = self._scored.has_sentiment and self._own_sentiment_index is None
        # Working out sentiments takes as long as scoring, so only a list of rows to follow up gets them for every row.
        self._samples_sentiment = not self._reads_sentiment_columns and store is None

        self.dates = DateColumn(request.time_column, request.time_format) if request.time_column else None
        indices = (find_column(columns, name, "--by") for name in request.by)
        self.groups = {index: GroupColumn(columns[index]) for index in indices}
        self.labels: LabelledSample | LabelColumn | None = None
        if request.labels_path:
            text_names = self._selection.text_names
            self.labels = LabelledSample(request.labels_path, request.reading, text_names, request.label_column)
        elif request.label_column:
            self.labels = LabelColumn(columns, request.label_column, request.reading.sarcastic_label)

        self.rows = self.unscored = self.foreign = self.counted = 0
        self.language_was_spot_checked = False
        self._numbers: dict[Measure, array[Any]] = {measure: array(code) for measure, code in _TYPE_CODES.items()}
        self.random_rows: Reservoir[Example] = Reservoir(SAMPLE_ROWS)
        self.random_flagged_rows: Reservoir[Example] = Reservoir(SAMPLE_ROWS)
        self.most_sarcastic = Shortlist()
        self.surest_complaints = Shortlist()
        # The scale of the ratings is known only at the end, so rows are kept for each that it could be.
        lows = [low for low, _ in SCALES.values()] if request.low_rating is None else [request.low_rating]
        self.low_rated_praise = {low: Shortlist() for low in lows}

    def numbers(self, measure: Measure) -> Floats:
        """A number for each counted row. NaN stands for an empty cell, or a sentiment that wasn't worked out."""
        return np.frombuffer(self._numbers[measure], dtype=_TYPE_CODES[measure])

    def add(self, batch: Batch) -> None:
        all_texts = self._selection.texts(batch)
        all_probabilities = self._scored.probabilities(batch, self.rows)
        all_flags = self._scored.flags(batch, self.rows)
        scored = np.flatnonzero(~np.isnan(all_probabilities)).tolist()
        kept = self._in_english(all_texts, scored, all_flags)

        def of_kept(values: list[object]) -> list[object]:
            return [values[index] for index in kept]

        all_contexts = self._selection.contexts(batch) or [""] * len(batch)
        texts, contexts = [all_texts[index] for index in kept], [all_contexts[index] for index in kept]
        probabilities, flags = all_probabilities[kept], all_flags[kept]
        literal, intended = self._sentiments(batch, kept, texts, contexts, probabilities)
        numbers: dict[Measure, Floats] = {
            "probability": probabilities,
            "flag": flags.astype(np.float64),
            "literal": literal,
            "intended": intended,
            "rating": self._ratings(batch)[kept],
        }
        for measure, values in numbers.items():
            self._numbers[measure].frombytes(values.astype(_TYPE_CODES[measure]).tobytes())
        for column, groups in self.groups.items():
            groups.add(of_kept(batch.column(column)))
        if self.dates and self._time_index is not None:
            self.dates.add(of_kept(batch.column(self._time_index)), [self.rows + index + 1 for index in kept])
        if self.labels:
            places = {index: self.counted + offset for offset, index in enumerate(kept)}
            self.labels.add(batch, all_texts, self.rows, places)
        if self._store:
            rows = batch.rows()
            for offset in np.flatnonzero(hidden_complaints(literal, intended)).tolist():
                self._store.add(self.counted + offset, rows[kept[offset]])

        def example(offset: int) -> Example:
            row = self._table.row_number(self.rows + kept[offset])
            probability, flagged = float(probabilities[offset]), bool(flags[offset])
            return Example(self.counted + offset, row, texts[offset], contexts[offset], probability, flagged)

        self._keep_examples(numbers, example)
        self.rows += len(batch)
        self.unscored += len(batch) - len(scored)
        self.foreign += len(scored) - len(kept)
        self.counted += len(kept)

    def finish(self) -> None:
        """Call once, after the last batch."""
        if not self.counted:
            raise DeadpanError(
                f"There is nothing to report: of {self.rows:,} rows, {self.unscored:,} weren't scored "
                f"and {self.foreign:,} aren't English. Check that the right column was scored."
            )
        if self.language_was_spot_checked:  # a file this large needs the memory
            release_identifier()
        if self._samples_sentiment:
            self._add_sentiments_of_the_sample()

    @property
    def sentiment_is_sampled(self) -> bool:
        return self._samples_sentiment and self.counted > SAMPLE_ROWS

    def _in_english(self, texts: list[str], indices: list[int], flags: Labels) -> list[int]:
        def foreign(index: int) -> bool:
            return is_foreign(own_words([texts[index]])[0] if self._record.strip_quotes else texts[index])

        if self.rows >= _ALWAYS_CHECKED_ROWS:
            spot_checks = indices[:: max(len(indices) // _SPOT_CHECKS, 1)]
            if sum(map(foreign, spot_checks)) <= _MOST_FOREIGN_IN_SPOT_CHECKS:
                self.language_was_spot_checked = True
                return [index for index in indices if not (flags[index] and foreign(index))]
        return [index for index in indices if not foreign(index)]

    def _ratings(self, batch: Batch) -> Floats:
        if self._rating_index is None:
            return np.full(len(batch), np.nan)
        return read_numbers(batch.column(self._rating_index), self._table.columns[self._rating_index], self.rows)

    def _own_sentiments(self, batch: Batch, kept: list[int]) -> Floats | None:
        if self._own_sentiment_index is None:
            return None
        values, name = batch.column(self._own_sentiment_index), self._table.columns[self._own_sentiment_index]
        scale = self._request.sentiment_range
        return np.array([to_sentiment(values[index], name, self.rows + index + 1, scale) for index in kept], np.float64)

    def _sentiments(
        self, batch: Batch, kept: list[int], texts: list[str], contexts: list[str], probabilities: Floats
    ) -> tuple[Floats, Floats]:
        if self._reads_sentiment_columns:
            literal, intended = self._scored.sentiments(batch, self.rows)
            return literal[kept], intended[kept]
        own = self._own_sentiments(batch, kept)
        if not self._samples_sentiment:
            return self._reader.both(texts, contexts, probabilities, own)
        unknown = np.full(len(kept), np.nan)
        if own is not None:
            return own, unknown
        # Finding praise with a low rating takes the literal sentiment of every row.
        return unknown if self._rating_index is None else self._reader.literal(texts), unknown

    def _add_sentiments_of_the_sample(self) -> None:
        sample = self.random_rows.items()
        places = [example.place for example in sample]
        literal, intended = self.numbers("literal"), self.numbers("intended")
        literal[places], intended[places] = self._reader.both(
            [example.text for example in sample],
            [example.context for example in sample],
            self.numbers("probability")[places],
            None if self._own_sentiment_index is None else literal[places],
        )
        complaints = hidden_complaints(literal[places], intended[places])
        _offer(self.surest_complaints, -intended[places], complaints, sample.__getitem__)

    def _keep_examples(self, numbers: dict[Measure, Floats], example: Callable[[int], Example]) -> None:
        probabilities, literal, intended = numbers["probability"], numbers["literal"], numbers["intended"]
        flagged = np.flatnonzero(numbers["flag"]).tolist()
        self.random_rows.offer(len(probabilities), example)
        self.random_flagged_rows.offer(len(flagged), lambda index: example(flagged[index]))
        _offer(self.most_sarcastic, probabilities, numbers["flag"] == 1, example)
        _offer(self.surest_complaints, -intended, hidden_complaints(literal, intended), example)
        for low, shortlist in self.low_rated_praise.items():
            _offer(shortlist, probabilities, (numbers["rating"] <= low) & (literal >= PRAISE), example)


def _offer(shortlist: Shortlist, ranks: Floats, eligible: Labels, example: Callable[[int], Example]) -> None:
    for index in np.flatnonzero(eligible & (ranks > shortlist.floor)).tolist():
        shortlist.offer(float(ranks[index]), example(index))

"""Reading the columns that `deadpan predict` added to a file, and the file's other numbers."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from deadpan.corpora.labels import parse_labels
from deadpan.errors import DeadpanError
from deadpan.scoring.columns import FLAG, INTENDED, LITERAL, PROBABILITY
from deadpan.stats.odds import Floats, Labels
from deadpan.tables.columns import same_name
from deadpan.tables.numbers import to_number
from deadpan.tables.table import Batch


def read_numbers(values: list[object], column: str, rows_before: int) -> Floats:
    """NaN stands for an empty cell."""
    if set(map(type, values)) <= {str, float}:
        with suppress(ValueError):  # the usual column, of plain numbers and blanks, is read at once
            blank = np.array([value == "" for value in values], dtype=bool)
            numbers = np.array([value or 0 for value in values], dtype=np.float64)
            if np.isfinite(numbers).all():
                return np.where(blank, np.nan, numbers)
    return np.array([to_number(value, column, row) for row, value in enumerate(values, rows_before + 1)], np.float64)


class ScoredColumns:
    def __init__(self, columns: Sequence[str], prefix: str) -> None:
        self._columns = columns
        self._indices = {
            name: index
            for name in (PROBABILITY, FLAG, LITERAL, INTENDED)
            for index, column in enumerate(columns)
            if same_name(column, prefix + name)
        }
        for name in (PROBABILITY, FLAG):
            if name not in self._indices:
                raise DeadpanError(
                    f"There is no column {prefix + name!r}. Score the file first, with deadpan predict, "
                    "or give the --prefix that it was scored with."
                )
        self.has_sentiment = LITERAL in self._indices and INTENDED in self._indices

    def probabilities(self, batch: Batch, rows_before: int) -> Floats:
        """NaN for a row that wasn't scored."""
        return self._numbers(batch, PROBABILITY, rows_before, 0, 1)

    def flags(self, batch: Batch, rows_before: int) -> Labels:
        values = batch.column(self._indices[FLAG])
        if all(value in ("true", "false", "") for value in values):
            return np.array([value == "true" for value in values], dtype=bool)
        return np.array(parse_labels(values, rows_before), dtype=bool)

    def sentiments(self, batch: Batch, rows_before: int) -> tuple[Floats, Floats]:
        """Literal, then intended."""
        return self._numbers(batch, LITERAL, rows_before, -1, 1), self._numbers(batch, INTENDED, rows_before, -1, 1)

    def _numbers(self, batch: Batch, name: str, rows_before: int, least: int, most: int) -> Floats:
        column = self._columns[self._indices[name]]
        numbers = read_numbers(batch.column(self._indices[name]), column, rows_before)
        outside = np.flatnonzero((numbers < least) | (numbers > most))
        if len(outside):
            raise DeadpanError(
                f"Column {column!r} holds {numbers[outside[0]]:g} in data row {rows_before + outside[0] + 1:,}, "
                f"outside {least} to {most}. Give the file as deadpan predict wrote it."
            )
        return numbers

"""What every reader gives and every writer takes."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from deadpan.tables.values import is_blank

BATCH_ROWS = 4096
BATCH_CHARACTERS = 2_000_000
MAX_COLUMNS = 16_384

Row = Sequence[object]


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None  # counted from 1
    literal_quotes: bool = False
    text_columns: Sequence[str] = ()  # the header is known by them, or else by the usual names
    column_names: Sequence[str] = ()  # for a delimited file with no header
    no_header: bool = False  # then the columns are named 1, 2, ...
    records: str | None = None  # the dotted path to the rows of a JSON document
    sarcastic_label: str | None = None  # for labelled rows


class Batch:
    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def rows(self) -> list[Row]:
        return self._rows

    def column(self, index: int) -> list[object]:
        return [row[index] for row in self._rows]


@dataclass
class Table:
    """A table being read. Its batches can be taken once; `empty_rows` is final after that."""

    columns: list[str]
    batches: Iterator[Batch] = field(default_factory=lambda: iter(()))
    fraction_read: Callable[[], float | None] = lambda: None
    title_rows: int = 0
    empty_rows: int = 0
    path: str = ""
    sheet: str | None = None
    sheets: Sequence[str] = ()  # all of the workbook's, for the web page to offer
    header_row: int | None = None  # where the header was found, counted from 1
    arrow_schema: Any = None
    rows_before_gaps: list[int] = field(default_factory=list)  # for each skipped row, the data rows above it

    def row_number(self, index: int) -> int:
        """The number that a spreadsheet shows for a data row that has been read. The first has the index 0."""
        return (self.header_row or 0) + index + 1 + bisect_right(self.rows_before_gaps, index)

    def fill(self, rows: Iterable[Row]) -> "Table":
        self.batches = self._batch(rows)
        return self

    def _batch(self, rows: Iterable[Row]) -> Iterator[Batch]:
        keep_empty = len(self.columns) == 1  # there, an empty row is a blank text
        batch: list[Row] = []
        size = 0
        for position, row in enumerate(rows):
            if not keep_empty and all(map(is_blank, row)):
                self.rows_before_gaps.append(position - self.empty_rows)
                self.empty_rows += 1
                continue
            batch.append(row)
            size += sum([len(value) + 8 if isinstance(value, str) else 32 for value in row])
            if len(batch) == BATCH_ROWS or size > BATCH_CHARACTERS:
                yield Batch(batch)
                batch, size = [], 0
        if batch:
            yield Batch(batch)


class AddedColumn(NamedTuple):
    name: str
    kind: type[float | bool | str]


class Extended(NamedTuple):
    """A batch with the values of each added column."""

    batch: Batch
    added: Sequence[Sequence[object]]

    def rows(self) -> list[Row]:
        return [(*row, *more) for row, *more in zip(self.batch.rows(), *self.added, strict=True)]


@dataclass
class Output:
    """A table to write: the rows of `source`, extended."""

    source: Table
    added: Sequence[AddedColumn]
    batches: Iterable[Extended]

    @property
    def columns(self) -> list[str]:
        return [*self.source.columns, *(column.name for column in self.added)]

    def distinct_columns(self) -> list[str]:
        """For formats that address columns by name: a repeated name gets _2, _3 and so on."""
        taken = set(self.columns)
        copies: dict[str, int] = {}
        names = []
        for name in self.columns:
            copies[name] = copies.get(name, 0) + 1
            while copies[name] > 1 and f"{name}_{copies[name]}" in taken:
                copies[name] += 1
            names.append(name if copies[name] == 1 else f"{name}_{copies[name]}")
        return names

    def rows(self) -> Iterator[Row]:
        for extended in self.batches:
            yield from extended.rows()

"""What every reader gives and every writer takes."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import chain
from typing import Any, NamedTuple

from deadpan.errors import DeadpanError
from deadpan.tables.values import is_blank

BATCH_ROWS = 4096
BATCH_CHARACTERS = 2_000_000
MAX_COLUMNS = 16_384

Row = Sequence[object]


def too_many_columns(name: str) -> DeadpanError:
    return DeadpanError(f"{name} has over {MAX_COLUMNS:,} columns. Export fewer, with one text in each row.")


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
    escaped_formulas: bool = False  # as a scored file's record may say. Then the ' before each is taken off

    def __post_init__(self) -> None:
        if self.no_header and self.header_row:
            raise DeadpanError("Give --no-header or --header-row, not both.", option="no_header")


class Batch:
    """Some rows of a table."""

    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def rows(self) -> list[Row]:
        return self._rows

    def column(self, index: int) -> list[object]:
        return [row[index] for row in self._rows]

    def first_columns(self, count: int) -> "Batch":
        return Batch([row[:count] for row in self._rows])


def _size(values: Iterable[object]) -> int:
    """About how many bytes the values take, nested ones included."""
    size = 0
    for value in values:
        if isinstance(value, str):
            size += 8 + len(value)
        elif isinstance(value, dict):
            size += 32 + _size(value) + _size(value.values())
        elif isinstance(value, list):
            size += 32 + _size(value)
        else:
            size += 32
    return size


@dataclass
class Table:
    """A table being read. Its batches can be taken once; its counts of rows are final after that."""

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
    is_headerless: bool = False  # then the column names are made up
    extra_header_rows: Sequence[Row] = ()  # such as a survey's questions. They are in no batch, but are written
    nested_fields: int = 0  # so many of the last columns repeat fields of the others, under dotted names
    records_path: str | None = None  # where a JSON document has its rows
    short_rows: int = 0  # with fewer values than the header. They are padded with blanks
    first_short_row: str = ""  # such as "line 3 of in.csv"
    byte_order_mark: bool = False  # whether a CSV made from it needs one, for Excel
    rows_before_gaps: list[int] = field(default_factory=list)  # for each skipped row, the data rows above it

    def row_number(self, index: int) -> int:
        """The number that a spreadsheet shows for a data row that has been read. The first has the index 0."""
        index += len(self.extra_header_rows)
        return (self.header_row or 0) + index + 1 + bisect_right(self.rows_before_gaps, index)

    def fill(self, rows: Iterable[Row]) -> "Table":
        """Take the batches from these rows, less the empty ones."""
        self.batches = self._batch(rows)
        return self

    def first_batch(self) -> Batch:
        """A look ahead, which leaves the batch among `batches`."""
        first = next(self.batches, None)
        if first is None:
            return Batch([])
        self.batches = chain([first], self.batches)
        return first

    def _batch(self, rows: Iterable[Row]) -> Iterator[Batch]:
        keep_empty = len(self.columns) - self.nested_fields == 1  # there, an empty row is a blank text
        batch: list[Row] = []
        size = 0
        for position, row in enumerate(rows):
            try:  # most rows are all text, for which one join is quicker than a look at each value
                text = "".join(row)  # type: ignore[arg-type]
                is_empty, row_size = not text.strip(), 8 * len(row) + len(text)
            except TypeError:
                is_empty, row_size = all(map(is_blank, row)), _size(row)
            if is_empty and not keep_empty:
                self.rows_before_gaps.append(position - self.empty_rows)
                self.empty_rows += 1
                continue
            batch.append(row)
            size += row_size
            if len(batch) == BATCH_ROWS or size > BATCH_CHARACTERS:
                yield Batch(batch)
                batch, size = [], 0
        if batch:
            yield Batch(batch)


class AddedColumn(NamedTuple):
    name: str
    kind: type[float | bool | str | int | date]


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
    spell_out_nested_fields: bool = False  # as columns of their own, in formats that can't nest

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

    def with_extra_header_rows(self) -> "Output":
        """With those of the source as its first rows. Their added cells are empty."""
        rows = list(self.source.extra_header_rows)
        if not rows:
            return self
        first = Extended(Batch(rows), [[None] * len(rows) for _ in self.added])
        return replace(self, batches=chain([first], self.batches))

    def without_nested_fields(self) -> "Output":
        if not self.source.nested_fields:
            return self
        width = len(self.source.columns) - self.source.nested_fields
        source = replace(self.source, columns=self.source.columns[:width], nested_fields=0)
        batches = (Extended(batch.first_columns(width), added) for batch, added in self.batches)
        return replace(self, source=source, batches=batches)

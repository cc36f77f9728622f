"""Parquet. From Parquet to Parquet, columns pass through as Arrow arrays and keep their types."""

import pickle
import tempfile
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import reduce
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from deadpan.errors import DeadpanError
from deadpan.tables.source import Source
from deadpan.tables.table import BATCH_CHARACTERS, BATCH_ROWS, Batch, Output, Row, Table
from deadpan.tables.values import exact_float, plain, to_text

_ARROW_TYPES: dict[type, Any] = {
    str: pa.string(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    date: pa.date32(),
    datetime: pa.timestamp("us"),
    time: pa.time64("us"),
    timedelta: pa.duration("us"),
}
# Kinds of value that may share a column, and the column's type then.
_WIDENINGS: dict[frozenset[type], type] = {frozenset({int, float}): float, frozenset({date, datetime}): datetime}
_ROW_GROUP_BYTES = 32 << 20


class ArrowBatch(Batch):
    def __init__(self, record_batch: pa.RecordBatch) -> None:
        self.record_batch = record_batch

    def __len__(self) -> int:
        return int(self.record_batch.num_rows)

    def rows(self) -> list[Row]:
        return list(zip(*map(self.column, range(self.record_batch.num_columns)), strict=True))

    def column(self, index: int) -> list[object]:
        array = self.record_batch.column(index)
        try:
            if getattr(array.type, "unit", None) == "ns":
                array = _without_nanoseconds(array)
            elif array.type == pa.float32():  # so that 0.1 doesn't become 0.10000000149
                array = array.cast(pa.string()).cast(pa.float64())
            return list(array.to_pylist())
        except (ValueError, OverflowError, pa.ArrowException) as error:
            name = self.record_batch.schema.names[index]
            raise DeadpanError(
                f"Column {name!r} ({array.type}) can't leave Parquet unchanged. Write .parquet."
            ) from error


def _without_nanoseconds(array: pa.Array) -> pa.Array:
    """Python's times stop at microseconds, so finer ones become text."""
    if pa.types.is_timestamp(array.type):
        coarser = pa.timestamp("us", array.type.tz)
    else:
        coarser = pa.time64("us") if pa.types.is_time(array.type) else pa.duration("us")
    try:
        return array.cast(coarser)
    except pa.ArrowInvalid:
        return array.cast(pa.string())


def _blank(array: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if array.type in (pa.string(), pa.large_string(), pa.string_view()):
        return pc.fill_null(pc.equal(pc.utf8_trim_whitespace(array.cast(pa.large_string())), ""), True)
    return array.is_null()


def read_parquet(source: Source) -> Table:
    def damaged(error: Exception) -> DeadpanError:
        return DeadpanError(f"{source.name} is damaged or is not Parquet ({error}). Export it again.")

    try:
        file = pq.ParquetFile(source.rewound(), pre_buffer=False, buffer_size=1 << 20)
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from error
    total = max(file.metadata.num_rows, 1)
    size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    batch_rows = max(1, min(BATCH_ROWS, BATCH_CHARACTERS * total // max(size, 1)))
    rows_read = 0

    def batches() -> Iterator[Batch]:
        nonlocal rows_read
        try:
            for batch in file.iter_batches(batch_rows, use_threads=False):
                rows_read += batch.num_rows
                if batch.num_columns > 1 and (empty := reduce(pc.and_, map(_blank, batch.columns))).true_count:
                    table.empty_rows += empty.true_count
                    batch = batch.filter(pc.invert(empty))
                yield ArrowBatch(batch)
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from error

    table = Table(file.schema_arrow.names, batches(), lambda: rows_read / total, arrow_schema=file.schema_arrow)
    return table


def write_parquet(stream: IO[bytes], output: Output) -> None:
    added = [pa.field(column.name, _ARROW_TYPES[column.kind]) for column in output.added]
    if (schema := output.source.arrow_schema) is None:
        _write_untyped(stream, output, added)
        return
    columns = (
        [*extended.batch.record_batch.columns, *extended.added]  # type: ignore[attr-defined]
        for extended in output.batches
    )
    _write(stream, pa.schema([*schema, *added], schema.metadata), columns)


def _write(stream: IO[bytes], schema: pa.Schema, batches: Iterator[Sequence[object]]) -> None:
    with pq.ParquetWriter(stream, schema) as writer:
        held: list[pa.RecordBatch] = []
        size = 0
        for columns in batches:
            held.append(pa.record_batch(columns, schema=schema))
            if (size := size + held[-1].nbytes) > _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(held))
                held, size = [], 0
        if held:
            writer.write_table(pa.Table.from_batches(held))


class _LongInteger:
    """The kind of an integer that int64 holds and a float doesn't."""


def _kind(value: object) -> type:
    if isinstance(value, float):
        return str if exact_float(value) is None else float
    if type(value) is int and abs(value) > 2**53:
        return _LongInteger if abs(value) < 2**63 else str
    return type(value) if type(value) in _ARROW_TYPES else str


def _column_kind(kinds: set[type]) -> type:
    """The one type that holds every value of a column unchanged; text if there is no other."""
    if kinds and kinds <= {int, _LongInteger}:
        return int
    return next(iter(kinds)) if len(kinds) == 1 else _WIDENINGS.get(frozenset(kinds), str)


def _midnight(day: Any) -> object:
    return day if isinstance(day, datetime) else datetime.combine(day, time())


_CONVERTERS: dict[type, Callable[[Any], object]] = {str: to_text, float: float, datetime: _midnight}


def _write_untyped(stream: IO[bytes], output: Output, added: list[pa.Field]) -> None:
    """A column's type is known only after its last row, so rows wait in an unnamed file of our own."""
    width = len(output.source.columns)
    seen: list[set[type]] = [set() for _ in range(width)]
    with tempfile.TemporaryFile() as waiting:
        count = 0
        for batch, added_values in output.batches:
            columns = [list(map(plain, batch.column(index))) for index in range(width)]
            for found, values in zip(seen, columns, strict=True):
                found.update(_kind(value) for value in values if value is not None)
            pickle.dump((columns, added_values), waiting)
            count += 1
        kinds = list(map(_column_kind, seen))

        def converted() -> Iterator[Sequence[object]]:
            waiting.seek(0)
            for _ in range(count):
                columns, added_values = pickle.load(waiting)
                for index, kind in enumerate(kinds):
                    if convert := _CONVERTERS.get(kind):
                        columns[index] = [None if value is None else convert(value) for value in columns[index]]
                yield [*columns, *added_values]

        names = output.distinct_columns()[:width]
        fields = [pa.field(name, _ARROW_TYPES[kind]) for name, kind in zip(names, kinds, strict=True)]
        _write(stream, pa.schema([*fields, *added]), converted())

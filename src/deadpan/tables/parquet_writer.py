"""Writing Parquet. Columns that came from Parquet pass through as Arrow arrays and keep their types."""

import json
import pickle
import tempfile
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from deadpan.tables.table import AddedColumn, Output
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
_SPARK_SCHEMA_KEY = b"org.apache.spark.sql.parquet.row.metadata"
_SPARK_TYPES: dict[type, str] = {str: "string", bool: "boolean", int: "long", float: "double", date: "date"}


def write_parquet(stream: IO[bytes], output: Output) -> None:
    added = [pa.field(column.name, _ARROW_TYPES[column.kind]) for column in output.added]
    schema = output.source.arrow_schema
    if schema is None:
        _write_untyped(stream, output, added)
        return
    columns = (
        [*extended.batch.record_batch.columns, *extended.added]  # type: ignore[attr-defined]
        for extended in output.batches
    )
    _write(stream, pa.schema([*schema, *added], _updated_metadata(schema.metadata, output.added)), columns)


def _updated_metadata(metadata: dict[bytes, bytes] | None, added: Sequence[AddedColumn]) -> dict[bytes, bytes]:
    """Spark trusts its own copy of the schema over the real one, so that copy must list the added columns too."""
    updated = dict(metadata or {})
    try:
        spark_schema = json.loads(updated.pop(_SPARK_SCHEMA_KEY))
        spark_schema["fields"] += [
            {"name": name, "type": _SPARK_TYPES[kind], "nullable": True, "metadata": {}} for name, kind in added
        ]
    except (KeyError, TypeError, ValueError):  # there is no such copy, or none that Spark could read
        return updated
    return updated | {_SPARK_SCHEMA_KEY: json.dumps(spark_schema).encode()}


def _write(stream: IO[bytes], schema: pa.Schema, batches: Iterator[Sequence[object]]) -> None:
    with pq.ParquetWriter(stream, schema) as writer:
        held: list[pa.RecordBatch] = []
        size = 0
        for columns in batches:
            held.append(pa.record_batch(columns, schema=schema))
            size += held[-1].nbytes
            if size > _ROW_GROUP_BYTES:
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
                    convert = _CONVERTERS.get(kind)
                    if convert:
                        columns[index] = [None if value is None else convert(value) for value in columns[index]]
                yield [*columns, *added_values]

        names = output.distinct_columns()[:width]
        fields = [pa.field(name, _ARROW_TYPES[kind]) for name, kind in zip(names, kinds, strict=True)]
        _write(stream, pa.schema([*fields, *added]), converted())

"""Reading Parquet. Its columns stay Arrow arrays, so that they keep their types on the way to Parquet."""

from collections.abc import Iterator
from functools import reduce
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from deadpan.errors import DeadpanError
from deadpan.tables.source import Source
from deadpan.tables.table import BATCH_CHARACTERS, BATCH_ROWS, Batch, Row, Table

# A value that is stored once may repeat in every row, so a file's own sizes say little about its decoded size.
# Rows are therefore decoded a few at a time, and gathered into batches.
_ROWS_PER_READ = 32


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

    def first_columns(self, count: int) -> Batch:
        return ArrowBatch(self.record_batch.select(range(count)))


def read_parquet(source: Source) -> Table:
    def damaged(error: Exception) -> DeadpanError:
        return DeadpanError(f"{source.name} is damaged or is not Parquet ({error}). Export it again.")

    try:
        # In Arrow's usual nanoseconds, Spark's 9999-12-31 would overflow to a day in 1816.
        file = pq.ParquetFile(
            source.rewound(random_access=True), pre_buffer=False, buffer_size=1 << 20, coerce_int96_timestamp_unit="us"
        )
        schema = file.schema_arrow
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from error
    nested = {name: path for name, path in _struct_fields(list(schema)) if name not in schema.names}
    rows_read = 0

    def batches() -> Iterator[Batch]:
        nonlocal rows_read
        try:
            for group in range(file.num_row_groups):
                for batch in _bounded_batches(file, group):
                    rows_read += batch.num_rows
                    kept = _without_empty_rows(batch)
                    table.empty_rows += batch.num_rows - kept.num_rows
                    for name, (column, *path) in nested.items():
                        kept = kept.append_column(name, pc.struct_field(kept.column(column), path))
                    if kept.num_rows:
                        yield ArrowBatch(kept)
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from error

    table = Table([*schema.names, *nested], batches(), arrow_schema=schema, nested_fields=len(nested))
    table.fraction_read = lambda: rows_read / max(file.metadata.num_rows, 1)
    return table


def _struct_fields(fields: list[pa.Field], prefix: str = "") -> Iterator[tuple[str, list[int]]]:
    """The dotted name of each field inside a struct, and the positions that lead to it."""
    for index, field in enumerate(fields):
        if pa.types.is_struct(field.type):
            for name, path in _struct_fields(list(field.type), f"{prefix}{field.name}."):
                yield name, [index, *path]
        elif prefix:
            yield prefix + field.name, [index]


def _bounded_batches(file: pq.ParquetFile, group: int) -> Iterator[pa.RecordBatch]:
    """A row group in batches of at most about `BATCH_ROWS` rows and `BATCH_CHARACTERS` decoded bytes."""
    pieces: list[pa.RecordBatch] = []
    rows = size = 0
    for piece in file.iter_batches(_rows_per_read(file, group), row_groups=[group], use_threads=False):
        pieces.append(piece)
        rows += piece.num_rows
        size += piece.get_total_buffer_size()
        if rows >= BATCH_ROWS or size > BATCH_CHARACTERS:
            yield from _halved_to_fit(_joined(pieces))
            pieces, rows, size = [], 0, 0
    if pieces:
        yield from _halved_to_fit(_joined(pieces))


def _rows_per_read(file: pq.ParquetFile, group: int) -> int:
    stored = file.metadata.row_group(group)
    wanted = _ROWS_PER_READ
    # Every read copies a categorical column's whole list of categories, so a long list calls for fewer reads.
    categorical = [field.name for field in file.schema_arrow if pa.types.is_dictionary(field.type)]
    if categorical and stored.num_rows:
        first_row = next(file.iter_batches(1, row_groups=[group], columns=categorical, use_threads=False))
        wanted = max(wanted, first_row.get_total_buffer_size() // 500)
    that_fit = BATCH_CHARACTERS * stored.num_rows // max(stored.total_byte_size, 1)
    return max(1, min(wanted, that_fit, BATCH_ROWS))


def _joined(pieces: list[pa.RecordBatch]) -> pa.RecordBatch:
    return pa.Table.from_batches(pieces).combine_chunks().to_batches()[0]


def _halved_to_fit(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    if batch.num_rows == 1 or sum(map(_decoded_bytes, batch.columns)) <= 2 * BATCH_CHARACTERS:
        yield batch
    else:
        yield from _halved_to_fit(batch.slice(0, batch.num_rows // 2))
        yield from _halved_to_fit(batch.slice(batch.num_rows // 2))


def _decoded_bytes(array: pa.Array) -> int:
    """The size of the values once each category is spelled out wherever it occurs."""
    if pa.types.is_dictionary(array.type) and array.type.value_type in (pa.string(), pa.large_string(), pa.binary()):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_decoded_bytes, array.flatten()))
    if pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        return _decoded_bytes(array.flatten())
    if array.type in (pa.string_view(), pa.binary_view()):  # a slice of these counts its whole buffer
        return array.cast(pa.large_binary()).nbytes
    return array.nbytes


def _without_empty_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    if batch.num_columns < 2:  # there, an empty row is a blank text
        return batch
    empty = reduce(pc.and_, map(_is_blank, batch.columns))
    if not empty.true_count:
        return batch
    # Arrow can't filter every type, but it can slice them all.
    runs, start = [], 0
    for is_empty, rows in groupby(empty.to_pylist()):
        length = len(list(rows))
        if not is_empty:
            runs.append(batch.slice(start, length))
        start += length
    return _joined(runs) if runs else batch.slice(0, 0)


def _is_blank(array: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if array.type in (pa.string(), pa.large_string(), pa.string_view()):
        return pc.fill_null(pc.equal(pc.utf8_trim_whitespace(array.cast(pa.large_string())), ""), True)
    return array.is_null()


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

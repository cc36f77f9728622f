"""Opening a table in any format."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

from deadpan.errors import DeadpanError
from deadpan.tables.delimited_reader import read_delimited, read_lines
from deadpan.tables.formats import READ_ONLY_WORKBOOKS, STANDARD_STREAM, choose_input_format, is_zip
from deadpan.tables.formulas import is_labelling_sheet, unescape_formula
from deadpan.tables.header import SAMPLE_ROWS, count_extra_header_rows
from deadpan.tables.json_reader import read_json
from deadpan.tables.source import Source
from deadpan.tables.table import MAX_COLUMNS, Batch, ReadOptions, Table, too_many_columns
from deadpan.tables.values import to_text


@contextmanager
def open_table(path: str, options: ReadOptions) -> Iterator[tuple[Table, str]]:
    """The table and the name of its format. The path "-" is standard input."""
    if path != STANDARD_STREAM and (Path(path).is_dir() or not Path(path).exists()):
        cause = "is a folder" if Path(path).is_dir() else "doesn't exist"
        raise DeadpanError(f"{path} {cause}. Give the path of a file, or - for standard input.")
    try:
        with ExitStack() as stack:
            source = Source(path, options.encoding, stack)
            if path == STANDARD_STREAM and not options.format:
                format = {b"{": "jsonl", b"[": "json"}.get(source.first_byte(), "csv")
            else:
                format = choose_input_format(source.file_name, options.format)
            table = _read(source, format, options)
            if len(table.columns) - table.nested_fields > MAX_COLUMNS:
                raise too_many_columns(source.name)
            table.path = path
            table.byte_order_mark = source.needs_byte_order_mark
            if table.header_row:  # as in a delimited file or a workbook
                _set_aside_extra_header_rows(table)
                if is_labelling_sheet(table.columns) or (options.escaped_formulas and format in ("csv", "tsv")):
                    table.batches = map(_unescaped, table.batches)
            yield table, format
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
        kind = "a zip archive" if is_zip(path) else "gzip"
        raise DeadpanError(f"{path} is cut off, damaged or not {kind} ({error}). Fetch it again.") from error


def _read(source: Source, format: str, options: ReadOptions) -> Table:
    # Arrow and openpyxl are slow to import, so only files that need them pay.
    if format == "parquet":
        from deadpan.tables.parquet_reader import read_parquet

        return read_parquet(source)
    if format == "xlsx" or format in READ_ONLY_WORKBOOKS:
        from deadpan.tables.workbook_reader import read_workbook

        return read_workbook(source, format, options)
    if format in ("json", "jsonl"):
        return read_json(source, format, options)
    if format == "txt":
        return read_lines(source, options)
    return read_delimited(source, "\t" if format == "tsv" else ",", options)


def _set_aside_extra_header_rows(table: Table) -> None:
    rows = table.first_batch().rows()
    count = count_extra_header_rows(table.columns, [list(map(to_text, row)) for row in rows[:SAMPLE_ROWS]])
    if count:
        table.extra_header_rows = rows[:count]
        next(table.batches)
        table.batches = chain([Batch(rows[count:])], table.batches)


def _unescaped(batch: Batch) -> Batch:
    return Batch([list(map(unescape_formula, row)) for row in batch.rows()])

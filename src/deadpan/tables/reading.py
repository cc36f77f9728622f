"""Opening a table in any format."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from deadpan.errors import DeadpanError
from deadpan.tables.delimited import read_delimited, read_lines
from deadpan.tables.formats import STANDARD_STREAM, choose_format
from deadpan.tables.json_records import read_json
from deadpan.tables.source import Source
from deadpan.tables.table import ReadOptions, Table


@contextmanager
def open_table(path: str, options: ReadOptions) -> Iterator[tuple[Table, str]]:
    """The table and the name of its format. The path "-" is standard input."""
    if path != STANDARD_STREAM and (Path(path).is_dir() or not Path(path).exists()):
        cause = "is a folder" if Path(path).is_dir() else "doesn't exist"
        raise DeadpanError(f"{path} {cause}. Give the path of a file, or - for standard input.")
    with ExitStack() as stack:
        source = Source(path, options.encoding, stack)
        if path == STANDARD_STREAM and not options.format:
            format = {b"{": "jsonl", b"[": "json"}.get(source.first_byte(), "csv")
        else:
            format = choose_format(path, options.format, "--input-format")
        try:
            table = _read(source, format, options)
            table.path = path
            yield table, format
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise DeadpanError(f"{source.name} is cut off, damaged or not gzip ({error}). Fetch it again.") from error


def _read(source: Source, format: str, options: ReadOptions) -> Table:
    # Arrow and openpyxl are slow to import, so only files that need them pay.
    match format:
        case "parquet":
            from deadpan.tables.parquet import read_parquet

            return read_parquet(source)
        case "xlsx":
            from deadpan.tables.workbook_reader import read_workbook

            return read_workbook(source, options)
        case "json" | "jsonl":
            return read_json(source)
        case "txt":
            return read_lines(source, options)
    return read_delimited(source, "\t" if format == "tsv" else ",", options)

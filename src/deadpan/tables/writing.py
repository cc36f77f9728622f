"""Writing a table in any format."""

import codecs
import gzip
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

from deadpan.atomic import replace_on_success
from deadpan.errors import DeadpanError
from deadpan.tables.delimited_writer import write_delimited, write_lines
from deadpan.tables.formats import BINARY_FORMATS, STANDARD_STREAM, is_gzipped
from deadpan.tables.formulas import is_labelling_sheet
from deadpan.tables.json_writer import write_json_array, write_json_lines
from deadpan.tables.table import Output
from deadpan.text.terminal import without_controls


class _TerminalWriter(io.TextIOWrapper):
    def write(self, text: str) -> int:
        return super().write(without_controls(text.replace("\r\n", "\n")))


def write_table(path: str, format: str, output: Output, escape_formulas: bool = False) -> None:
    """The path "-" is standard output. Text formats are written as UTF-8."""
    can_nest = format in ("json", "jsonl") or (format == "parquet" and output.source.arrow_schema is not None)
    if can_nest or not output.spell_out_nested_fields:
        output = output.without_nested_fields()
    output = output.with_extra_header_rows()
    escape_formulas = escape_formulas or is_labelling_sheet(output.columns)
    with ExitStack() as stack:
        stream: IO[bytes] = (
            sys.stdout.buffer if path == STANDARD_STREAM else stack.enter_context(replace_on_success(Path(path)))
        )
        if format in BINARY_FORMATS and stream.isatty():
            raise DeadpanError(f"A terminal can't show {format}. Name a file with -o.")
        if is_gzipped(path):
            stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0)))
        if format in ("csv", "tsv") and output.source.byte_order_mark and path != STANDARD_STREAM:
            stream.write(codecs.BOM_UTF8)
        try:
            _write(stream, format, output, escape_formulas)
        except UnicodeEncodeError as error:
            raise DeadpanError(
                f"A value holds {error.object[error.start]!r}, half of a character, which only JSON can spell. "
                "Write .jsonl or .json."
            ) from error
        stream.flush()


def _write(stream: IO[bytes], format: str, output: Output, escape_formulas: bool) -> None:
    if format == "parquet":
        from deadpan.tables.parquet_writer import write_parquet

        write_parquet(stream, output)
    elif format == "xlsx":
        from deadpan.tables.workbook_writer import write_workbook

        write_workbook(stream, output)
    elif format in ("json", "jsonl"):
        with _as_text(stream, errors="backslashreplace") as text:  # which is JSON's spelling of a lone surrogate
            (write_json_array if format == "json" else write_json_lines)(text, output)
    else:
        with _as_text(stream, errors="strict") as text:
            if format == "txt":
                write_lines(text, output, escape_formulas)
            else:
                write_delimited(text, output, "\t" if format == "tsv" else ",", escape_formulas)


@contextmanager
def _as_text(stream: IO[bytes], errors: str) -> Iterator[TextIO]:
    text = (_TerminalWriter if stream.isatty() else io.TextIOWrapper)(stream, "utf-8", errors, newline="")
    try:
        yield text
    finally:
        text.detach()  # flushes, and leaves the stream open for its owner

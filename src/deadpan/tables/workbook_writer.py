"""Writing an XLSX workbook in which text stays text."""

import io
import math
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from itertools import chain
from typing import IO, Any

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from deadpan.errors import DeadpanError
from deadpan.tables.table import MAX_COLUMNS, Output
from deadpan.tables.values import Absent, Formatted, exact_float, to_text

MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767

_TIME_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}
# What XML can't hold, and an underscore that would be read as the start of an escape such as _x000D_.
_UNWRITABLE = r"\x00-\x08\x0b-\x1f\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(rf"[{_UNWRITABLE}]|_(?=x[0-9A-Fa-f]{{4}}[_{_UNWRITABLE}])")
_OTHER_FORMATS = "Write .csv, .jsonl or .parquet."


class _FullPrecision(float):
    """XlsxWriter prints 16 digits, and a float can need 17."""

    def __format__(self, format_spec: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


def _as_number(value: object) -> float | None:
    """None for what a sheet would change. It keeps 15 digits, so longer ids and amounts must be text."""
    if not isinstance(value, int | float | Decimal):
        return None
    number = exact_float(value)
    if number is None or not math.isfinite(number):
        return None
    if not isinstance(value, float) and (abs(number) >= 10**15 or float(f"{number:.15g}") != number):
        return None
    return _FullPrecision(number)


def _fits_as_time(value: object) -> bool:
    """A sheet has no time zones, no microseconds, and no true dates before March 1900."""
    if isinstance(value, date) and (value.year, value.month) < (1900, 3):
        return False
    if isinstance(value, datetime | time):
        return value.tzinfo is None and value.microsecond % 1000 == 0
    if isinstance(value, timedelta):
        return timedelta() <= value < timedelta(days=59) and value.microseconds % 1000 == 0
    return isinstance(value, date)


class _Worksheet(Worksheet):  # type: ignore[misc]
    @staticmethod
    def _escape_control_characters(data: object) -> str:
        """As XlsxWriter's, which misses text that looks like two escapes with one underscore between them."""
        return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", str(data))


class _DeferredErrors:
    """A stream that keeps its first error and then ignores writes.

    After a failed write, XlsxWriter leaves its zip archive open, and Python would print a traceback on collecting it.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._position = stream.tell() if stream.seekable() else 0
        self.error: OSError | None = None

    def write(self, data: bytes) -> int:
        self._attempt(lambda: self._stream.write(data))
        self._position += len(data)
        return len(data)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        if not self.error and not self._stream.seekable():
            raise io.UnsupportedOperation("seek")  # which tells the archive to write in one pass
        self._attempt(lambda: self._stream.seek(position))
        self._position = position

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            if not self.error:
                action()
        except OSError as error:
            self.error = error


def write_workbook(stream: IO[bytes], output: Output) -> None:
    if len(output.columns) > MAX_COLUMNS:
        raise DeadpanError(f"A sheet holds at most {MAX_COLUMNS:,} columns. {_OTHER_FORMATS}")
    target = _DeferredErrors(stream)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(target, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            sheet = book.add_worksheet(output.source.sheet, _Worksheet)
        except xlsxwriter.exceptions.InvalidWorksheetName:
            sheet = book.add_worksheet(None, _Worksheet)
        try:
            _fill(book, sheet, output)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:  # the disk of the scratch folder is full
            target.error = target.error or error.args[0]
        finally:
            with suppress(OSError):
                sheet.row_data_fh.close()
    if target.error:
        raise target.error


def _fill(book: Any, sheet: Any, output: Output) -> None:
    columns = output.columns
    style = cache(lambda number_format: number_format and book.add_format({"num_format": number_format}))
    sheet.freeze_panes(1, 0)
    for index, name in enumerate(columns):
        sheet.set_column(index, index, min(max(len(name) + 2, 19), 50))
    for number, row in enumerate(chain([columns], output.rows())):
        if number == MAX_ROWS:
            raise DeadpanError(f"A sheet holds at most {MAX_ROWS:,} rows. {_OTHER_FORMATS}")
        for index, value in enumerate(row):
            number_format = None
            if isinstance(value, Formatted):
                number_format = value.number_format
                value = value.value
            if value is None or value is Absent.KEY or value == "":
                continue
            numeric = None if isinstance(value, str | bool) else _as_number(value)
            if isinstance(value, bool):
                sheet.write_boolean(number, index, value)
            elif numeric is not None:
                sheet.write_number(number, index, numeric, style(number_format))
            elif _fits_as_time(value):
                usual_format = _TIME_FORMATS.get(type(value), _TIME_FORMATS[datetime])
                sheet.write_datetime(number, index, value, style(number_format or usual_format))
            else:
                text = to_text(value)
                text.encode()  # half of a character must fail here, not once the workbook is being closed
                if sheet.write_string(number, index, text):
                    raise DeadpanError(
                        f"Row {number:,} of column {columns[index]!r} is longer than the {MAX_CELL_CHARACTERS:,} "
                        f"characters that a workbook's cell holds. {_OTHER_FORMATS}"
                    )

"""Writing an XLSX workbook in which text stays text."""

import math
import tempfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from itertools import chain
from typing import IO, Any

import xlsxwriter

from deadpan.errors import DeadpanError
from deadpan.tables.table import MAX_COLUMNS, Output
from deadpan.tables.values import Absent, Formatted, exact_float, to_text

MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767

_TIME_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}
_OTHER_FORMATS = "Write .csv, .jsonl or .parquet."


class _FullPrecision(float):
    """XlsxWriter prints 16 digits, and a float can need 17."""

    def __format__(self, format_spec: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


def _as_number(value: object) -> float | None:
    """None for what a sheet would change. It shows 15 digits, so longer ids must be text."""
    if not isinstance(value, int | float | Decimal) or (isinstance(value, int) and abs(value) >= 10**15):
        return None
    number = exact_float(value)
    return _FullPrecision(number) if number is not None and math.isfinite(number) else None


def _fits_as_time(value: object) -> bool:
    """A sheet has no time zones, no microseconds, and no true dates before March 1900."""
    if isinstance(value, date) and (value.year, value.month) < (1900, 3):
        return False
    if isinstance(value, datetime | time):
        return value.tzinfo is None and value.microsecond % 1000 == 0
    if isinstance(value, timedelta):
        return timedelta() <= value < timedelta(days=59) and value.microseconds % 1000 == 0
    return isinstance(value, date)


def write_workbook(stream: IO[bytes], output: Output) -> None:
    columns = output.columns
    if len(columns) > MAX_COLUMNS:
        raise DeadpanError(f"A sheet holds at most {MAX_COLUMNS:,} columns. {_OTHER_FORMATS}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        title = output.source.sheet
        try:
            sheet = book.add_worksheet(title)
        except xlsxwriter.exceptions.InvalidWorksheetName:
            sheet = book.add_worksheet()
        try:
            _fill(book, sheet, output)
        except BaseException:
            sheet.row_data_fh.close()
            raise
        book.close()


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
            if isinstance(value, bool):
                sheet.write_boolean(number, index, value)
            elif (numeric := _as_number(value)) is not None:
                sheet.write_number(number, index, numeric, style(number_format))
            elif _fits_as_time(value):
                sheet.write_datetime(
                    number,
                    index,
                    value,
                    style(number_format or _TIME_FORMATS.get(type(value), _TIME_FORMATS[datetime])),
                )
            elif sheet.write_string(number, index, to_text(value)):
                raise DeadpanError(
                    f"Row {number:,} of column {columns[index]!r} is longer than the {MAX_CELL_CHARACTERS:,} "
                    f"characters that a workbook's cell holds. {_OTHER_FORMATS}"
                )

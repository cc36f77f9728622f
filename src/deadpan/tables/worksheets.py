"""The sheets of a workbook, as rows of values.

openpyxl streams its rows, and gives the number formats that make 42 read as 0042, so it has the first try at XLSX.
calamine does neither, but it reads the other formats, and XLSX files that leave out parts which openpyxl needs.
"""

import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import cache, lru_cache, partial
from itertools import islice
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError, iterparse

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import is_date_format, is_datetime, is_timedelta_format
from openpyxl.utils.datetime import from_excel
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from deadpan.errors import DeadpanError
from deadpan.tables.values import Formatted

# How workbooks spell characters that XML can't hold, a carriage return among them.
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_PARSE_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, ParseError, CalamineError),
    *(LookupError, TypeError, ValueError, AttributeError, OSError, EOFError),
)


class UnreadableWorkbook(DeadpanError):
    pass


class Worksheet(NamedTuple):
    title: str
    visible: bool
    stated_rows: int | None  # which may be wrong
    read_rows: Callable[[], Iterator[list[object]]]


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which aren't read
            yield
    except _PARSE_ERRORS as error:
        raise UnreadableWorkbook(
            f"{name} is damaged, has a password, or is not an XLSX, XLS or ODS workbook. "
            "Open it in a spreadsheet program, and save it again as .xlsx or .csv."
        ) from error


def streamed_worksheets(file: IO[bytes], name: str) -> list[Worksheet]:
    """Those of an XLSX file, by openpyxl."""
    with _parsing(name):
        sheets = _open(file, results=False).worksheets
        if not sheets:
            raise ValueError("no sheets")
    results = cache(lambda: _open(file, results=True))

    def read_rows(sheet: Any) -> Iterator[list[object]]:
        rows = _rows(sheet, results)
        while True:
            with _parsing(name):
                some = list(islice(rows, 200))
            if not some:
                return
            yield from some

    return [
        Worksheet(sheet.title, sheet.sheet_state == "visible", sheet.max_row, partial(read_rows, sheet))
        for sheet in sheets
    ]


def loaded_worksheets(file: IO[bytes], name: str) -> list[Worksheet]:
    """Those of any workbook, by calamine. A sheet is held in memory while it is read."""
    file.seek(0)
    with _parsing(name):
        book = CalamineWorkbook.from_filelike(file)

    def read_rows(title: str) -> Iterator[list[object]]:
        with _parsing(name):
            rows = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
        return (list(map(_loaded_value, row)) for row in rows)

    return [
        Worksheet(sheet.name, sheet.visible == SheetVisibleEnum.Visible, None, partial(read_rows, sheet.name))
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    ]


def _loaded_value(value: object) -> object:
    """calamine gives "" for an empty cell, and a float for a whole number."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return None if value == "" else value


class _Reader(ExcelReader):  # type: ignore[misc]
    def read_strings(self) -> None:
        """As openpyxl's, which half-decodes escapes so that they can no longer be told from text."""
        part = self.package.find(SHARED_STRINGS)
        if part:
            with self.archive.open(part.PartName[1:]) as xml:
                for _, node in iterparse(xml):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()


def _open(file: IO[bytes], results: bool) -> Any:
    reader = _Reader(file, read_only=True, data_only=results, keep_links=False)
    reader.read()
    # openpyxl would turn a number that is too large for its date format into #VALUE!, so `_as_time` makes the dates.
    reader.wb._date_formats = set()  # noqa: SLF001
    return reader.wb


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs state them wrongly, and openpyxl would stop there
    return iter(sheet.rows)


def _rows(sheet: Any, results: Callable[[], Any]) -> Iterator[list[object]]:
    """A formula gives its saved result, or its own text if none was saved. Results take a second pass."""
    second_pass = None
    for number, cells in enumerate(_cells(sheet)):
        row = list(map(_value, cells))
        formulas = [index for index, cell in enumerate(cells) if cell.data_type == "f"]
        if formulas:
            second_pass = second_pass or enumerate(_cells(results()[sheet.title]))
            saved = next(cells for other, cells in second_pass if other == number)
            for index in formulas:
                unsaved = saved[index].value is None and saved[index].data_type != "str"
                row[index] = getattr(row[index], "text", row[index]) if unsaved else _value(saved[index])
        yield row


def _value(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        if "_x" not in value:
            return value
        units = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if value is None or isinstance(value, bool) or cell.data_type == "f" or cell.number_format in ("General", "@"):
        return value
    number_format = cell.number_format
    if isinstance(value, int | float) and _shows_time(number_format):
        value = _as_time(value, number_format, cell.parent.parent.epoch)
    if isinstance(value, datetime) and value.time() == time() and is_datetime(number_format.lower()) == "date":
        value = value.date()
    return Formatted(value, number_format)


_shows_time = lru_cache(1024)(is_date_format)


def _as_time(number: float, number_format: str, epoch: datetime) -> object:
    try:
        return from_excel(number, epoch, timedelta=is_timedelta_format(number_format))
    except (OverflowError, ValueError):
        return number

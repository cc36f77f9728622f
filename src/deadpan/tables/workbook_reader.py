"""Reading a sheet of an XLSX workbook."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import cache
from itertools import chain, islice
from typing import IO, Any
from xml.etree.ElementTree import ParseError, iterparse

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import is_datetime
from openpyxl.utils import get_column_letter
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from deadpan.errors import DeadpanError, quoted
from deadpan.tables.columns import same_name
from deadpan.tables.header import SAMPLE_ROWS, extent, filled, named_header, unnamed_header
from deadpan.tables.source import Source
from deadpan.tables.table import ReadOptions, Row, Table
from deadpan.tables.values import Formatted, is_blank, to_text

# How workbooks spell characters that XML can't hold, a carriage return among them.
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, LookupError, TypeError, ValueError, OSError, EOFError)


class _Reader(ExcelReader):  # type: ignore[misc]
    def read_strings(self) -> None:
        """As openpyxl's, which half-decodes escapes so that they can no longer be told from text."""
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as xml:
                for _, node in iterparse(xml):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()


def _open(file: IO[bytes], results: bool) -> Any:
    reader = _Reader(file, read_only=True, data_only=results, keep_links=False)
    reader.read()
    return reader.wb


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which aren't read
            yield
    except _DAMAGE as error:
        raise DeadpanError(
            f"{name} is damaged, has a password or is not an XLSX workbook. Save it again as .xlsx or .csv."
        ) from error


def _value(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        if "_x" not in value:
            return value
        units = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if value is None or isinstance(value, bool) or cell.number_format in ("General", "@"):
        return value
    if isinstance(value, datetime) and value.time() == time() and is_datetime(cell.number_format.lower()) == "date":
        value = value.date()
    return Formatted(value, cell.number_format)


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs state them wrongly, and openpyxl would stop there
    return iter(sheet.rows)


def _rows(sheet: Any, results: Callable[[], Any]) -> Iterator[list[object]]:
    """A formula gives its saved result, or its own text if none was saved. Results take a second pass."""
    second_pass = None
    for number, cells in enumerate(_cells(sheet)):
        row = list(map(_value, cells))
        if formulas := [index for index, cell in enumerate(cells) if cell.data_type == "f"]:
            second_pass = second_pass or enumerate(_cells(results()[sheet.title]))
            saved = next(cells for other, cells in second_pass if other == number)
            for index in formulas:
                unsaved = saved[index].value is None and saved[index].data_type != "str"
                row[index] = getattr(row[index], "text", row[index]) if unsaved else _value(saved[index])
        yield row


class _Sheet:
    def __init__(self, sheet: Any, results: Callable[[], Any], options: ReadOptions) -> None:
        self.title: str = sheet.title
        self.stated_rows: int | None = sheet.max_row
        self.rest = _rows(sheet, results)
        self.sample = list(islice(self.rest, SAMPLE_ROWS + (options.header_row or 0)))
        self.texts = [list(map(to_text, row)) for row in self.sample]
        named = named_header(self.texts, options.text_columns)
        self.names_text = named is not None
        found = unnamed_header(self.texts) if named is None else named
        self.header = options.header_row - 1 if options.header_row else found


def _choose_sheet(source: Source, options: ReadOptions) -> tuple[_Sheet | None, list[str]]:
    file = source.rewound()
    sheets = _open(file, results=False).worksheets
    results = cache(lambda: _open(file, results=True))
    if options.sheet:
        wanted = [sheet for sheet in sheets if same_name(sheet.title, options.sheet)]
        if not wanted and options.sheet.isdecimal() and int(options.sheet):
            wanted = sheets[int(options.sheet) - 1 :][:1]
    else:
        wanted = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    found = [_Sheet(sheet, results, options) for sheet in wanted]
    if len(found) > 1:
        used = [sheet for sheet in found if any(map(filled, sheet.texts))] or found[:1]
        found = [sheet for sheet in used if sheet.names_text] or used
    return found[0] if len(found) == 1 else None, [sheet.title for sheet in sheets]


def read_workbook(source: Source, options: ReadOptions) -> Table:
    with _reading(source.name):
        sheet, titles = _choose_sheet(source, options)
    if sheet is None:
        cause = f"has no sheet {options.sheet!r}" if options.sheet else "has several sheets that could hold the text"
        raise DeadpanError(
            f"{source.name} {cause}. Choose with --sheet. The sheets are: {quoted(titles)}.",
            option="sheet",
            choices=titles,
        )
    if not any(map(filled, sheet.texts[sheet.header : sheet.header + 1])):
        raise DeadpanError(
            f"Sheet {sheet.title!r} of {source.name} is empty where its column names should be.", option="header_row"
        )
    width = max(map(extent, sheet.texts[sheet.header :]))
    number = sheet.header + 1

    def rows() -> Iterator[Row]:
        nonlocal number
        empty = 0  # held back, since formatting alone makes empty rows at a sheet's end
        for row in chain(sheet.sample[number:], _guarded(sheet.rest, source.name)):
            number += 1
            if not all(map(is_blank, row[width:])):
                column = get_column_letter(extent(list(map(to_text, row))))
                raise DeadpanError(f"Cell {column}{number} of {source.name} is in a column with no name. Give it one.")
            if all(value is None for value in row):
                empty += 1
                continue
            yield from ([None] * width for _ in range(empty))
            empty = 0
            yield row[:width] + [None] * (width - len(row))

    return Table(
        (sheet.texts[sheet.header] + [""] * width)[:width],
        fraction_read=lambda: min(number / sheet.stated_rows, 1) if sheet.stated_rows else None,
        title_rows=sum(filled(row) > 0 for row in sheet.texts[: sheet.header]),
        sheet=sheet.title,
        sheets=titles,
        header_row=sheet.header + 1,
    ).fill(rows())


def _guarded(rows: Iterator[list[object]], name: str) -> Iterator[list[object]]:
    while True:
        with _reading(name):
            some = list(islice(rows, SAMPLE_ROWS))
        if not some:
            return
        yield from some

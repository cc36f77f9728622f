"""Reading a workbook: choosing its sheet, and finding the table there."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from openpyxl.utils import get_column_letter

from deadpan.errors import DeadpanError, quoted
from deadpan.tables.columns import is_question, same_name, text_name_strength
from deadpan.tables.contents import Contents
from deadpan.tables.header import SAMPLE_ROWS, column_cells, extent, filled, find_header, numbered_columns
from deadpan.tables.source import Source
from deadpan.tables.table import ReadOptions, Row, Table
from deadpan.tables.values import is_blank, to_text
from deadpan.tables.worksheets import UnreadableWorkbook, Worksheet, loaded_worksheets, streamed_worksheets


class _SampledSheet:
    """A sheet whose first rows have been read, and whose header has been found among them."""

    def __init__(self, sheet: Worksheet, options: ReadOptions) -> None:
        self.title = sheet.title
        self.stated_rows = sheet.stated_rows
        self.rest = sheet.read_rows()
        self.sample = list(islice(self.rest, SAMPLE_ROWS + (options.header_row or 0)))
        self.texts = [list(map(to_text, row)) for row in self.sample]
        # The index of the first row of data, which is also the header's number counted from 1.
        self.data_start = options.header_row or 0
        if not options.header_row and not options.no_header:
            self.data_start = find_header(self.texts, options.text_columns).position + 1
        self.header = self.texts[self.data_start - 1] if 0 < self.data_start <= len(self.texts) else []
        self.data = [row for row in self.texts[self.data_start :] if filled(row)]
        self.width = max(map(extent, [self.header, *self.data]))

    def _contents(self, index: int) -> Contents:
        return Contents(column_cells(self.data, index))

    def name_strength(self) -> int:
        """That of its most usual name for text, over a column that could hold some."""
        named = [index for index, name in enumerate(self.header) if text_name_strength(name) or is_question(name)]
        usable = [index for index in named if self._contents(index).could_be_text()]
        return max((text_name_strength(self.header[index]) or 1 for index in usable), default=0)

    def could_hold_text(self) -> bool:
        return self.name_strength() > 0 or any(self._contents(index).is_prose() for index in range(self.width))


def read_workbook(source: Source, format: str, options: ReadOptions) -> Table:
    file = source.rewound(random_access=True)
    if format in ("xlsx", "xlsm"):
        try:
            return _read(streamed_worksheets(file, source.name), source.name, options)
        except UnreadableWorkbook:
            pass
    return _read(loaded_worksheets(file, source.name), source.name, options)


def _read(sheets: Sequence[Worksheet], name: str, options: ReadOptions) -> Table:
    titles = [sheet.title for sheet in sheets]
    candidates = [_SampledSheet(sheet, options) for sheet in _asked_for(sheets, options.sheet)]
    candidates = _likeliest(candidates, options.text_columns)
    if len(candidates) != 1:
        if options.sheet:
            cause = f"has no sheet {options.sheet!r}"
        else:
            cause = "has several sheets that could hold the text" if candidates else "has no visible sheet"
        raise DeadpanError(
            f"{name} {cause}. Choose with --sheet. The sheets are: {quoted(titles)}.", option="sheet", choices=titles
        )
    table = _table(candidates[0], name)
    table.sheets = titles
    return table


def _asked_for(sheets: Sequence[Worksheet], wanted: str | None) -> Sequence[Worksheet]:
    """The sheet of that name or number. With no wish, all that are visible."""
    if not wanted:
        return [sheet for sheet in sheets if sheet.visible]
    named = [sheet for sheet in sheets if same_name(sheet.title, wanted)]
    return named or [sheet for number, sheet in enumerate(sheets, 1) if str(number) == wanted.lstrip("0")]


def _likeliest(sheets: list[_SampledSheet], text_columns: Sequence[str]) -> list[_SampledSheet]:
    """Those that could hold the text. A usual name decides only for the longest, since notes have such names too."""
    used = [sheet for sheet in sheets if sheet.width] or sheets[:1]
    if len(used) < 2:
        return used
    if text_columns:
        return [sheet for sheet in used if any(same_name(name, text_columns[0]) for name in sheet.header)] or used
    with_text = [sheet for sheet in used if sheet.could_hold_text()] or used
    best_strength = max(sheet.name_strength() for sheet in with_text)
    best = [sheet for sheet in with_text if sheet.name_strength() == best_strength]
    if len(best) > 1:
        return with_text
    other_rows = max((len(sheet.data) for sheet in with_text if sheet is not best[0]), default=-1)
    # The sample may stop a few rows short, by the titles that it includes.
    is_longest = len(best[0].data) > other_rows or (best_strength == 2 and len(best[0].data) >= 0.9 * other_rows)
    return best if is_longest else with_text


def _column_names(sheet: _SampledSheet) -> list[str]:
    if not sheet.data_start:
        return numbered_columns(sheet.width)
    names = (sheet.header + [""] * sheet.width)[: sheet.width]
    # A name in a cell that is merged with the one above it stands in the upper cell.
    above = sheet.texts[sheet.data_start - 2] if sheet.data_start > 1 else []
    for index, upper in enumerate(above[: sheet.width]):
        if filled(above) > 1 and not names[index].strip():
            names[index] = upper
    return names


def _table(sheet: _SampledSheet, name: str) -> Table:
    if not sheet.width or (sheet.data_start and not filled(sheet.header)):
        raise DeadpanError(
            f"Sheet {sheet.title!r} of {name} is empty where its column names should be.", option="header_row"
        )
    width = sheet.width
    number = sheet.data_start

    def rows() -> Iterator[Row]:
        nonlocal number
        empty = 0  # held back, since formatting alone makes empty rows at a sheet's end
        for row in chain(sheet.sample[number:], sheet.rest):
            number += 1
            if not all(map(is_blank, row[width:])):
                column = get_column_letter(extent(list(map(to_text, row))))
                raise DeadpanError(f"Cell {column}{number} of {name} is in a column with no name. Give it one.")
            if all(value is None for value in row):
                empty += 1
                continue
            yield from ([None] * width for _ in range(empty))
            empty = 0
            yield row[:width] + [None] * (width - len(row))

    return Table(
        _column_names(sheet),
        fraction_read=lambda: min(number / sheet.stated_rows, 1) if sheet.stated_rows else None,
        title_rows=sum(filled(row) > 0 for row in sheet.texts[: max(sheet.data_start - 1, 0)]),
        sheet=sheet.title,
        header_row=sheet.data_start or None,
        is_headerless=not sheet.data_start,
    ).fill(rows())

"""Telling the header from the titles above it and from the data below it."""

import re
from collections.abc import Sequence
from statistics import median_high, median_low
from typing import NamedTuple

from deadpan.tables.columns import is_question, same_name, text_name_strength
from deadpan.tables.contents import Contents, is_missing_mark, is_number_or_time

SAMPLE_ROWS = 200

Cells = Sequence[str]

_MOST_TITLE_ROWS = 20
_MOST_TITLE_ROWS_OVER_ONE_COLUMN = 3
_MOST_EXTRA_HEADER_ROWS = 2
_YEAR = re.compile(r"(19|20)\d\d")
_TITLE_WORD = re.compile(r"\d{4}|survey|export|report|results|responses", re.IGNORECASE)


class Header(NamedTuple):
    position: int  # among the rows, counted from 0
    names_text: bool  # whether it was known by the name of its text column


def filled(row: Cells) -> int:
    """The number of cells that aren't blank."""
    return sum(1 for cell in row if cell.strip())


def extent(row: Cells) -> int:
    """The number of cells up to the last that isn't blank."""
    return max((index + 1 for index, cell in enumerate(row) if cell.strip()), default=0)


def is_split_sentence(row: Cells) -> bool:
    """Whether every cell but the first starts with a space, as when a sentence is split at its commas."""
    return all(cell.startswith(" ") for cell in row[1 : extent(row)])


def column_cells(rows: Sequence[Cells], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row)]


def numbered_columns(width: int) -> list[str]:
    """The column names of a file with no header."""
    return [str(number) for number in range(1, width + 1)]


def find_header(rows: Sequence[Cells], text_columns: Sequence[str]) -> Header:
    """The header among a file's first rows. It has the first of `text_columns`, or else a usual name for text."""
    named = _named_header(rows, text_columns)
    if named is not None and text_columns:
        return Header(named, names_text=True)
    used = [index for index, row in enumerate(rows) if filled(row)]
    index = _first_wide_row(rows) if named is None else named
    for lower in [later for later in used if later > index]:
        if not _is_title_over(rows[index], rows[lower], rows[lower + 1 :]):
            break
        index = lower
    return Header(index, named is not None and (index == named or _names_text(rows[index], ())))


def _names_text(row: Cells, text_columns: Sequence[str]) -> bool:
    if text_columns:
        return any(same_name(cell, text_columns[0]) for cell in row)
    return any(map(text_name_strength, row))


def _holds_numbers(row: Cells) -> bool:
    return any(is_number_or_time(cell) and not _YEAR.fullmatch(cell) for cell in row)


def _named_header(rows: Sequence[Cells], text_columns: Sequence[str]) -> int | None:
    """The first row that names the text column, spans the rows below and has only titles above."""
    used = [index for index, row in enumerate(rows) if filled(row)]
    for position, index in enumerate(used[: _MOST_TITLE_ROWS + 1]):
        row = rows[index]
        lone_question = not text_columns and extent(row) == 1 and is_question(row[0])
        if not lone_question and not _names_text(row, text_columns):
            continue
        above = [rows[other] for other in used[:position]]
        below = [rows[other] for other in used[position + 1 :]]
        if 2 * sum(extent(other) > extent(row) for other in below) > len(below):
            continue
        if extent(row) == 1 and not _heads_one_column(rows, index, above, below, text_columns):
            continue
        if not above or _follows_titles(rows, index):
            return index
    return None


def _heads_one_column(
    rows: Sequence[Cells], index: int, above: Sequence[Cells], below: Sequence[Cells], text_columns: Sequence[str]
) -> bool:
    """In one column, titles, the header and the texts all have the same shape, so more evidence is needed."""
    if len(above) > _MOST_TITLE_ROWS_OVER_ONE_COLUMN:
        return False
    if text_columns:
        return True
    name = rows[index][0].strip()
    # "Reviews" over "text" is a title over a header; "text" over "review" is a header over a text.
    if name.lower().endswith("s") and below and _names_text(below[0], ()):
        return False
    if not above or _is_set_apart(rows, index):
        return True
    has_title = bool(_TITLE_WORD.search(" ".join(above[0])))
    return has_title or (len(above) == 1 and not is_question(name))


def _is_set_apart(rows: Sequence[Cells], index: int) -> bool:
    """Whether a row has a blank row above it and none below."""
    return not filled(rows[index - 1]) and any(map(filled, rows[index + 1 : index + 2]))


def _follows_titles(rows: Sequence[Cells], index: int) -> bool:
    header = rows[index]
    if _holds_numbers(header):
        return False
    if _is_set_apart(rows, index):
        return True
    if not header[0].strip() and count_extra_header_rows(rows[index - 1], rows[index:]):
        return False

    def is_title(row: Cells) -> bool:
        if filled(row) < max(filled(header), 2):
            return True
        return row[0].rstrip().endswith(":") or row[0].startswith("#") or is_split_sentence(row)

    return all(map(is_title, rows[:index]))


def _first_wide_row(rows: Sequence[Cells]) -> int:
    """The first row that is at least half as wide as most, and has two values if most have."""
    used = [row for row in rows if filled(row)]
    if not used:
        return 0
    least_filled = min(2, median_high(map(filled, used)))
    least_extent = median_low(map(extent, used)) / 2
    return next((i for i, row in enumerate(rows) if filled(row) >= least_filled and extent(row) >= least_extent), 0)


def _is_title_over(upper: Cells, lower: Cells, below: Sequence[Cells]) -> bool:
    """Whether `upper` is a title or a row of group names, and `lower` is the fuller row of column names under it."""
    if filled(lower) <= filled(upper) or not lower[0].strip() or _holds_numbers(lower) or is_split_sentence(lower):
        return False
    named = [index for index, cell in enumerate(lower) if not is_missing_mark(cell)]
    names_numbers = any(Contents(column_cells(below, index)).is_numbers_or_times() for index in named)
    return names_numbers or _names_text(lower, ()) or (filled(upper) > 1 and 2 * filled(upper) <= filled(lower))


def count_extra_header_rows(header: Cells, rows: Sequence[Cells]) -> int:
    """How many of the rows under the header continue it, as in a survey tool's export.

    Such a row has no number or time, though the data has columns of them. A row of data with missing values has none
    either, so the row must also give those columns names, or else describe the answers under a question.
    """
    candidates = 0
    for row in rows[:_MOST_EXTRA_HEADER_ROWS]:
        if any(map(is_number_or_time, row)):
            break
        candidates += 1
    if not candidates:
        return 0
    data = rows[candidates:]
    numeric = [index for index in range(len(header)) if Contents(column_cells(data, index)).is_numbers_or_times()]
    for count, row in enumerate(rows[:candidates]):
        names = {row[index] for index in numeric if index < len(row) and not is_missing_mark(row[index])}
        names_columns = len(names) >= max(2, len(numeric) / 2)
        if not names_columns and not (count == 0 and numeric and _describes_answers(header, row)):
            return count
    return candidates


def _describes_answers(header: Cells, row: Cells) -> bool:
    """Whether a row starts blank, and then names the choices that share a question, or the kind of an answer."""
    if filled(row[:1]):
        return False
    names_choice = any(cell.strip() and not name.strip() for name, cell in zip(header, row, strict=False))
    return names_choice or any(cell in ("Response", "Open-Ended Response") for cell in row)

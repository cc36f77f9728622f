"""Telling the header from titles above it."""

import re
from collections.abc import Sequence

from deadpan.tables.columns import same_name, text_name_strength

SAMPLE_ROWS = 200

Cells = Sequence[str]

_MOST_TITLE_ROWS = 20
_MOST_TITLE_ROWS_OVER_ONE_COLUMN = 3
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/ -]*")


def filled(row: Cells) -> int:
    return sum(1 for cell in row if cell.strip())


def extent(row: Cells) -> int:
    return max((index + 1 for index, cell in enumerate(row) if cell.strip()), default=0)


def is_prose(row: Cells) -> bool:
    """A sentence that its commas have split into cells."""
    return all(cell.startswith(" ") for cell in row[1 : extent(row)])


def named_header(rows: Sequence[Cells], text_columns: Sequence[str]) -> int | None:
    """The first row that names the text column, spans the rows below and has only titles above."""

    def names_text(row: Cells) -> bool:
        if text_columns:
            return any(same_name(cell, text_columns[0]) for cell in row)
        return any(map(text_name_strength, row))

    used = [index for index, row in enumerate(rows) if filled(row)]
    for position, index in enumerate(used[: _MOST_TITLE_ROWS + 1]):
        row, below = rows[index], [rows[other] for other in used[position + 1 :]]
        if not names_text(row) or 2 * sum(extent(other) > extent(row) for other in below) > len(below):
            continue
        if extent(row) == 1:
            if position > _MOST_TITLE_ROWS_OVER_ONE_COLUMN:
                continue
            # "Reviews" over "text" is a title over a header; "text" over "review" is a header over a text.
            title_like = row[0].strip().lower().endswith("s") and not text_columns
            if title_like and any(map(names_text, below[: _MOST_TITLE_ROWS_OVER_ONE_COLUMN - position])):
                continue
        if not position or _follows_titles(rows, index):
            return index
    return None


def _follows_titles(rows: Sequence[Cells], index: int) -> bool:
    header = rows[index]
    if any(_NUMBER.fullmatch(cell) and not re.fullmatch(r"(19|20)\d\d", cell) for cell in header):
        return False
    set_apart = not filled(rows[index - 1]) and any(map(filled, rows[index + 1 : index + 2]))
    return set_apart or all(
        filled(row) < max(filled(header), 2) or row[0].rstrip().endswith(":") or row[0].startswith("#") or is_prose(row)
        for row in rows[:index]
    )


def unnamed_header(rows: Sequence[Cells]) -> int:
    """The likeliest header where none names the text, so that a message can list its columns."""
    counts = sorted(count for row in rows if (count := filled(row)))
    needed = min(2, counts[len(counts) // 2]) if counts else 0
    return next((index for index, row in enumerate(rows) if filled(row) >= needed), 0)

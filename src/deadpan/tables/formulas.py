"""Keeping a spreadsheet from running a text as a formula, by a ' in front of it."""

import re
from collections.abc import Sequence

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_LABELLING_SHEET_COLUMNS = {"source_row", "drawn"}


def is_labelling_sheet(columns: Sequence[str]) -> bool:
    """Whether `deadpan sample` wrote the table. Such a sheet is escaped when written and unescaped when read."""
    return set(columns) >= _LABELLING_SHEET_COLUMNS


def _needs_escape(text: str) -> bool:
    # A text that looks escaped already is escaped again, so that unescaping gives it back exactly.
    bare = text.lstrip("'")
    return bool(_FORMULA.match(bare)) and not _NUMBER.fullmatch(bare)


def escape_formula(text: str) -> str:
    return f"'{text}" if _needs_escape(text) else text


def unescape_formula(value: object) -> object:
    return value[1:] if isinstance(value, str) and value.startswith("'") and _needs_escape(value) else value

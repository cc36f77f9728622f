"""Numbers as people write them in cells."""

import math
import re
from decimal import Decimal

from deadpan.errors import DeadpanError, quoted
from deadpan.tables.contents import is_missing_mark
from deadpan.tables.values import plain, to_text
from deadpan.text.inputs import is_missing

# "4,5" is a decimal, but "1,000" could be either, so it is refused unless it starts with a zero.
_NUMBER = r"[-+−]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|0,\d+|\d+,(?!\d{3}(?!\d))\d+)"
_CELL = re.compile(rf"({_NUMBER})(?: ?(?:/|out of) ?\d+)?(?: ?stars?)?")


def is_empty_cell(value: object) -> bool:
    return is_missing(plain(value)) or is_missing_mark(to_text(value))


def to_number(value: object, column: str, row: int) -> float | None:
    """None for an empty cell. Reads "4,5", "4/5" and "4 stars" too."""
    number = plain(value)
    if type(number) is str:
        found = _CELL.fullmatch(number.strip().lower())
        number = float(found[1].replace(",", ".").replace("−", "-")) if found else None
    if isinstance(number, float | Decimal) or (type(number) is int and abs(number) < 2**63):  # noqa: SIM102
        if math.isfinite(number):
            return float(number)
    if is_empty_cell(value):
        return None
    raise DeadpanError(
        f"Column {column!r} holds {quoted([to_text(value)])} in data row {row:,}, which is not a number. "
        "Correct it, or name another column."
    )

"""How the pages spell numbers, dates and lists."""

from collections.abc import Sequence
from datetime import date


def percent(share: float) -> str:
    """With a decimal under 10%. A share above zero never reads as zero."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def points(difference: float, signed: bool = False) -> str:
    """A difference between two shares, in percentage points and without the unit."""
    rounded = round(100 * difference, 1) or 0.0  # never -0.0
    return f"{rounded:{'+' if signed and rounded else ''}.1f}".replace("-", "−")


def day_of(moment: date) -> str:
    """Such as 25 Mar 2024."""
    return f"{moment.day} {moment:%b} {moment.year}"


def listed(items: Sequence[str]) -> str:
    """'a', 'a and b', or 'a, b and c'."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))

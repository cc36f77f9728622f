"""Dividing a file's rows by group, by period and by rating."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.errors import DeadpanError
from deadpan.stats.odds import Floats
from deadpan.tables.values import to_text
from deadpan.text.folding import folded

MAX_GROUPS = 100_000
SHOWN_GROUPS = 30
# The top of a usual rating scale, and the highest rating on it that counts as low.
LOW_RATINGS = {5.0: 2.0, 10.0: 4.0, 100.0: 40.0}

_NAME_CHARACTERS = 200
_MOST_PERIODS = 60
_PERIOD_NAMES = {"h": "hour", "D": "day", "W": "week", "M": "month", "Y": "year"}
_MONDAY = np.timedelta64(3, "D")  # NumPy's weeks start on a Thursday


class Breakdown(NamedTuple):
    title: str
    names: list[str]
    parts: NDArray[np.intp]  # each row's index in `names`, or -1


class GroupColumn:
    """Values that read the same are one group."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._numbers: dict[int, int] = {}
        self._names: list[str] = []
        self._parts = array("i")

    def add(self, values: Iterable[object]) -> None:
        for value in values:
            name = to_text(value).strip()
            number = self._numbers.setdefault(hash(folded(name)), len(self._names))
            if number == len(self._names):
                self._names.append(name[:_NAME_CHARACTERS] or "(blank)")
            self._parts.append(number)
        if len(self._names) > MAX_GROUPS:
            raise DeadpanError(f"Column {self._name!r} has over {MAX_GROUPS:,} values. Give --by one with fewer.")

    def breakdown(self) -> Breakdown:
        """The largest groups, then all others as one."""
        parts = np.array(self._parts, dtype=np.intp)
        largest = np.argsort(-np.bincount(parts), kind="stable")[:SHOWN_GROUPS]
        ranks = np.full(len(self._names), len(largest))
        ranks[largest] = np.arange(len(largest))
        others = len(self._names) - len(largest)
        names = [self._names[number] for number in largest] + [f"({others:,} more, together)"] * bool(others)
        return Breakdown(self._name, names, ranks[parts])


def by_period(hours: NDArray[np.datetime64]) -> Breakdown | None:
    """In the finest unit that the column can tell apart and a chart can show. Empty periods keep their place."""
    known = ~np.isnat(hours)
    if not known.any():
        return None
    dated = hours[known]
    units = list(_PERIOD_NAMES)
    finest = next(unit for unit in "YMDh" if (dated.astype(f"datetime64[{unit}]") == dated).all())
    for unit in units[units.index(finest) :]:
        periods = (dated + _MONDAY if unit == "W" else dated).astype(f"datetime64[{unit}]")
        if int(np.ptp(periods.view(np.int64))) < _MOST_PERIODS:
            break
    # Years can outnumber a chart's places, and a stray one far off would squeeze the rest.
    shown = np.unique(periods) if unit == "Y" else np.arange(periods.min(), periods.max() + 1)
    parts = np.full(len(hours), -1)
    parts[known] = np.searchsorted(shown, periods)
    starts = shown.astype("datetime64[D]") - _MONDAY if unit == "W" else shown
    names = [str(start).replace("T", " ") + ":00" * (unit == "h") for start in starts]
    return Breakdown(_PERIOD_NAMES[unit], names, parts)


def low_rating(ratings: Floats, column: str) -> float:
    """From the smallest usual scale that holds all the ratings."""
    given = ratings[~np.isnan(ratings)]
    if len(given) and given.min() >= 0 and 1 < given.max() <= max(LOW_RATINGS):
        return next(low for top, low in LOW_RATINGS.items() if given.max() <= top)
    raise DeadpanError(
        f"Column {column!r} doesn't look like ratings out of 5, 10 or 100. Say what counts as low with --low-rating."
    )

"""Dividing a file's rows by their dates."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.errors import DeadpanError, counted, quoted
from deadpan.reports.wording import day_of
from deadpan.tables.times import TimeColumn
from deadpan.tables.values import to_text

Hours = NDArray[np.datetime64]

# For each period: NumPy's unit, and how many of those it lasts.
PERIODS = {
    "hour": ("h", 1),
    "day": ("D", 1),
    "week": ("D", 7),
    "month": ("M", 1),
    "quarter": ("M", 3),
    "year": ("Y", 1),
}
MAX_PERIODS = 10_000

_MOST_CHOSEN_PERIODS = 60
_LEAST_CHOSEN_PERIODS = 3
_ROWS_PER_PERIOD = 100
_FLAGS_PER_PERIOD = 10
_STRAY_SHARE = 0.02
_LEAST_STRAY_HOURS = 7 * 24
_MOST_UNREADABLE = 100
_FIRST_MONDAY = 4  # in days since 1 January 1970


class Periods(NamedTuple):
    """Every period from the first to the last, even if it is empty."""

    unit: str
    starts: list[datetime]
    end: np.datetime64  # of the last period
    of_rows: NDArray[np.int32]  # each row's index in `starts`, or -1

    def name(self, index: int) -> str:
        """Sorts as the periods do: 2024-03-25 14:00, 2024-03-25, 2024-03, 2024-Q1 or 2024."""
        start = self.starts[index]
        if self.unit == "quarter":
            return f"{start.year}-Q{(start.month + 2) // 3}"
        length = {"hour": 16, "day": 10, "week": 10, "month": 7, "year": 4}[self.unit]
        return start.isoformat(" ")[:length]

    def label(self, index: int) -> str:
        """As people write it: 25 Mar 2024 14:00, 25 Mar 2024, Mar 2024, Q1 2024 or 2024."""
        start = self.starts[index]
        day = day_of(start)
        return {
            "hour": f"{day} {start:%H}:00",
            "month": f"{start:%b} {start.year}",
            "quarter": f"Q{(start.month + 2) // 3} {start.year}",
            "year": str(start.year),
        }.get(self.unit, day)


class DateColumn:
    """A column of dates, of which a few may be unreadable or far from the rest. Those are set aside."""

    def __init__(self, name: str, form: str | None) -> None:
        self._name = name
        self._times = TimeColumn(name, form)
        self._unreadable: list[tuple[str, DeadpanError]] = []

    def add(self, values: Sequence[object], rows: Sequence[int]) -> None:
        for value, row in zip(values, rows, strict=True):
            try:
                self._times.add((value,), (row,))
            except DeadpanError as error:
                self._unreadable.append((to_text(value), error))
                self._times.add((None,), (row,))
                if len(self._unreadable) > _MOST_UNREADABLE:
                    raise self._unreadable[0][1] from None

    def finish(self) -> tuple[Hours, list[str]]:
        """Each row's time, or NaT, and notes on what was set aside."""
        hours = self._times.hours()
        dated = int((~np.isnat(hours)).sum())
        if self._unreadable and (not dated or len(self._unreadable) > max(1, _STRAY_SHARE * dated)):
            raise self._unreadable[0][1]
        if not dated:
            raise DeadpanError(f"Column {self._name!r} holds no date. Give --time-column another.", "time_column")
        notes = []
        if self._unreadable:
            values = quoted(dict.fromkeys(value for value, _ in self._unreadable), 3)
            notes.append(f"Set aside {counted(len(self._unreadable), 'date')} that can't be read: {values}.")
        stray = _far_from_the_rest(hours)
        if stray.any():
            days = quoted(np.unique(hours[stray].astype("datetime64[D]")), 3)
            notes.append(f"Set aside {counted(int(stray.sum()), 'date')} far from all the others: {days}.")
            hours[stray] = np.datetime64("NaT")
        return hours, notes


def _far_from_the_rest(hours: Hours) -> NDArray[np.bool_]:
    """Dates that lie further outside the span of the bulk than that span is long."""
    dated, numbers = ~np.isnat(hours), hours.view(np.int64)
    ordered = np.sort(numbers[dated])
    if len(ordered) < 10:
        return np.zeros(len(hours), dtype=bool)
    outer = max(1, int(_STRAY_SHARE * len(ordered)))
    first, last = ordered[outer], ordered[-1 - outer]
    margin = max(last - first, _LEAST_STRAY_HOURS)
    return dated & ((numbers < first - margin) | (numbers > last + margin))


def _numbered(hours: Hours, unit: str) -> NDArray[np.int64]:
    """Each time's period, counted from 1970."""
    numpy_unit, length = PERIODS[unit]
    return (hours.astype(f"datetime64[{numpy_unit}]").view(np.int64) - _FIRST_MONDAY * (unit == "week")) // length


def _starts(numbers: NDArray[np.int64], unit: str) -> Hours:
    numpy_unit, length = PERIODS[unit]
    starts = (numbers * length + _FIRST_MONDAY * (unit == "week")).astype(f"datetime64[{numpy_unit}]")
    return starts.astype("datetime64[h]")


def _choose_unit(dated: Hours, flagged: int) -> str:
    """The shortest period that holds enough rows and flags, unless that leaves too few periods to compare."""
    times = np.unique(dated)
    units = list(PERIODS)
    # A column that holds only the first of each month can't tell weeks apart.
    finest = next(u for u in ("year", "month", "day", "hour") if (_starts(_numbered(times, u), u) == times).all())
    chosen = None
    for unit in units[units.index(finest) :]:
        numbers = _numbered(times, unit)
        periods, filled = int(np.ptp(numbers)) + 1, len(np.unique(numbers))
        if periods > _MOST_CHOSEN_PERIODS:
            continue
        if chosen and filled < _LEAST_CHOSEN_PERIODS:
            break
        chosen = unit
        holds_enough = len(dated) >= _ROWS_PER_PERIOD * filled and flagged >= _FLAGS_PER_PERIOD * filled
        if holds_enough and 2 * filled > periods:
            break
    return chosen or "year"


def by_period(hours: Hours, flagged: int, unit: str | None = None) -> Periods:
    """Some of `hours` must be known. Without a `unit`, the number of flagged rows helps to choose one."""
    known = ~np.isnat(hours)
    unit = unit or _choose_unit(hours[known], flagged)
    numbers = _numbered(hours[known], unit)
    first, last = int(numbers.min()), int(numbers.max())
    if last - first >= MAX_PERIODS:
        raise DeadpanError(
            f"The dates span {last - first + 1:,} {unit}s, and a chart holds {MAX_PERIODS:,}. Give a longer --period.",
            option="period",
        )
    of_rows = np.full(len(hours), -1, dtype=np.int32)
    of_rows[known] = numbers - first
    bounds = _starts(np.arange(first, last + 2), unit)
    return Periods(unit, bounds[:-1].tolist(), bounds[-1], of_rows)

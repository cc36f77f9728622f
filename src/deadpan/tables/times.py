"""A column of dates or times, as people and programs write them."""

import re
from array import array
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from deadpan.errors import DeadpanError, quoted
from deadpan.tables.numbers import is_empty_cell
from deadpan.tables.values import plain, to_text

_EPOCH = datetime(1970, 1, 1)
_HOUR = timedelta(hours=1)
_NO_TIME = np.iinfo(np.int64).min  # NumPy's NaT
_CLOCK = r"(?:,? (?:at )?(\d\d?):\d\d(?::\d\d(?:\.\d+)?)? ?([ap]m)?(?: ?(?:[a-z]{1,4}|[-+]\d\d:?\d\d))?)?"
_DATE_AND_CLOCK = re.compile(rf"(.{{4,30}}?){_CLOCK}", re.IGNORECASE)
_NUMERIC_DATE = re.compile(r"\d\d?([-/.])\d\d?\1(\d\d|\d{4})")
_DATE_FORMS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m", "%a, %d %b %Y", "%d-%b-%Y", "%d-%b-%y"]
_DATE_FORMS += [form.format(month) for month in ("%B", "%b") for form in ("{} %d, %Y", "{} %d %Y", "%d {} %Y", "{} %Y")]
_TWITTER_FORM = "%a %b %d %H:%M:%S %z %Y"

Readings = tuple[datetime | None, datetime | None]  # with the day first, and with the month first


def _parse(text: str, form: str) -> datetime | None:
    try:
        return datetime.strptime(text, form)
    except (ValueError, re.error):
        return None


@lru_cache(maxsize=10_000)
def _day(text: str) -> Readings:
    if numeric := _NUMERIC_DATE.fullmatch(text):
        gap, year = numeric[1], "%Y" if len(numeric[2]) == 4 else "%y"
        day_first = _parse(text, f"%d{gap}%m{gap}{year}")
        return day_first, None if gap == "." and day_first else _parse(text, f"%m{gap}%d{gap}{year}")
    moment = next(filter(None, (_parse(text, form) for form in _DATE_FORMS)), None)
    return moment, moment


def _from_number(number: float) -> datetime | None:
    """A year, a date such as 20240131, or seconds or milliseconds since 1970."""
    if 1e8 <= number < 1e13:
        return _EPOCH + timedelta(seconds=number / 1000 if number >= 1e11 else number)
    return _parse(f"{number:.0f}", "%Y" if number < 1e4 else "%Y%m%d") if _is_calendar(number) else None


def _is_calendar(number: float) -> bool:
    return number.is_integer() and (1900 <= number < 2200 or 1900e4 <= number < 2200e4)


def _readings(text: str) -> Readings:
    moment = None
    if re.fullmatch(r"\d{1,13}(?:\.\d+)?", text):
        moment = _from_number(float(text))
        return moment, moment
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment, moment
    if (found := _DATE_AND_CLOCK.fullmatch(text)) and any(days := _day(found[1])):
        hour = int(found[2] or 0)
        hour = hour % 12 + 12 * (found[3].lower() == "pm") if found[3] else hour
        if hour < 24:
            return days[0] and days[0] + hour * _HOUR, days[1] and days[1] + hour * _HOUR
    moment = _parse(text, _TWITTER_FORM)
    return moment, moment


class TimeColumn:
    """Whether 03/04/2024 has its day first is known only from other rows, so both readings are kept to the end."""

    def __init__(self, name: str, form: str | None) -> None:
        self._name = name
        self._form = form
        self._hours = (array("q"), array("q"))
        self._possible = [True, True]

    def add(self, values: Iterable[object], rows: Iterable[int]) -> None:
        for value, row in zip(values, rows, strict=True):
            readings = self._read(plain(value))
            if not any(readings) and not is_empty_cell(value):
                raise self._refusal(f"holds {quoted([to_text(value)])} in data row {row:,}, which is not a known date")
            for order, moment in enumerate(readings):
                self._possible[order] &= moment is not None or not any(readings)
                self._hours[order].append((moment.replace(tzinfo=None) - _EPOCH) // _HOUR if moment else _NO_TIME)

    def _read(self, value: object) -> Readings:
        if isinstance(value, date):
            moment: datetime | None = value if isinstance(value, datetime) else datetime(*value.timetuple()[:3])
        elif self._form:
            moment = _parse(to_text(value).strip(), self._form)
        else:
            return _readings(to_text(value).strip())
        return moment, moment

    def hours(self) -> NDArray[np.datetime64]:
        """On the clock as written, whatever its zone. NaT for an empty cell."""
        if not any(self._possible):
            raise self._refusal("mixes dates that have the day first with dates that have the month first")
        if all(self._possible) and self._hours[0] != self._hours[1]:
            raise self._refusal("could have the day first or the month first")
        return np.array(self._hours[self._possible.index(True)], dtype=np.int64).view("datetime64[h]")

    def _refusal(self, cause: str) -> DeadpanError:
        return DeadpanError(f"Column {self._name!r} {cause}. Give its form, as in --time-format %d/%m/%Y.")

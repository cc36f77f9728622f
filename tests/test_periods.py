import numpy as np
import pytest

from deadpan import DeadpanError
from deadpan.insight.prevalence import Estimate
from deadpan.reports.axes import share_ticks
from deadpan.reports.periods import DateColumn, by_period
from deadpan.reports.ratings import read_scale


def spread_over(first, last, rows, unit="h"):
    start, end = (np.datetime64(time, unit).astype(np.int64) for time in (first, last))
    return np.linspace(start, end, rows).round().astype(np.int64).astype(f"datetime64[{unit}]").astype("datetime64[h]")


@pytest.mark.parametrize(
    ("hours", "flagged", "unit", "first", "count"),
    [
        (spread_over("2024-03-25T14", "2024-03-26T13", 10_000), 300, "hour", "2024-03-25 14:00", 24),
        (spread_over("2024-03-25", "2024-04-03", 2000), 100, "day", "2024-03-25", 10),
        (spread_over("2024-01-07", "2024-12-31", 20_000), 600, "week", "2024-01-01", 53),
        (spread_over("2024-01-07", "2024-12-31", 5000), 150, "month", "2024-01", 12),
        (spread_over("2024-01-07", "2024-12-31", 300), 9, "quarter", "2024-Q1", 4),
        (spread_over("2024-01", "2024-03", 90_000, "M"), 3000, "month", "2024-01", 3),
        (spread_over("1990", "2024", 50), 2, "year", "1990", 35),
        (spread_over("2024-03-25", "2024-03-25", 5), 0, "day", "2024-03-25", 1),
    ],
)
def test_periods_are_long_enough_to_hold_data(hours, flagged, unit, first, count):
    periods = by_period(np.append(hours, np.datetime64("NaT")), flagged)
    assert (periods.unit, periods.name(0), len(periods.starts)) == (unit, first, count)
    assert periods.of_rows[[0, -2, -1]].tolist() == [0, count - 1, -1]


def test_a_period_can_be_asked_for_within_a_limit():
    hours = spread_over("2024-01-07", "2025-12-31", 30)
    assert by_period(hours, 0, "week").label(0) == "1 Jan 2024"
    with pytest.raises(DeadpanError, match=r"17,377 hours.*longer --period"):
        by_period(hours, 0, "hour")


def dates(values):
    column = DateColumn("when", None)
    column.add(values, range(1, len(values) + 1))
    return column.finish()


@pytest.mark.parametrize("stray", ["1970-01-01", "2042-03-05", "9999-12-31", "0000-00-00", "soon"])
def test_one_stray_date_is_set_aside_and_mentioned(stray):
    hours, [note] = dates([stray, "", *(f"2024-03-{day:02}" for day in range(1, 29))])
    assert np.isnat(hours).tolist() == [True] * 2 + [False] * 28 and "1 date" in note and stray in note


def test_many_unreadable_dates_are_refused_and_a_thin_start_is_kept():
    with pytest.raises(DeadpanError, match=r"'soon' in data row 1.*--time-format"):
        dates(["soon"] * 5 + ["2024-03-01"] * 50)
    assert dates(["2023-06-01", *(f"2024-{month:02}-01" for month in range(1, 13))])[1] == []


@pytest.mark.parametrize(
    ("ratings", "low", "expected", "set_aside"),
    [
        ([1, 2, 3, 4, 5, 55], None, (2, 4), "55"),
        ([1, 2, 3, 4, 5, -1], None, (2, 4), "-1"),
        ([1, 2, 3, 4, 5, 55], 1, (1, 4), "55"),
        ([0, 2, 5, 8, 9, 10], None, (4, 7), None),
        ([20, 60, 100], None, (40, 70), None),
        ([-2, -2, -1, 0, 1, 2], -1, (-1, 1), None),
    ],
)
def test_a_stray_rating_does_not_set_the_scale(ratings, low, expected, set_aside):
    found = read_scale(np.array(ratings, dtype=float), "stars", low)
    assert (found.low, found.high) == expected and np.isnan(found.values).sum() == len(found.notes) == bool(set_aside)
    assert all(note.endswith(f": {set_aside}.") for note in found.notes)


def test_an_axis_fits_the_estimates():
    assert share_ticks([Estimate(0.02, 0.01, 0.035), Estimate(0.03, 0.02, 0.045)]) == [0, 0.01, 0.02, 0.03, 0.04, 0.05]
    assert share_ticks([Estimate(0.02, 0, 0.9)])[-1] == 0.05
    assert share_ticks([Estimate(1, 0.9, 1)])[-1] == 1

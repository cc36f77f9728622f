from datetime import UTC, datetime

import pytest

from deadpan import DeadpanError
from deadpan.tables.numbers import to_number
from deadpan.tables.times import TimeColumn


def hours(values, form=None):
    column = TimeColumn("when", form)
    column.add(values, range(1, len(values) + 1))
    return column.hours()


@pytest.mark.parametrize(
    "value",
    [
        "2024-03-25T14:05:00Z",
        "2024-03-25 14:05:00.123+02:00",
        "2024-03-25 14:05:00 UTC",
        "2024/03/25 14:05",
        "25/03/2024 14:05",
        "3/25/24 2:05 PM",
        "25.03.2024, 14:05",
        "March 25, 2024 at 2:05 pm",
        "Mon, 25 Mar 2024 14:05:00 +0000",
        "Mon Mar 25 14:05:00 +0000 2024",
        1711375500,
        "1711375500000",
        datetime(2024, 3, 25, 14, 5, tzinfo=UTC),
    ],
)
def test_times_as_people_write_them(value):
    assert list(map(str, hours([value, "", None]))) == ["2024-03-25T14", "NaT", "NaT"]


def test_one_row_settles_the_order_of_day_and_month():
    assert str(hours(["03/04/2024", "13/04/2024"])[0]) == "2024-04-03T00"
    assert str(hours(["03/04/2024", "04/13/2024"])[0]) == "2024-03-04T00"
    assert str(hours(["03/04/2024"], "%d/%m/%Y")[0]) == "2024-04-03T00"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["03/04/2024"], "day first or the month first"),
        (["13/04/2024", "04/13/2024"], "mixes"),
        (["2024-01-01", "yesterday"], "'yesterday' in data row 2"),
        ([45123], "not a known date"),
    ],
)
def test_unclear_times_are_refused(values, message):
    with pytest.raises(DeadpanError, match=f"{message}.*--time-format"):
        hours(values)


def test_numbers_as_people_write_them():
    cells = [4, 4.5, " 4 ", "4,5", "0,125", "1e-05", "4/5", "4.0 out of 5 stars", "1 Star", "−1", "", None, "n/a"]
    expected = [4, 4.5, 4, 4.5, 0.125, 1e-5, 4, 4, 1, -1, None, None, None]
    assert [to_number(cell, "x", 1) for cell in cells] == expected

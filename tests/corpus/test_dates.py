import datetime
import random

import pytest

from metaphor.corpus import dates
from metaphor.corpus.conventions import Cell

MARCH_4 = """
2019-03-04 | 2019/3/4 | 2019.03.04 | 20190304 | 20190304103000 | 20190304T103000Z | 4.3.2019
04.03.2019 10:30 | 4. 3. 2019 | Mo, 04.03.2019 | 2019-03-04T23:30:00-08:00
2019-03-04T00:10:00.123Z
2019-03-04 10:30:00+00 | 2019-03-04 10:30:00 UTC | Mon Mar 04 10:00:00 +0000 2019
Mon, 04 Mar 2019 23:00:00 -0500 | Mon Mar 4 10:00:00 EST 2019 | 1551693600 | 1551693600.0
1551693600.25 | 1551693600000 | 1551693600000000000 | March 4, 2019 | MARCH 4, 2019 | 4 March 2019
4th of March 2019 | 04-Mar-2019 | 04MAR2019 | 2019 Mar 4 | March 4, 2019 Monday
March 4, 2019, Monday, Late Edition - Final | March 4, 2019 Monday 10:30 AM GMT
Mar. 4, 2019 at 9:05 p.m.
Montag, 4. März 2019 | 4. März 2019 um 10:30 Uhr | lunes, 4 de marzo de 2019 | 4 марта 2019 г.
"""


def read(*texts, order=None):
    cells = [Cell(text) for text in texts]
    found = dates.read_dates(cells, order)
    return [found.values.get(cell, found.ambiguous.get(cell)) for cell in cells]


@pytest.mark.parametrize("text", MARCH_4.strip().replace("\n", " | ").split(" | "))
def test_a_day_however_it_is_written(text):
    assert read(text) == ["2019-03-04"]


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("March 2019", "2019-03"),
        ("март 2019", "2019-03"),
        ("03/2019", "2019-03"),
        ("201903", "2019-03"),
        ("1850-00-00", "1850"),
        ("Spring 2019", "2019"),
        ("c. 1850", "1850"),
        ("1850-1852", "1850"),
        ("February 30, 2019", "2019"),
        (1990, "1990"),
        (946684800000, "2000-01-01"),
        (1551693600, "2019-03-04"),
        ("0000-00-00", None),
        ("0", None),
        ("43528", None),  # A count of days: since 1900 in Excel, 1960 in Stata and 1970 in R.
        ("March 4", None),
        ("yesterday", None),
        ("3/4/19", None),
    ],
)
def test_nothing_is_made_up_that_the_spelling_does_not_say(text, date):
    assert read(text) == [date]


def test_the_column_settles_whether_the_day_comes_first():
    assert read("03/04/2019", "25/04/2019") == ["2019-04-03", "2019-04-25"]
    assert read("03/04/2019", "4/25/2019 9:00 PM") == ["2019-03-04", "2019-04-25"]
    assert read("03/04/2019", "04/04/2019") == [["2019-04-03", "2019-03-04"], "2019-04-04"]
    assert read("03/04/2019", "25/04/2019", "04/25/2019")[0] == ["2019-04-03", "2019-03-04"]
    assert read("03/04/2019", "3/4/19", "4-Mar-19", order="mdy") == ["2019-03-04"] * 3


def test_each_source_has_its_own_order():
    written = {"us": ("03/04/2019", "04/25/2019"), "uk": ("03/04/2019", "25/04/2019")}
    found = dates.read_dates([Cell(t, source) for source in written for t in written[source]])
    assert [found.values[Cell("03/04/2019", s)] for s in written] == ["2019-03-04", "2019-04-03"]


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m-%d-%Y %H:%M", "%A, %B %d, %Y", "%c", "%Y%m%d"])
def test_what_strftime_writes_is_read_back(form):
    chance, start = random.Random(0), datetime.datetime(1500, 1, 1)
    days = [start + datetime.timedelta(chance.uniform(0, 190_000)) for _ in range(40)]
    found = read(*(day.strftime(form) for day in days))
    assert found == [day.strftime("%Y-%m-%d") for day in days]
    assert list(map(dates.week_of, found)) == [day.strftime("%G-W%V") for day in days]


def test_a_title_that_holds_a_date_is_no_date():
    assert dates.is_date("Monday, March 4, 2019 10:30 AM")
    assert not any(map(dates.is_date, ["Speech of March 4, 2019", "2019", "2019-03-04_speech"]))


@pytest.mark.parametrize(
    ("years", "placeholders"),
    [
        ([1, 2019, 2020, 9999], {1, 9999}),
        ([-99, 0, 19, 201, *[2019] * 100], {-99, 0, 19, 201}),
        ([750, 1100, 1450], set()),
        ([-44, 8, 98, 1516], set()),
        ([1, 2, 3], set()),
    ],
)
def test_placeholders_are_told_from_old_years(years, placeholders):
    assert dates.placeholder_years(years) == placeholders

"""Dates as databases and people write them.

A date is read into ISO text that is as exact as its spelling: 2019, 2019-03 or 2019-03-04. The
time of day is left aside, so a date is that of its own time zone; epoch times are in UTC.
"""

import calendar
import datetime
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial
from typing import Any

from metaphor.corpus.conventions import Cell, Settled, settle

ORDERS = {"dmy": (2, 1, 0), "mdy": (2, 0, 1), "ymd": (0, 1, 2)}  # where year, month and day stand
_LANGUAGES = ["en", "de", "es", "ru", "fr", "it", "nl", "pt"]
_USUAL_YEARS = range(1000, 2200)
_WIDEST_GAP = 500  # years between a corpus's real dates
_LONGEST = 200  # characters
_EPOCH = datetime.datetime(1970, 1, 1)

_ISO = re.compile(r"\d{4}(?:-\d\d){0,2}|\d{4}-W\d\d")
_TIME = re.compile(
    r"""(?ix)
    (?: (?<=\d)T | \b(?:at|um|a\ las|в)\  | (?<!\d) )
    \d\d?:\d\d (?: :\d\d (?:[.,]\d+)? )?
    (?: \ ?[ap]\.?\ ?m\b\.? | \ Uhr )?
    (?-i: \ ?(?:Z|[A-Z]{1,3}[TCK])\b )? (?: \ ?[-+]\d\d?:?(?:\d\d)?\b )?  # the zone
    """
)
_YEAR = re.compile(r"(?<!\d)(?<!\d[.,])\d{4}(?!\d)|(?<=\d\.)\d{4}$")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(?:(\d\d)(?:T?\d{6}Z?)?)?")
_THREE_NUMBERS = re.compile(r"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_SHORT_YEAR = re.compile(r"(\d\d?[-. ]+[^\W\d]+[-. ]+)(\d\d)")
_EPOCH_TIME = re.compile(r"(-?[1-9]\d{8,9})(?:\.\d+|(?:\d{3}){0,3})")  # seconds and parts


def read_dates(cells: Sequence[Cell], order: str | None = None, loose: bool = True) -> Settled[str]:
    """`loose` is for cells that are known to be dates: words may stand around them."""
    return settle(cells, partial(_readings, order, loose), _dotted_day_first, order)


def is_date(text: str) -> bool:
    """The text names a day, perhaps with a weekday and a time, and nothing else."""
    return any(len(date) == 10 for date in _readings(None, False, Cell(text)).values())


def has_short_year(cell: Cell) -> bool:
    """It is a date, if only its century and the order of its parts were known."""
    return not _readings(None, True, cell) and any(_readings(o, True, cell) for o in ORDERS)


def is_iso(text: str) -> bool:
    return bool(_ISO.fullmatch(text)) and _in_digits(text, False) == text


def span(date: str) -> tuple[datetime.date, datetime.date]:
    """The first and last day of an ISO year, month, week or day."""
    year = int(date[:4])
    if "W" in date:
        monday = datetime.date.fromisocalendar(year, int(date[6:]), 1)
        return monday, monday + datetime.timedelta(6)
    first, last = int(date[5:7] or 1), int(date[5:7] or 12)
    return (
        datetime.date(year, first, int(date[8:] or 1)),
        datetime.date(year, last, int(date[8:] or calendar.monthrange(year, last)[1])),
    )


def month_of(date: str) -> str | None:
    return date[:7] if len(date) >= 7 and "W" not in date else None


def week_of(date: str) -> str | None:
    """The ISO week, which starts on a Monday."""
    if len(date) < 10:
        return date if "W" in date else None
    year, week, _ = datetime.date.fromisoformat(date).isocalendar()
    return f"{year:04}-W{week:02}"


def placeholder_years(years: Iterable[int]) -> set[int]:
    """Those, such as 1 and 9999, that are unlikely in themselves and far from the others."""
    counts, eras = Counter(years), list[list[int]]()
    for year in sorted(counts):
        if not eras or year - eras[-1][-1] > _WIDEST_GAP:
            eras.append([])
        eras[-1].append(year)
    odd = [era for era in eras if not any(year in _USUAL_YEARS for year in era)]
    if len(odd) == len(eras):
        return set(counts) & {9999}
    few = counts.total() / 20
    return {
        y for era in odd for y in era if len(era) <= 2 or sum(map(counts.__getitem__, era)) < few
    }


def iso(*parts: str | int | None) -> str | None:
    """Of a year, and perhaps a month and a day; None if there is no such date."""
    numbers = [int(part) for part in parts if part is not None]
    while len(numbers) > 1 and not numbers[-1]:  # Catalogues write 1850-00-00.
        numbers.pop()
    try:
        return datetime.date(*[*numbers, 1, 1][:3]).isoformat()[: 1 + 3 * len(numbers)]
    except (ValueError, OverflowError):
        return None


def _readings(order: str | None, loose: bool, cell: Cell) -> dict[str, str]:
    text = str(cell.content).removesuffix(".0")
    if len(text) > _LONGEST:
        return {}
    return _without_time(" ".join(_TIME.sub(" ", text).split()).strip(" ,'"), order, loose)


@lru_cache(1 << 16)
def _without_time(text: str, order: str | None, loose: bool) -> dict[str, str]:
    numbers = _THREE_NUMBERS.fullmatch(text)
    if loose and not numbers:
        numbers = re.search(rf"(?<![\d./-]){_THREE_NUMBERS.pattern}(?<=\d{{4}})(?!\d)", text)
    if numbers:
        found = _by_order(numbers.groups(), order)
    else:
        date = _in_digits(text, loose) or _in_words(text, order, loose)
        found = dict.fromkeys(ORDERS, date) if date else {}
    if not found and loose and (year := _YEAR.search(text)) and int(year[0]):
        return dict.fromkeys(ORDERS, year[0])
    return found


def _by_order(numbers: Sequence[str], order: str | None) -> dict[str, str]:
    """With a year of two digits, neither its place nor its century is known unless it is said."""
    short = len(numbers[2]) == 2
    found = {}
    for name in filter(None, [order] if short else ["dmy", "mdy"]):
        year, month, day = (int(numbers[place]) for place in ORDERS[name])
        if month and day and (date := iso(_in_last_century(year) if short else year, month, day)):
            found[name] = date
    return found


def _in_last_century(two_digits: int) -> int:
    now = datetime.date.today().year
    return now - (now - two_digits) % 100


def _in_digits(text: str, loose: bool) -> str | None:
    if parts := _YEAR_FIRST.fullmatch(text):
        return iso(*parts.groups())
    if re.fullmatch(r"\d{4}-W(0[1-9]|[1-4]\d|5[0-3])", text):
        last_week = datetime.date(int(text[:4]) or 1, 12, 28).isocalendar().week
        return text if int(text[:4]) and int(text[6:]) <= last_week else None
    if parts := _MONTH_AND_YEAR.fullmatch(text):
        return iso(parts[2], parts[1])
    if not loose:
        return None
    if (parts := _COMPACT.fullmatch(text)) and int(parts[1]) in _USUAL_YEARS:
        return iso(*parts.groups())
    if parts := _EPOCH_TIME.fullmatch(text):
        day = _EPOCH + datetime.timedelta(seconds=int(parts[1]))
        return day.date().isoformat() if day.year <= datetime.date.today().year + 1 else None
    if parts := re.search(r"(?<!\d)(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)", text):
        return iso(*parts.groups())
    return None


def _in_words(text: str, order: str | None, loose: bool) -> str | None:
    if order and (parts := _SHORT_YEAR.fullmatch(text)):
        text = f"{parts[1]}{_in_last_century(int(parts[2]))}"
    if not (year := _YEAR.search(text)) or not re.search(r"[^\W\d]{3}", text):
        return None
    # What follows the year is a weekday or an edition, as in "March 4, 2019 Monday, Late Edition".
    for candidate in dict.fromkeys([text[: year.end()], text] if loose else [text]):
        found = _parser().get_date_data(candidate)
        if (day := found.date_obj) and day.year == int(year[0]) and found.period != "year":
            return iso(day.year, day.month, day.day if found.period == "day" else None)
    return None


@cache
def _parser() -> Any:
    from dateparser.date import DateDataParser

    return DateDataParser(_LANGUAGES, settings={"PARSERS": ["absolute-time"]})


def _dotted_day_first(cells: list[Cell]) -> str | None:
    """Where dates are written with dots, the day comes first."""
    return None if any(re.search(r"\d[-/]\d\d?[-/]\d{4}", str(c.content)) for c in cells) else "dmy"

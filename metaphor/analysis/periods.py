"""The periods of a series: spans of years, or the values of a field."""

from typing import Any, NamedTuple

import numpy as np

from metaphor.analysis.documents import PERIODS
from metaphor.analysis.expressions import Expressions
from metaphor.analysis.units import known
from metaphor.arrays import Floats, Ints, Mask
from metaphor.errors import MetaphorError

_WIDTHS = (1, 10, 25, 50, 100)  # years
_USUAL_PERIODS = 80  # the most that are easy to read
_LONGEST_GAP = 3  # periods with no text, each in its own row; a longer gap has one row


class Periods(NamedTuple):
    codes: Ints  # for each document
    names: list[Any]
    time: Floats  # for each period, in steps
    step: str


def periods_of(expressions: Expressions, by: str | int | None, kept: Mask) -> Periods:
    """`by` is a number of years, "year", "decade", "century", or a field such as "month"."""
    documents, by = expressions.documents, str(by or "").lower()
    width = int(by) if by.isdigit() else {"": 0, "year": 1, **PERIODS}.get(by)
    if width is None:
        codes, names = documents.codes(by)
        time, step = documents.times(by)
        codes = known(expressions, codes, kept, by)
        present = np.unique(codes[codes >= 0])
        present, place = (
            present[np.argsort(time[present], kind="stable")],
            np.full(len(names) + 1, -1),
        )
        place[present] = np.arange(len(present))
        return Periods(place[codes], [names[n] for n in present], time[present], step)
    if not {"year", "date"} & set(documents.fields):
        raise MetaphorError(
            "The documents have no year. Add a `year` or `date` column with --metadata, or "
            "name another field with --by."
        )
    codes, years = documents.codes("year")
    codes = known(expressions, codes, kept, "year")
    year = np.array(years)[codes]
    if not by and "month" in documents.fields and np.ptp(year[codes >= 0]) < _LONGEST_GAP:
        return periods_of(expressions, "month", kept & (codes >= 0))
    width = width or _fitting_width(year[codes >= 0])
    numbers = _with_gaps(np.unique(year[codes >= 0] // width))
    codes = np.where(codes < 0, -1, np.searchsorted(numbers, year // width))
    return Periods(codes, (numbers * width).tolist(), numbers * width / 10, "decade")


def _with_gaps(numbers: Ints) -> Ints:
    gaps = np.diff(numbers) - 1
    shown = np.where(gaps > _LONGEST_GAP, 1, gaps)
    return np.unique(
        [
            *numbers,
            *(n + 1 + k for n, size in zip(numbers, shown, strict=False) for k in range(size)),
        ]
    )


def _fitting_width(years: Ints) -> int:
    """Single years, unless they are too many. Then the shortest periods that mostly have text."""
    for width in _WIDTHS:
        periods = np.unique(years // width)
        shown = len(_with_gaps(periods))
        if shown <= _USUAL_PERIODS and (width == 1 or len(periods) >= 0.8 * shown):
            break
    return width

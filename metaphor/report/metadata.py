"""Which of the documents' metadata a page shows, as groups, as periods and beside a sentence."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from metaphor.analysis.documents import PERIODS, Documents
from metaphor.arrays import Ints
from metaphor.corpus.fields import AS_GIVEN

_NO_GROUPS = {
    "id",
    "file",
    "title",
    "year",
    "date",
    "month",
    "week",
    "sentences",
    "tokens",
    *PERIODS,
}
_BYLINE = (
    ("outlet", "publication", "newspaper", "source"),
    ("date", "year"),
    ("author", "speaker"),
)
_NO_NAME = re.compile(r"(?s).{61}|\S@\S|://")  # a lead sentence, an e-mail or a web address
_RECURRING = 3  # documents
_WIDTHS, _MOST_PERIODS = (1, 2, 5, 10, 25, 50, 100), 250
_STRAY_GAP, _STRAY_SHARE = 100, 0.01  # years away from the rest, and of the documents


class Metadata:
    def __init__(self, documents: Documents, by: Sequence[str] = (), choose: bool = True) -> None:
        """Unless it may `choose`, it shows only years and the fields that are named `by`."""
        self._documents, self._choose = documents, choose
        self.asked_for = [documents.field(name) for name in by]
        self.meeting = lru_cache(1024)(documents.where)

    @cached_property
    def ids(self) -> list[str]:
        return list(self._documents.table["id"].to_pylist())

    @cached_property
    def rows_of_id(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, name in enumerate(self.ids):
            rows.setdefault(name, []).append(row)
        return rows

    @cached_property
    def group_fields(self) -> list[str]:
        """Those asked for; or those whose values recur, the ones with the fewest values first."""
        if self.asked_for or not self._choose:
            return self.asked_for
        sizes = {}
        for name in sorted(set(self._documents.fields) - _NO_GROUPS):
            codes, values = self._documents.codes(name)
            recurring = np.bincount(codes[codes >= 0], minlength=1) >= _RECURRING
            if recurring.sum() >= 2 and not name.endswith(AS_GIVEN) and all(map(_is_name, values)):
                sizes[name] = len(values)
        return sorted(sizes, key=lambda name: (name == "folder", sizes[name]))

    @property
    def time_fields(self) -> list[str]:
        return [name for name in ("month", "year", *PERIODS) if name in self._documents.fields]

    @cached_property
    def byline_fields(self) -> list[str]:
        """The outlet, the date and the author, and then the first groups."""
        present = {name.removeprefix("meta_"): name for name in self._documents.fields}
        usual = [
            next((present[name] for name in names if name in present), "") for names in _BYLINE
        ]
        fields = [*usual, *self.group_fields[:2]] if self._choose else self.asked_for
        return list(dict.fromkeys(filter(None, fields)))

    def bylines(self, rows: Ints) -> list[str]:
        columns = [
            self._documents.column(name).take(rows).to_pylist() for name in self.byline_fields
        ]
        given = ([str(c[at]) for c in columns if c[at] is not None] for at in range(len(rows)))
        return [" · ".join(dict.fromkeys(filter(_is_name, values))) for values in given]

    @cached_property
    def _year(self) -> Ints:
        """Of the documents that have one."""
        dated = "year" in self._documents.fields
        years = self._documents.column("year").drop_null().to_pylist() if dated else []
        return np.sort(np.array([year for year in years if isinstance(year, int)], np.int64))

    @cached_property
    def years(self) -> tuple[Ints, Ints]:
        """The documents' years in order: the usual ones, and the few that lie far from those."""
        stretch = np.cumsum(np.diff(self._year, prepend=self._year[:1]) > _STRAY_GAP)
        sizes = np.bincount(stretch, minlength=1)
        stray = (sizes <= max(1, _STRAY_SHARE * len(stretch))) & (10 * sizes < sizes.max())
        return self._year[~stray[stretch]], self._year[stray[stretch]]

    @cached_property
    def periods(self) -> dict[str, int]:
        """The lengths of period that make a series, and how many periods of each have text."""
        sizes = {str(width): len(np.unique(self.years[0] // width)) for width in _WIDTHS}
        if "month" in self._documents.fields:
            sizes = {"month": len(self._documents.codes("month")[1])} | sizes
        return {width: size for width, size in sizes.items() if 2 <= size <= _MOST_PERIODS}

    @property
    def dated(self) -> tuple[str, ...]:
        """A condition that leaves out the documents with no year, if there are any."""
        return (f"year>={self._year[0]}",) if len(self._year) < len(self._documents) else ()

    @cached_property
    def example_condition(self) -> str:
        if not self.group_fields:
            return f"year>={self._year[len(self._year) // 2]}" if len(self._year) else "field=value"
        return f"{self.group_fields[0]}={self._documents.codes(self.group_fields[0])[1][0]}"


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and not _NO_NAME.search(value)

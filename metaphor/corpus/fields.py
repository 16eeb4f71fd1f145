"""The documents' fields as numbers, dates or text, and the fields that follow from a date."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from metaphor.corpus import dates
from metaphor.corpus.conventions import Cell, Settled
from metaphor.corpus.numbers import is_code, read_numbers

Column = Sequence[Cell | None]
AS_GIVEN = "_as_given"

# The first that a document has gives its date, or its year.
DATE_FIELDS = (
    "date datum fecha дата publication_date pub_date pubdate date_published published "
    "published_at created_at created_utc datetime timestamp"
).split()
YEAR_FIELDS = "year jahr año год publication_year pub_year".split()
_NAMES = ("file", "folder")  # They stay text, whatever they look like.
_NO_VALUE = frozenset(
    "na n/a n.a. #n/a nan nat null none nil missing unknown undated n.d. nd ? ?? . -- – — "
    "unbekannt k.a. o.j. desconocido desconocida s.f. неизвестно нет б.г.".split()
)
_MOST_STRAYS = 0.2  # of a column's cells; with more, they are values of their own
_PROBED = 20  # values, before a column of any name is read as dates


@dataclass(frozen=True)
class Conventions:
    """What the user has said about spellings that can be read two ways."""

    decimal: str | None = None
    date_order: str | None = None


@dataclass
class Fields:
    columns: dict[str, pa.Array] = field(default_factory=dict)
    strays: list[str] = field(default_factory=list)  # the cells that count as missing
    ambiguous: list[str] = field(default_factory=list)  # a message for each column


def cell(value: Any, source: str = "") -> Cell | None:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Cell(value, source) if isinstance(value, int) or math.isfinite(value) else None
    if value is None:
        return None
    text = value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return None if text in ("", "-") else Cell(text.encode("utf-8", "replace").decode(), source)


def read_fields(given: Mapping[str, Column], conventions: Conventions) -> Fields:
    reader = _Reader(conventions)
    for name, cells in given.items():
        reader.read(name, cells)
    reader.add_calendar(given)
    return reader.fields


def retyped(documents: pa.Table) -> pa.Table:
    """A stored documents table, with its fields read anew from their values."""
    own, names = ("id", "sentences", "tokens"), documents.column_names
    given = {
        name: [
            cell(value)
            for value in documents[name + AS_GIVEN * (name + AS_GIVEN in names)].to_pylist()
        ]
        for name in names
        if name not in own and not name.endswith(AS_GIVEN)
    }
    columns = {"id": documents["id"], **read_fields(given, Conventions()).columns}
    return pa.table(columns | {name: documents[name] for name in own})


def ambiguity(name: str, found: Settled[Any]) -> str:
    example, values = next(iter(found.ambiguous.items()))
    advice = (
        "--set date_order=dmy (day first) or mdy"
        if isinstance(values[0], str)
        else "--set decimal=point or comma"
    )
    return (
        f"{name}: '{example.content}' can be {' or '.join(map(str, values))}. "
        f"Say which by running again with {advice}."
    )


class _Reader:
    def __init__(self, conventions: Conventions) -> None:
        self.fields, self._conventions = Fields(), conventions
        self._dates: dict[str, Settled[str]] = {}
        self._years: dict[str, list[int | None]] = {}

    def read(self, name: str, cells: Column) -> None:
        filled = [c for c in cells if c and str(c.content).lower() not in _NO_VALUE]
        if name in YEAR_FIELDS:
            self._read_years(name, cells, filled)
        elif name in _NAMES or not (
            self._read_dates(name, cells, filled) or self._read_numbers(name, cells, filled)
        ):
            self.fields.columns[name] = _texts(cells)  # Here "NA" is Namibia.

    def _read_numbers(self, name: str, cells: Column, filled: list[Cell]) -> bool:
        found = read_numbers(filled, self._conventions.decimal)
        if not _mostly(found, filled) or any(map(is_code, found.values)):
            return False
        if found.ambiguous:
            self.fields.ambiguous.append(ambiguity(name, found))
            return False
        whole = all(isinstance(value, int) for value in found.values.values())
        values = [c and found.values.get(c) for c in cells]
        values = values if whole else [None if v is None else float(v) for v in values]
        self._keep(name, cells, pa.array(values, pa.int64() if whole else pa.float64()))
        return True

    def _read_dates(self, name: str, cells: Column, filled: list[Cell]) -> bool:
        known = name in DATE_FIELDS
        probed = list(dict.fromkeys(filled))[:_PROBED]
        if not known and 2 * sum(dates.is_date(str(c.content)) for c in probed) <= len(probed):
            return False
        found = dates.read_dates(filled, self._conventions.date_order, loose=known)
        short = [c for c in filled if c not in found.values and dates.has_short_year(c)]
        if short:
            self.fields.ambiguous.append(
                f"{name}: '{short[0].content}' has a year of two digits. Write all four or, for "
                "the last hundred years, run again with --set date_order=dmy, mdy or ymd."
            )
        if not (_mostly(found, filled) or (name == "date" and (found.values or found.ambiguous))):
            if name == "date" and filled and not short:
                self.fields.ambiguous.append(
                    f"date: '{filled[0].content}' is not a date. Write dates like 2019-03-04; if "
                    "a spreadsheet shows them as numbers, give their column a date format."
                )
            return False
        years = {c: int(date[:4]) for c, date in found.values.items()}
        placeholders = dates.placeholder_years(years[c] for c in filled if c in years) | {1}
        found.values = {c: date for c, date in found.values.items() if years[c] not in placeholders}
        self._dates[name] = found
        if found.ambiguous:
            self.fields.ambiguous.append(ambiguity(name, found))
        values = [
            c and (str(c.content) if c in found.ambiguous else found.values.get(c)) for c in cells
        ]
        column = pa.array(values, pa.string())
        only_years = found.values and all(len(value) == 4 for value in filter(None, values))
        self._keep(name, cells, column.cast(pa.int64()) if only_years else column)
        if _texts(cells) != column:  # The time of day, for one, is only there.
            self.fields.columns[name + AS_GIVEN] = _texts(cells)
        return True

    def _read_years(self, name: str, cells: Column, filled: list[Cell]) -> None:
        years = {c: year for c in dict.fromkeys(filled) if (year := _year(c)) is not None}
        placeholders = dates.placeholder_years(years[c] for c in filled if c in years)
        values = [None if not c or years.get(c) in placeholders else years.get(c) for c in cells]
        self._years[name] = values
        self._keep(name, cells, pa.array(values, pa.int64()))
        if any(str(c.content).removesuffix(".0") != str(year) for c, year in years.items()):
            self.fields.columns[name + AS_GIVEN] = _texts(cells)

    def _keep(self, name: str, cells: Column, column: pa.Array) -> None:
        self.fields.columns[name] = column
        missing = column.is_null().to_pylist()
        strays = Counter(c.content for c, lost in zip(cells, missing, strict=True) if c and lost)
        self.fields.strays += [f"{name} '{content}'" for content in strays.elements()]
        if strays:
            self.fields.columns[name + AS_GIVEN] = _texts(cells)

    def add_calendar(self, given: Mapping[str, Column]) -> None:
        """Each document's date, year, month and week, from whichever field it has."""
        dated = [name for name in DATE_FIELDS if name in self._dates]
        yeared = [name for name in YEAR_FIELDS if name in self._years]
        if not dated and not yeared:
            return
        columns, size = self.fields.columns, len(given[(dated or yeared)[0]])
        years = _first([self._years[name] for name in yeared], size)
        read = [[c and self._dates[name].values.get(c) for c in given[name]] for name in dated]
        days = _first([*read, self._composed(years)], size)
        undecided = [
            [c and self._dates[name].ambiguous.get(c, [None])[0] for c in given[name]]
            for name in dated
        ]
        of_dates = [date and int(date[:4]) for date in _first([days, *undecided], size)]
        columns["year"] = pa.array(_first([years, of_dates], size), pa.int64())
        if not any(day and len(day) > 4 for day in days):
            return
        if "date" not in columns or columns["date"].null_count:
            own = _texts([cell(v) for v in columns.get("date", pa.nulls(size)).to_pylist()])
            columns["date"] = pa.array(_first([own.to_pylist(), days], size), pa.string())
        if any(any(not d and u for d, u in zip(days, own, strict=True)) for own in undecided):
            return  # Months would be known only for the days after the twelfth.
        for name, period_of in ("month", dates.month_of), ("week", dates.week_of):
            periods = {day: period_of(day) for day in set(days) if day}
            if any(periods.values()):
                column = pa.array([day and periods[day] for day in days], pa.string())
                columns[f"date_{name}" if name in given else name] = column

    def _composed(self, years: list[int | None]) -> list[str | None]:
        """Dates from the columns year, month and day."""
        parts = [years]
        for name in "month", "day":
            if name not in self.fields.columns:
                break
            texts = map(str, self.fields.columns[name].to_pylist())
            parts.append([int(text) if text.isdecimal() else None for text in texts])
        return [
            dates.iso(*row) if len(row) > 1 and row[0] and row[1] else None
            for row in zip(*parts, strict=True)
        ]


def _mostly(found: Settled[Any], filled: list[Cell]) -> bool:
    read = sum(c in found.values or c in found.ambiguous for c in filled)
    strays = len(filled) - read
    return read > strays and strays <= max(1, _MOST_STRAYS * len(filled))


def _year(given: Cell) -> int | None:
    number = read_numbers([given])
    for value in [*number.values.values(), *number.ambiguous.get(given, ())]:
        if value == int(value) and abs(value) <= 9999:  # also 1,990, as a spreadsheet shows it
            return int(value)
    date = dates.read_dates([given])
    return next((int(d[:4]) for d in [*date.values.values(), *date.ambiguous.get(given, ())]), None)


def _first(columns: list[list[Any]], size: int) -> list[Any]:
    """For each document, the first of the columns' values that is not missing."""
    rows = zip(*columns, strict=True) if columns else [()] * size
    return [next((value for value in row if value is not None), None) for row in rows]


def _texts(cells: Column) -> pa.Array:
    return pa.array([c and str(c.content) for c in cells], pa.string())

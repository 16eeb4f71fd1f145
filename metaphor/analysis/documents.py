"""A run's documents by their metadata: fields to group by, and `--where` conditions."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.analysis.field_values import fitting, in_order, timeline
from metaphor.arrays import Floats, Ints, Mask
from metaphor.corpus.fields import AS_GIVEN, DATE_FIELDS
from metaphor.errors import MetaphorError
from metaphor.store.reader import StoredRun
from metaphor.text import normalise

Where = str | Sequence[str] | Mapping[str, object]

PERIODS = {"decade": 10, "century": 100}
_CONDITION = re.compile(r"\s*([^<>=!]+?)\s*(<=|>=|!=|==?|<|>)\s*(\S.*?)\s*")
_AND = re.compile(r"(?i)\s+and\s+(?=[\w.-]+\s*[<>=!])")


def conditions(where: Where | None) -> list[str]:
    if isinstance(where, Mapping):
        several = list, tuple, set, range
        listed = {key: v if isinstance(v, several) else [v] for key, v in where.items()}
        return [f"{key}={'|'.join(map(str, values))}" for key, values in listed.items()]
    given = [where] if isinstance(where, str) else where or ()
    return [condition for text in given for condition in _AND.split(text)]


class Documents:
    def __init__(self, run: StoredRun) -> None:
        self.table = run.read("documents")
        self.tokens: Ints = self.table["tokens"].to_numpy()
        self._ambiguous: list[str] = run.counters("documents").get("ambiguous", [])

    def __len__(self) -> int:
        return len(self.table)

    @property
    def fields(self) -> list[str]:
        names = self.table.column_names
        return [*names, *(name for name in PERIODS if "year" in names and name not in names)]

    def field(self, name: str) -> str:
        """As the table spells it."""
        key = "_".join(name.lower().split())
        for spelling in f"meta_{key}", key, "id" if key == "document" else key:
            if spelling in self.fields and (spelling == key or key not in self.fields):
                return spelling
        if key in ("year", "month", "week", *PERIODS):
            for dated in DATE_FIELDS:
                self._check_settled(dated, f"The documents have no {key}")
        raise MetaphorError(
            f"The documents have no field '{name}'. They have: {', '.join(self.fields)}. "
            "--metadata adds more to a run."
        )

    def _check_settled(self, field: str, problem: str) -> None:
        for message in self._ambiguous:
            if message.startswith(f"{field}: "):
                raise MetaphorError(f"{problem}. The cause is in {message}")

    def column(self, name: str) -> pa.ChunkedArray:
        if (field := self.field(name)) in self.table.column_names:
            return self.table[field]
        return pc.multiply(pc.divide(self.table["year"], PERIODS[field]), PERIODS[field])

    def codes(self, name: str) -> tuple[Ints, list[Any]]:
        """Each document's place among a field's sorted values, or -1; and those values.

        Spellings that differ only in letter case are one value, shown as its commonest.
        """
        column = self.column(name)
        if self.field(name) == "id":  # Two documents may share an id.
            return np.arange(len(self)), column.to_pylist()
        counted = pc.value_counts(column.drop_null()).to_pylist()
        counted.sort(key=lambda entry: (entry["counts"], entry["values"]))
        shown = {_key(entry["values"]): entry["values"] for entry in counted}
        place = {key: number for number, key in enumerate(in_order(shown))}
        values = pa.array([entry["values"] for entry in counted], column.type)
        places = np.array([*(place[_key(value)] for value in values.to_pylist()), -1])
        return places[pc.index_in(column, values).fill_null(-1).to_numpy()], [
            *map(shown.get, place)
        ]

    def times(self, name: str) -> tuple[Floats, str]:
        """Where each of a field's values lies in time, and the name of one step.

        Periods such as "before" and "after" are put in order by their documents' dates.
        """
        self._check_settled(field := self.field(name), f"The order of {field} is not known")
        codes, values = self.codes(field)
        times, step = timeline(values) or (self._order_by_date(field, codes, values), None)
        return np.array(times, float), step or f"step of {field}"

    def _order_by_date(self, field: str, codes: Ints, values: list[Any]) -> list[float]:
        for dated in filter(self.fields.__contains__, ("date", "year")):
            days, dates = self.codes(dated)
            if dated == field or not timeline(dates):
                continue
            own = [days[(codes == code) & (days >= 0)] for code in range(len(values))]
            middles = [np.median(each) for each in own if len(each)]
            if len(set(middles)) == len(values):
                return list(np.argsort(np.argsort(middles)))
        raise MetaphorError(
            f"The order of the periods in {field} ({', '.join(values[:4])}) is not known. Number "
            "them, as in '1 before' and '2 after', or give the documents a date."
        )

    def where(self, where: Where | None) -> Mask:
        """The documents that meet every condition."""
        kept, given = np.ones(len(self), bool), conditions(where)
        for condition in given:
            if (exact := self._named_exactly(condition)) is not None:
                kept &= exact
                continue
            if not (parts := _CONDITION.fullmatch(condition)):
                raise MetaphorError(
                    f"--where '{condition}': write it like country=FRA,ITA or \"year>=1990\"."
                )
            field, sign, text = self.field(parts[1]), parts[2], parts[3].strip("'\"")
            kept &= self._meeting(field, sign, text, f"--where '{condition}'")
        if not kept.any():
            raise MetaphorError(f"No document has {' and '.join(given)}.")
        return kept

    def _named_exactly(self, condition: str) -> Mask | None:
        """A text that is just as a document has it means that text, whatever signs are in it."""
        field, _, text = condition.partition("=")
        if field not in self.table.column_names or field == "date":  # A date is a span.
            return None
        codes, values = self.codes(field)
        named = np.array([*(value == text for value in values), False])
        return named[codes] if named.any() else None

    def _meeting(self, field: str, sign: str, text: str, option: str) -> Mask:
        if sign[0] in "<>" or ".." in text:
            self._check_settled(field, f"{option} cannot be answered")
        codes, values = self.codes(field)
        try:
            return np.array([*fitting(values, sign, text), False])[codes]
        except MetaphorError as error:
            # A stray cell, such as "unknown" among ages, can still be asked for as it was written.
            if sign[0] not in "<>" and field + AS_GIVEN in self.fields:
                with suppress(MetaphorError):
                    return self._meeting(field + AS_GIVEN, sign, text, option)
            raise MetaphorError(f"{option}: {error}") from None


def _key(value: Any) -> Any:
    return normalise(value) if isinstance(value, str) else value

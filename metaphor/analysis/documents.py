"""A run's documents by their metadata: fields to group by, and `--where` conditions."""

import difflib
import operator
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Ints, Mask
from metaphor.errors import MetaphorError
from metaphor.store.reader import StoredRun
from metaphor.text import normalise

Where = str | Sequence[str] | Mapping[str, object]

PERIODS = {"decade": 10, "century": 100}
_CONDITION = re.compile(r"\s*([^<>=!]+?)\s*(<=|>=|!=|==?|<|>)\s*(\S.*?)\s*")
_AND = re.compile(r"(?i)\s+and\s+(?=[\w.-]+\s*[<>=!])")
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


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
        raise MetaphorError(
            f"The documents have no field '{name}'. They have: {', '.join(self.fields)}. "
            "--metadata adds more to a run."
        )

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
        place = {key: number for number, key in enumerate(sorted(shown))}
        values = pa.array([entry["values"] for entry in counted], column.type)
        places = np.array([*(place[_key(value)] for value in values.to_pylist()), -1])
        return places[pc.index_in(column, values).fill_null(-1).to_numpy()], [
            *map(shown.get, place)
        ]

    def where(self, where: Where | None) -> Mask:
        """The documents that meet every condition."""
        kept, given = np.ones(len(self), bool), conditions(where)
        for condition in given:
            if not (parts := _CONDITION.fullmatch(condition)):
                raise MetaphorError(
                    f"--where '{condition}': write it like country=FRA,ITA or \"year>=1990\"."
                )
            codes, values = self.codes(parts[1])
            fitting = _fitting(values, parts[2], parts[3].strip("'\""), condition)
            kept &= np.array([*fitting, False])[codes]
        if not kept.any():
            raise MetaphorError(f"No document has {' and '.join(given)}.")
        return kept


def _key(value: Any) -> Any:
    return normalise(value) if isinstance(value, str) else value


def _fitting(values: list[Any], sign: str, text: str, condition: str) -> list[bool]:
    keys, numeric = list(map(_key, values)), bool(values) and not isinstance(values[0], str)

    def read(word: str) -> Any:
        try:
            return float(word) if numeric else normalise(word)
        except ValueError:
            raise MetaphorError(f"--where '{condition}': '{word}' is not a number.") from None

    if sign in _ORDER:
        return [_ORDER[sign](key, read(text)) for key in keys]
    if numeric and (ends := re.fullmatch(r"(-?[\d.]*\d) *(?:\.\.|[-–:]) *(-?[\d.]+)", text)):
        low, high = ends.groups()
        return [(read(low) <= key <= read(high)) != (sign == "!=") for key in keys]
    # A value may hold a comma itself, as "Goethe, Johann" does.
    whole = not numeric and read(text) in keys
    wanted = {read(text)} if whole else set(map(read, text.split("|" if "|" in text else ",")))
    if not numeric and (absent := wanted - set(keys)):
        near = difflib.get_close_matches(min(absent), keys, 5, 0.4) or keys[:5]
        raise MetaphorError(
            f"--where '{condition}': no document has '{min(absent)}'. Some have: {'; '.join(near)}."
        )
    return [(key in wanted) != (sign == "!=") for key in keys]

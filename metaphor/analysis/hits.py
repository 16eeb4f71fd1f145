"""Rows of the table `expressions`, as arrays that are quick to filter and to group."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from metaphor.arrays import Ints, Mask

NO_TARGET = ""  # the noun, and the target, of a hit whose sentence names none
ANY = "any"  # the target of a source's hits taken together, or the other way round
_TEXT, _OFFSET = pa.string(), pa.int32()
SCHEMA = pa.schema(
    dict.fromkeys(("document", "sentence"), pa.int64())
    | dict.fromkeys(("noun", "relation", "predicate", "preposition", "source"), _TEXT)
    | dict.fromkeys(("noun_start", "noun_end", "predicate_start", "predicate_end"), _OFFSET)
    | dict.fromkeys(("score", "mipvu"), pa.float32())
    | dict.fromkeys(("is_name", "negated"), pa.bool_())
)


class Names(list[str]):
    """The distinct values of a column. Every selection from a table shares them, unchanged."""

    @cached_property
    def array(self) -> pa.Array:
        return pa.array(self, _TEXT)

    @cached_property
    def ranks(self) -> Ints:
        return np.asarray(pc.rank(self.array).to_numpy(), np.int64)


@dataclass(frozen=True)
class Hits:
    """A column of text holds codes, which are places in its `names`.

    A missing offset is -1, and a missing score NaN.
    """

    columns: dict[str, NDArray[Any]]
    names: dict[str, Names]
    members: Mapping[str, list[str]] = field(default_factory=dict)  # the nouns of pooled targets

    @classmethod
    def of(cls, table: pa.Table) -> "Hits":
        """From a table with some of the columns of SCHEMA. The others are left blank."""
        columns, names = {}, {}
        for name, kind in zip(SCHEMA.names, SCHEMA.types, strict=True):
            given = name in table.column_names
            values = table[name] if given else pa.chunked_array([pa.nulls(len(table))])
            if kind == _TEXT:
                coded = values.cast(_TEXT).fill_null("").dictionary_encode().combine_chunks()
                columns[name] = coded.indices.to_numpy()
                names[name] = Names(coded.dictionary.to_pylist())
            else:
                blank = {_OFFSET: -1, pa.bool_(): False}.get(kind)
                values = values.cast(kind)
                columns[name] = (values if blank is None else values.fill_null(blank)).to_numpy()
        return cls(columns, names)

    def __len__(self) -> int:
        return len(self["document"])

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    @property
    def place(self) -> Ints:
        """One number for each sentence, which rises through the text."""
        return self["document"] << 32 | self["sentence"]

    def nouns_of(self, target: str) -> list[str]:
        return self.members.get(target, [target])

    def text(self, column: str) -> pa.Array:
        return self.names[column].array.take(self[column])

    def alphabet(self, column: str) -> Ints:
        """Each code's place in sorted order. Codes themselves depend on the order of the files."""
        return self.names[column].ranks

    def has(self, column: str, words: Iterable[str]) -> Mask:
        wanted = pa.array(list(words), _TEXT)
        fitting = pc.is_in(self.names[column].array, wanted)
        return np.asarray(fitting.to_numpy(zero_copy_only=False)[self[column]])

    def take(self, rows: Ints | Mask | slice) -> "Hits":
        if not isinstance(rows, slice) and rows.dtype == bool:
            rows = np.flatnonzero(rows)
        return replace(self, columns={name: v[rows] for name, v in self.columns.items()})

    def in_text_order(self) -> "Hits":
        return self.take(np.lexsort((self["noun_start"], self["predicate_start"], self.place)))

    def with_columns(self, **columns: NDArray[Any]) -> "Hits":
        return replace(self, columns=self.columns | columns)

    def with_text(self, column: str, codes: Ints, names: Sequence[str]) -> "Hits":
        """A new or changed column. Its `names` may repeat."""
        number = {name: at for at, name in enumerate(dict.fromkeys(names))}
        codes = np.array([number[name] for name in names], np.int32)[codes]
        return replace(
            self.with_columns(**{column: codes}), names=self.names | {column: Names(number)}
        )

    def changed(self, column: str, values: Mapping[int, Any]) -> "Hits":
        """With new values in some rows."""
        rows, changed = list(values), self[column].copy()
        if column not in self.names:
            changed[rows] = list(values.values())
            return self.with_columns(**{column: changed})
        changed[rows] = len(self.names[column]) + np.arange(len(rows))
        return self.with_text(column, changed, [*self.names[column], *values.values()])

    def extended(self, more: "Hits") -> "Hits":
        if not len(more):
            return self
        joined = replace(self, columns={n: np.append(v, more[n]) for n, v in self.columns.items()})
        for column, names in self.names.items():
            codes = np.append(self[column], more[column] + len(names))
            joined = joined.with_text(column, codes, [*names, *more.names[column]])
        return joined

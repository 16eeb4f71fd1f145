"""Which nouns take which features, and which concepts they belong to, as arrays."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Floats, Ints, Mask, spans
from metaphor.store.reader import StoredRun

_DEFAULT_CONCEPT_SIZE = 10  # nouns


class Profiles:
    """An entry is one noun with one feature. Entries are sorted by feature."""

    def __init__(self, run: StoredRun) -> None:
        self.run = run
        vocabulary = run.read("vocabulary", ["noun", "frequency", "clustered"])
        self.spelling: pa.Array = vocabulary["noun"].combine_chunks()
        self.nouns: list[str] = self.spelling.to_pylist()
        self.row_of = {noun: row for row, noun in enumerate(self.nouns)}
        self.frequency: Ints = vocabulary["frequency"].to_numpy()
        self.clustered: Mask = vocabulary["clustered"].to_numpy()
        self.features = run.read("features")
        entries = run.read("profiles")
        self.feature, self.noun, self.count, self.association, self.pooled = (
            column.to_numpy() for column in entries.columns
        )
        self.feature_start = np.searchsorted(self.feature, np.arange(len(self.features) + 1))

    @cached_property
    def _by_noun(self) -> tuple[Ints, Ints]:
        keys = np.sort(self.noun.astype(np.int64) << 32 | np.arange(len(self.noun)))
        return np.searchsorted(keys, np.arange(len(self.nouns) + 1) << 32), keys & 0xFFFFFFFF

    def entries_of(self, nouns: Sequence[int] | Ints) -> tuple[Ints, Ints]:
        """These nouns' entries, and for each its noun's place in `nouns`."""
        starts, order = self._by_noun
        places, owner = spans(starts, np.asarray(nouns, np.int64))
        return order[places], owner

    def is_clustered(self, noun: str) -> bool:
        return noun in self.row_of and bool(self.clustered[self.row_of[noun]])

    def pairs(self, entries: Ints) -> pa.Table:
        """Entries spelled as rows of the counts table."""
        table = self.features.take(self.feature[entries])
        return table.append_column("noun", self.spelling.take(self.noun[entries]))

    @cached_property
    def memberships(self) -> tuple[Ints, Ints, Floats]:
        """Noun, concept and probability at the level that questions use."""
        table = self.run.rows_of("memberships", [question_level(self.run)])
        noun = pc.index_in(table["noun"], self.spelling).to_numpy()
        return noun, table["concept"].to_numpy(), table["probability"].to_numpy()

    def membership_rows(self, nouns: Ints) -> Floats:
        """Nouns x concepts; zeros for a noun that is too rare to be clustered."""
        noun, concept, probability = self.memberships
        place = np.full(len(self.nouns), -1)
        place[nouns] = np.arange(len(nouns))
        rows, kept = np.zeros((len(nouns), concept.max() + 1), np.float32), place[noun] >= 0
        rows[place[noun[kept]], concept[kept]] = probability[kept]
        return rows


def question_level(run: StoredRun) -> int:
    """The level that the settings name, or else the one with about ten nouns to a concept."""
    sizes = run.counters("concepts")["concepts_by_level"]
    if level := run.settings["concepts"]["level"]:
        return int(min(level, len(sizes)))
    nouns = run.counters("similarity")["nouns"]
    # With few nouns, concepts of ten would leave too few to choose among.
    wanted = max(nouns / _DEFAULT_CONCEPT_SIZE, min(nouns, 20))
    return 1 + int(np.abs(np.log(np.array(sizes) / wanted)).argmin())

"""The summing task: the counts of one alphabetical range of nouns, over all parts.

Parts are sorted by noun, so a task reads only its own row groups, and its memory follows the
number of distinct counts, not the number of tokens.
"""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from metaphor.arrays import Ints, Mask
from metaphor.relations import RELATIONS
from metaphor.store import paths
from metaphor.store.parquet import groups_holding, open_table, read_table, write_table

_BUFFERED = 1 << 22  # keys that wait before they are merged into the sums


class NounRange(NamedTuple):
    number: int
    low: str
    high: str | None  # not included


def noun_ranges(part: str, count: int) -> list[NounRange]:
    """Ranges that would share one part's occurrences evenly."""
    lemmas = read_table(f"{part}.lexicon.parquet")["lemma"]
    nouns = read_table(f"{part}.occurrences.parquet", ["noun"])["noun"].to_numpy()
    cuts = nouns[len(nouns) * np.arange(1, count) // count] if len(nouns) else nouns
    lows = sorted({"", *lemmas.take(cuts).to_pylist()})
    return [NounRange(n, *pair) for n, pair in enumerate(zip(lows, [*lows[1:], None], strict=True))]


class _Sums:
    def __init__(self) -> None:
        self.keys, self.counts = np.zeros((2, 0), np.int64)
        self._waiting: list[Ints] = []

    def add(self, keys: Ints) -> None:
        self._waiting.append(keys)
        if sum(map(len, self._waiting)) >= _BUFFERED:
            self.merge()

    def merge(self) -> None:
        keys, counts = np.unique(
            np.concatenate([self.keys[:0], *self._waiting]), return_counts=True
        )
        self._waiting = []
        at = np.searchsorted(self.keys, keys)
        known = np.append(self.keys, -1)[at] == keys
        self.counts[at[known]] += counts[known]
        self.keys = np.insert(self.keys, at[~known], keys[~known])
        self.counts = np.insert(self.counts, at[~known], counts[~known])


def sum_task(
    folder: str, key: str, parts: list[str], left_out: dict[str, list[int]], nouns: NounRange
) -> dict[str, Any]:
    """`left_out` has, for some parts, the segments that are not to be counted."""
    lemmas, prepositions = _vocabulary(parts)
    number_of = {lemma: number for number, lemma in enumerate(lemmas)}
    preposition_of = np.zeros(len(lemmas), np.int64)
    preposition_of[[number_of[lemma] for lemma in prepositions]] = np.arange(len(prepositions))
    first, end = _rows(lemmas, nouns)
    shape = max(1, end - first), len(RELATIONS), len(lemmas), len(prepositions)

    sums, frequency = _Sums(), np.zeros(len(lemmas), np.int64)
    for part in parts:
        lexicon = read_table(f"{part}.lexicon.parquet", ["lemma"])["lemma"].to_pylist()
        number = np.fromiter(map(number_of.__getitem__, lexicon), np.int64, len(lexicon))
        rows = _rows(lexicon, nouns)
        segments = sentences = None
        if part in left_out:
            lengths = read_table(f"{part}.segments.parquet", ["sentences"])["sentences"].to_numpy()
            segments = np.isin(np.arange(len(lengths)), left_out[part], invert=True)
            sentences = np.repeat(segments, lengths)
        columns = ["noun", "relation", "predicate", "preposition", "sentence"]
        noun, relation, predicate, preposition = _read(
            f"{part}.occurrences.parquet", columns, rows, sentences
        )
        index = (
            number[noun] - first,
            relation,
            number[predicate],
            preposition_of[number][preposition],
        )
        sums.add(np.ravel_multi_index(index, shape))
        noun, count = _read(
            f"{part}.mentions.parquet", ["noun", "count", "segment"], rows, segments
        )
        frequency[number] += np.bincount(noun, count, len(number)).astype(np.int64)
    sums.merge()

    noun, relation, predicate, preposition = np.unravel_index(sums.keys, shape)
    spelling, named = pa.array(lemmas, pa.string()), np.flatnonzero(frequency)
    counts = {
        "noun": spelling.take(noun + first),
        "relation": pa.array(RELATIONS).take(relation),
        "predicate": spelling.take(predicate),
        "preposition": pa.array(prepositions, pa.string()).take(preposition),
        "count": sums.counts,
    }
    name = paths.attempt_name(f"{key[:12]}-{nouns.number:04}")
    files = {"counts": f"tables/counts-{name}.parquet", "nouns": f"tables/nouns-{name}.parquet"}
    write_table(f"{folder}/{files['counts']}", pa.table(counts), write_statistics=["noun"])
    frequencies = pa.table({"noun": spelling.take(named), "frequency": frequency[named]})
    write_table(f"{folder}/{files['nouns']}", frequencies, use_dictionary=False)
    by_relation = np.bincount(relation, sums.counts, len(RELATIONS)).astype(np.int64)
    return {"files": files, "nouns": int(frequency.sum()), "relations": by_relation.tolist()}


def _vocabulary(parts: list[str]) -> tuple[list[str], list[str]]:
    lemmas, prepositions = {""}, {""}
    for part in parts:
        lexicon = read_table(f"{part}.lexicon.parquet")
        lemmas.update(lexicon["lemma"].to_pylist())
        prepositions.update(lexicon["lemma"].filter(lexicon["preposition"]).to_pylist())
    return sorted(lemmas), sorted(prepositions)


def _rows(lemmas: list[str], nouns: NounRange) -> tuple[int, int]:
    end = len(lemmas) if nouns.high is None else bisect_left(lemmas, nouns.high)
    return bisect_left(lemmas, nouns.low), end


def _read(url: str, columns: list[str], rows: tuple[int, int], kept: Mask | None) -> list[Ints]:
    """The nouns in a range of rows. The last column only serves to look up `kept`."""
    with open_table(url) as file:
        groups = groups_holding(file, [(rows[0], rows[1] - 1)])
        table = file.read_row_groups(
            groups, columns[:-1] if kept is None else columns, use_threads=False
        )
    start, end = np.searchsorted(table["noun"].to_numpy(), rows)
    values = [column.to_numpy()[start:end] for column in table.columns]
    return values if kept is None else [column[kept[values[-1]]] for column in values[:-1]]

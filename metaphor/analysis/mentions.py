"""How often each document mentions each noun: what rates are set against."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Floats, Ints
from metaphor.counting.stored import Corpus, Part

Entries = tuple[Ints, Ints, Ints]  # nouns, documents and counts


class Mentions:
    def __init__(self, corpus: Corpus, documents: int) -> None:
        self._corpus, self._documents = corpus, documents

    @cached_property
    def _counted(self) -> list[tuple[pa.Array, Entries]]:
        def read(part: Part) -> tuple[pa.Array, Entries]:
            return part.lexicon, part.mention_counts()

        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return list(pool.map(read, self._corpus.parts()))

    @cached_property
    def _tagged(self) -> tuple[pa.Array, Entries]:
        """Names, topic adjectives and parts of compounds, which only the tagger sees."""
        table = self._corpus.run.read("topic_mentions")
        nouns = table["noun"].dictionary_encode().combine_chunks()
        document, count = (table[name].to_numpy() for name in ("document", "count"))
        return nouns.dictionary, (nouns.indices.to_numpy(), document, count)

    def of(self, nouns: pa.Array) -> Entries:
        """Each noun is given by its place. A noun and a document may have several entries."""
        found = []
        for spelling, (noun, document, count) in *self._counted, self._tagged:
            place = pc.index_in(spelling, nouns).fill_null(-1).to_numpy()[noun]
            kept = np.flatnonzero(place >= 0)
            found.append((place[kept], document[kept], count[kept]))
        place, document, count = map(np.concatenate, zip(*found, strict=True))
        return place, document, count

    def shares(self, targets: list[str], target_of: Mapping[str, str]) -> Floats:
        """Each target's share of the mentions in the whole corpus."""
        nouns, names = pa.array([*target_of, *targets], pa.string()), pa.array(targets, pa.string())
        target = pc.index_in(pa.array([*target_of.values(), *targets], pa.string()), names)
        sums = np.zeros(len(targets) + 1)
        for spelling, counts in self._totals:
            place = target.take(pc.index_in(spelling, nouns)).fill_null(len(targets)).to_numpy()
            sums += np.bincount(place, counts, len(sums))
        return np.asarray(sums[:-1] / max(1, sums.sum()))

    @cached_property
    def _totals(self) -> list[tuple[pa.Array, Floats]]:
        nouns, (spelling, (noun, _, count)) = self._corpus.run.read("nouns"), self._tagged
        counted = nouns["noun"].combine_chunks(), nouns["frequency"].to_numpy()
        return [counted, (spelling, np.bincount(noun, count))]

    @cached_property
    def of_all_nouns(self) -> Floats:
        """For each document."""
        by_part = (np.bincount(*entries[1:], self._documents) for _, entries in self._counted)
        return np.asarray(sum(by_part))

    @cached_property
    def of_vocabulary(self) -> Floats:
        """For each document, of the nouns that are common enough to be grouped."""
        nouns = self._corpus.run.read("vocabulary", ["noun"])["noun"].combine_chunks()
        total = np.zeros(self._documents)
        for spelling, (noun, document, count) in self._counted:
            known = pc.is_in(spelling, nouns).to_numpy(zero_copy_only=False)[noun]
            total += np.bincount(document, count * known, self._documents)
        return total


def summed(lists: list[Entries], documents: int) -> Entries:
    """One entry for each noun and document, in their order. The noun -1 is left out."""
    noun, document, count = map(np.concatenate, zip(*lists, strict=True))
    # To sort all three as one number is several times faster than to sort by a key.
    low, middle = int(count.max(initial=0)).bit_length(), documents.bit_length()
    packed = np.sort(((noun.astype(np.int64) << middle | document) << low | count)[noun >= 0])
    keys = packed >> low
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    keys, sums = keys[starts], np.add.reduceat(packed & (1 << low) - 1, starts)
    return keys >> middle, keys & (1 << middle) - 1, sums

"""The word vectors that ship in the package: lemmas of several languages, in one space.

training/word_vectors.py makes them. A word that they lack borrows the vector of a part of it.
"""

import io
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files

import numpy as np

from metaphor.arrays import Floats, unit
from metaphor.text import loosely

_SHORTEST_PART = 3  # letters, of a closed compound
_SHORTEST_STEM = 5  # Words that share fewer letters than this do so by chance.
_LONGEST_WORD = 60


@cache
def _archive() -> np.lib.npyio.NpzFile:
    return np.load(io.BytesIO((files("metaphor.vectors") / "pretrained.npz").read_bytes()))


def languages() -> list[str]:
    return [name.removesuffix("_words") for name in _archive() if name.endswith("_words")]


class Vocabulary:
    """The words of one language, commonest first. The row -1 is all zeros."""

    def __init__(self, lang: str) -> None:
        self.lang = lang if lang in languages() else "en"
        written = _archive()[f"{self.lang}_words"].tobytes().decode()
        self.written: list[str] = written.split("\n")
        self.words = loosely(written).split("\n")
        self.row_of = {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _table(self) -> np.ndarray:
        return np.pad(_archive()[f"{self.lang}_vectors"], ((0, 1), (0, 0)))

    @cached_property
    def _alphabetical(self) -> list[str]:
        return sorted(self.words)

    def vectors(self, rows: Sequence[int]) -> Floats:
        return unit(self._table[np.asarray(rows, np.int64)].astype(np.float32))

    def nearest_row(self, word: str) -> int:
        """Of the word itself, or else of its longest part, its ending or its beginning."""
        if word in self.row_of or len(word) > _LONGEST_WORD:
            return self.row_of.get(word, -1)
        if len(parts := re.split(r"[ -]", word)) > 1:
            return self.nearest_row(max(reversed(parts), key=len))
        endings = (word[at:] for at in range(1, len(word) - _SHORTEST_STEM + 1))
        ending = next(filter(self.row_of.__contains__, endings), "")
        at = bisect_left(self._alphabetical, word)
        shared, beside = max(
            (_shared_letters(word, other), other)
            for other in self._alphabetical[max(at - 1, 0) : at + 1]
        )
        alike = shared >= min(len(word), _SHORTEST_STEM) and 2 * shared > len(word)
        return self.row_of.get(beside if alike and shared > len(ending) + 2 else ending, -1)

    def split(self, word: str, joints: Sequence[str]) -> tuple[str, str] | None:
        """A closed compound's first part, which is a noun, and its head.

        The commonest parts win. A word that is commoner than a part is a word in its own right.
        """
        rank, splits = self.row_of, []
        for at in range(_SHORTEST_PART, min(len(word), _LONGEST_WORD) - _SHORTEST_PART + 1):
            if (head := word[at:]) in rank:
                stems = {word[:at].removesuffix(joint) for joint in ("", *joints)}
                splits += [
                    ((rank[first] + 1) * (rank[head] + 1) / len(head) ** 2, first, head)
                    for first in filter(self._can_lead, stems)
                    if max(rank[first], rank[head]) < rank.get(word, len(rank))
                ]
        return min(splits)[1:] if splits else None

    def _can_lead(self, word: str) -> bool:
        if len(word) < _SHORTEST_PART or word not in self.row_of:
            return False
        return self.lang != "de" or self.written[self.row_of[word]].istitle()


vocabulary = cache(Vocabulary)


def _shared_letters(word: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(word, other, strict=False)) if a != b)
    return next(differing, min(len(word), len(other)))


def word_vectors(lemmas: Sequence[str], lang: str) -> Floats:
    """Unit vectors, or zeros for a word that is like no known one."""
    known = vocabulary(lang)
    return known.vectors([known.nearest_row(loosely(lemma)) for lemma in lemmas])

"""Lemmas by number, and their standard spellings. Each distinct word is looked at once."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from metaphor.arrays import Ints, Mask
from metaphor.corpus.orthography import Kind
from metaphor.corpus.parsed.schemes import Tag
from metaphor.corpus.spelling import Speller, Spelling
from metaphor.text import normalise

_KINDS: tuple[Kind, ...] = ("other", "noun", "name", "verb")
speller_for = lru_cache(4)(Speller)


class Lemmas:
    """Lemmas by number. Number 0 is the empty string: no lemma, or no preposition."""

    def __init__(self) -> None:
        self.numbers = {"": 0}

    def add(self, lemmas: Iterable[str]) -> Ints:
        numbers = self.numbers
        return np.fromiter((numbers.setdefault(lemma, len(numbers)) for lemma in lemmas), np.int32)

    def add_column(self, column: pa.ChunkedArray) -> Ints:
        encoded = pc.ascii_lower(column).combine_chunks().dictionary_encode()
        words = encoded.dictionary.to_pylist()
        lemmas = [word if word.isalpha() and word.isascii() else normalise(word) for word in words]
        return self.add(lemmas)[encoded.indices.to_numpy()]

    def among(self, numbers: Ints, lemmas: Iterable[str]) -> Mask:
        return np.isin(numbers, [self.numbers[lemma] for lemma in lemmas if lemma in self.numbers])


def standard_lemmas(
    lemmas: Lemmas,
    lemma: Ints,
    forms: pa.ChunkedArray,
    tags: NDArray[np.uint16],
    spelling: Spelling,
    lang: str,
) -> Ints:
    """For each word. This comes before the relation rules, to which seyn must be a copula."""
    speller = speller_for(spelling, lang)
    if not speller.rules and not speller.table:
        return lemma
    rows = np.arange(len(lemma))
    if speller.rules and not speller.table:
        doubtful = np.fromiter(map(speller.rules.may_be_old, lemmas.numbers), bool)
        rows = rows[doubtful[lemma]]
    # Which scheme a word is read in depends on its sentence, so any of them counts.
    tag = np.bitwise_or.reduce(tags[:, rows])
    classes = Tag.NOUN, Tag.NAME, Tag.VERB | Tag.AUXILIARY
    kind = np.select([tag & int(one) != 0 for one in classes], [1, 2, 3])
    form = lemmas.add_column(forms.take(rows))
    words = list(lemmas.numbers)
    keys, inverse = np.unique(
        (lemma[rows].astype(np.int64) * len(words) + form) * len(_KINDS) + kind, return_inverse=True
    )
    columns = np.unravel_index(keys, (len(words), len(words), len(_KINDS)))
    distinct = zip(*(column.tolist() for column in columns), strict=True)
    found = lemmas.add(speller.standard(words[a], words[b], _KINDS[k]) for a, b, k in distinct)
    standard = lemma.copy()
    standard[rows] = found[inverse]
    return standard

"""Spelling variants fall together: each distinct word is looked at once, and no token."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from metaphor.arrays import Ints
from metaphor.corpus.orthography import Kind
from metaphor.corpus.schemes import Tag
from metaphor.corpus.spelling import Speller, Spelling

if TYPE_CHECKING:
    from metaphor.counting.analysed import Analysed, Lemmas
    from metaphor.counting.rules import Occurrences

_KINDS: tuple[Kind, ...] = ("other", "noun", "name", "verb")
_speller = lru_cache(4)(Speller)


def standard_lemmas(
    lemmas: Lemmas,
    lemma: Ints,
    forms: pa.ChunkedArray,
    tags: NDArray[np.uint16],
    spelling: Spelling,
    lang: str,
) -> Ints:
    """For each word. This comes before the relation rules, to which seyn must be a copula."""
    speller = _speller(spelling, lang)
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


def respell(analysed: Analysed, found: Occurrences, spelling: Spelling, lang: str) -> Occurrences:
    """Stems, and the table's rows for terms and particle verbs. Prepositions stay as they are."""
    speller = _speller(spelling, lang)
    if not speller.stem and not speller.table:
        return found
    words = list(analysed.lemmas.numbers)
    nouns = np.flatnonzero(analysed.tag & int(Tag.NOUN) != 0)
    used = np.union1d(analysed.lemma[nouns], found.predicate)
    counted = np.zeros(len(words), np.int32)
    counted[used] = analysed.lemmas.add(speller.counted(words[number]) for number in used.tolist())
    analysed.lemma[nouns] = counted[analysed.lemma[nouns]]
    return found._replace(predicate=counted[found.predicate])

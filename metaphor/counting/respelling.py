"""The spelling under which nouns and predicates are counted, once their relations are found."""

import numpy as np

from metaphor.corpus.parsed.schemes import Tag
from metaphor.corpus.spelling import Spelling
from metaphor.counting.analysed import Analysed
from metaphor.counting.lemmas import speller_for
from metaphor.counting.rules import Occurrences


def respell(analysed: Analysed, found: Occurrences, spelling: Spelling, lang: str) -> Occurrences:
    """Stems, and the table's rows for terms and particle verbs. Prepositions stay as they are."""
    speller = speller_for(spelling, lang)
    if not speller.stem and not speller.table:
        return found
    words = list(analysed.lemmas.numbers)
    nouns = np.flatnonzero(analysed.tag & int(Tag.NOUN) != 0)
    used = np.union1d(analysed.lemma[nouns], found.predicate)
    counted = np.zeros(len(words), np.int32)
    counted[used] = analysed.lemmas.add(speller.counted(words[number]) for number in used.tolist())
    analysed.lemma[nouns] = counted[analysed.lemma[nouns]]
    return found._replace(predicate=counted[found.predicate])

"""Fixed terms, such as "power plant", whose words are never expressions."""

import numpy as np

from metaphor.arrays import Mask
from metaphor.tagging.domains import lexicon
from metaphor.tagging.sentences import Sentences
from metaphor.text import loosely


def in_fixed_terms(sentences: Sentences) -> Mask:
    """For each token. A word may be a plural that the parser left as it was."""
    terms = [term.split() for term in lexicon(sentences.lang, "terms")]
    number = {word: n for n, word in enumerate({word for term in terms for word in term}, 1)}
    number = {f"{word}s": n for word, n in number.items()} | number
    word = np.array([number.get(loosely(lemma), 0) for lemma in sentences.lemmas])[sentences.lemma]
    found, possible = np.zeros(len(word), bool), np.flatnonzero(word)
    for term in terms:
        starts = possible[possible + len(term) <= len(word)]
        for step, part in enumerate(term):
            starts = starts[word[starts + step] == number[part]]
        starts = starts[sentences.sentence[starts] == sentences.sentence[starts + len(term) - 1]]
        found[starts[:, None] + np.arange(len(term))] = True
    return found

"""The noun that a token stands for as a target: itself, its whole name, or an adjective's topic."""

from dataclasses import dataclass

import numpy as np

from metaphor.arrays import Ints, Mask
from metaphor.counting.analysed import Analysed
from metaphor.counting.lemmas import Lemmas
from metaphor.counting.terms import join_terms
from metaphor.tagging.sentences import Sentences, WordClass
from metaphor.tagging.targets import can_be_target
from metaphor.tagging.words import Words

_LONGEST_CLIMB = 20  # Some formats allow circles of heads, so a climb must end by itself.


def _climbed(tokens: Ints, head: Ints, passed: Mask) -> Ints:
    """From each token up to the first that is not to be passed."""
    for _ in range(_LONGEST_CLIMB):
        tokens = np.where(passed[tokens] & (head[tokens] >= 0), head[tokens], tokens)
    return tokens


@dataclass
class Topics:
    """A value for each token."""

    lemmas: Lemmas
    noun: Ints  # 0 for a token that stands for none
    start: Ints
    end: Ints
    is_name: Mask
    in_term: Mask

    @classmethod
    def of(cls, sentences: Sentences, words: Words) -> "Topics":
        lemmas, possible = Lemmas(), can_be_target(sentences, words)
        noun = np.where(possible, lemmas.add(sentences.lemmas)[sentences.lemma], 0)
        adjectives = np.flatnonzero(possible & (sentences.word_class == WordClass.ADJECTIVE))
        topics = lemmas.add(entry.topic for entry in words.entries)
        noun[adjectives] = topics[words.of_token[adjectives]]
        is_name = possible & (sentences.word_class == WordClass.NAME)
        found = cls(
            lemmas,
            noun,
            sentences.start.copy(),
            sentences.end.copy(),
            is_name,
            np.zeros_like(is_name),
        )
        found._join_names(sentences)
        return found

    def _join_names(self, sentences: Sentences) -> None:
        """A name takes in the names beside it that hang on it: United States."""
        inner = np.flatnonzero((sentences.word_class == WordClass.NAME) & ~self.is_name)
        first, last = np.arange(len(self.noun)), np.arange(len(self.noun))
        top = _climbed(inner, sentences.head, ~self.is_name)
        np.minimum.at(first, top, inner)
        np.maximum.at(last, top, inner)
        heads, spelling = np.unique(top), np.array(sentences.lemmas, object)[sentences.lemma]
        spans = zip(first[heads].tolist(), (last[heads] + 1).tolist(), strict=True)
        self.noun[heads] = self.lemmas.add(" ".join(spelling[a:b]) for a, b in spans)
        self.start[heads], self.end[heads] = self.start[first[heads]], self.end[last[heads]]

    def join_terms(self, analysed: Analysed, terms: tuple[str, ...], head: Ints) -> None:
        """Any word of a user's term stands for the term."""
        tag, lemma = analysed.tag.copy(), analysed.lemma.copy()
        join_terms(analysed, terms)
        swallowed = (tag != 0) & (analysed.tag == 0)
        tokens = np.flatnonzero(swallowed | (analysed.lemma != lemma))
        top = _climbed(tokens, head, swallowed)
        spelling = list(analysed.lemmas.numbers)
        self.noun[tokens] = self.lemmas.add(spelling[number] for number in analysed.lemma[top])
        self.start[tokens], self.end[tokens] = analysed.batch.start[top], analysed.batch.end[top]
        self.in_term[tokens] = True

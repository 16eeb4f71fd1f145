"""Constructions that state a likeness outright, "X is a Y" and "X is like a Y"; and negation."""

from collections.abc import Sequence

import numpy as np

from metaphor.arrays import Ints, Mask
from metaphor.corpus.languages import Language
from metaphor.corpus.parsed.schemes import Role, Tag
from metaphor.counting.analysed import Analysed

_CLIMB = 2  # steps from an adjective or a participle up to the word that has the subject


class Likenesses:
    """Arrays by token have one more place at the end, which stands for no token (-1)."""

    def __init__(self, tokens: Analysed, language: Language) -> None:
        self.tokens, self.language = tokens, language
        self.head = self._by_token(tokens.batch.dependent, tokens.batch.head)
        self.subject = self._by_token(*tokens.arcs(Role.SUBJECT | Role.PASSIVE_SUBJECT))
        self.tag = np.append(tokens.tag, np.uint16(0))
        like = self._spelled(language.like)
        self.like = like[~self._is(like, Tag.VERB)]

    def identities(self) -> tuple[Ints, Ints]:
        """X and Y. In UD, Y heads the clause; elsewhere the copula does."""
        head, subject = self.tokens.arcs(Role.SUBJECT)
        nominal = self._is(head, Tag.NOUN)
        copula, named = self.tokens.arcs(Role.PREDICATIVE)
        linked = self.tokens.spelled(copula, self.language.copulas)
        x = np.append(subject[nominal], self._subject_above(copula[linked]))
        y = np.append(head[nominal], named[linked])
        marked = np.append(self.tokens.arcs(Role.MARKER)[0], self.head[self.like])
        plain = ~np.isin(y, marked)  # not "is in the house", nor "is like a house"
        return self._nouns(x[plain], y[plain])

    def similes(self) -> tuple[Ints, Ints]:
        """X and Y. The word "like" hangs on Y, or Y on it."""
        like = self.like
        below = self._by_token(*self.tokens.arcs(Role.COMPLEMENT))[like]
        y = np.where(below >= 0, below, self.head[like])
        governor = np.where(below >= 0, self.head[like], self.head[y])
        x = np.where(self._is(governor, Tag.NOUN), governor, self._subject_above(governor))
        x = np.where(self.subject[y] >= 0, self.subject[y], x)
        return self._nouns(x[y > like], y[y > like])

    def negated(self) -> Mask:
        """For each token: a negation hangs on it, or on the auxiliaries above it."""
        negations = self._spelled(self.language.negations)
        following = np.minimum(negations + 1, len(self.tokens.lemma) - 1)
        negations = negations[~self.tokens.spelled(following, self.language.only)]
        negated = np.zeros(len(self.tag), bool)
        negated[self.head[negations]] = True
        negated[-1] = False
        head, dependent = self.tokens.arcs(Role.CHAIN | Role.PREDICATIVE)
        for _ in range(_CLIMB):
            negated[dependent[negated[head] & self._is(head, Tag.AUXILIARY)]] = True
        return negated[:-1]

    def _by_token(self, tokens: Ints, values: Ints) -> Ints:
        found = np.full(len(self.tokens.lemma) + 1, -1, np.int32)
        found[tokens] = values
        return found

    def _is(self, tokens: Ints, tag: Tag) -> Mask:
        return np.asarray(self.tag[tokens] & int(tag) != 0)

    def _spelled(self, lemmas: Sequence[str]) -> Ints:
        numbers = self.tokens.lemmas.numbers
        wanted = np.zeros(len(numbers), bool)
        wanted[[numbers[lemma] for lemma in lemmas if lemma in numbers]] = True
        return np.flatnonzero(wanted.take(self.tokens.lemma))

    def _subject_above(self, tokens: Ints) -> Ints:
        for _ in range(_CLIMB):
            climbing = (self.subject[tokens] < 0) & self._is(self.head[tokens], Tag.AUXILIARY)
            tokens = np.where(climbing, self.head[tokens], tokens)
        return self.subject[tokens]

    def _nouns(self, x: Ints, y: Ints) -> tuple[Ints, Ints]:
        kept = self._is(x, Tag.NOUN) & self._is(y, Tag.NOUN) & (x != y)
        return x[kept], y[kept]

"""The relation rules, applied to whole columns. They see roles and word classes, never labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metaphor.arrays import Ints, Mask, spans
from metaphor.corpus.languages import Language
from metaphor.corpus.parsed.schemes import Role, Tag
from metaphor.counting.analysed import Analysed
from metaphor.counting.similes import Likenesses
from metaphor.relations import RELATIONS

SUBJ, DOBJ, IOBJ, AMOD, GENITIVE, COMPOUND, NMOD, COPULA, SIMILE = range(len(RELATIONS))
_LONGEST_CHAIN = 6  # "would have been being built" has four auxiliaries


class Occurrences(NamedTuple):
    noun_token: Ints
    predicate_token: Ints
    relation: Ints
    predicate: Ints  # a lemma's number, with the verb's particle
    preposition: Ints
    negated: Mask  # for each token, not each occurrence


class _Links(NamedTuple):
    """Words that depend on a governor, directly or through a preposition (else -1)."""

    governor: Ints
    word: Ints
    preposition: Ints

    def where(self, mask: Mask) -> "_Links":
        rows = np.flatnonzero(mask)
        return _Links(self.governor[rows], self.word[rows], self.preposition[rows])


def _joined(*links: _Links) -> _Links:
    return _Links._make(map(np.concatenate, zip(*links, strict=True)))


def find_occurrences(analysed: Analysed, language: Language) -> Occurrences:
    return _Rules(analysed, language).occurrences()


def with_particles(tokens: Analysed, language: Language, verbs: Ints) -> Ints:
    """The lemma of each of some tokens, rejoined with its particle."""
    lemma = tokens.lemma[verbs]
    if not language.particle:
        return lemma
    particle = _first_child(tokens, Role.PARTICLE)[verbs]
    rows = np.flatnonzero(particle >= 0)
    spelling = list(tokens.lemmas.numbers)
    keys = lemma[rows].astype(np.int64) * len(spelling) + tokens.lemma[particle[rows]]
    distinct, inverse = np.unique(keys, return_inverse=True)
    pattern = "{1}{0}" if language.particle == "prefix" else "{0} {1}"
    pairs = (divmod(key, len(spelling)) for key in distinct.tolist())
    joined = (pattern.format(spelling[verb], spelling[word]).strip() for verb, word in pairs)
    lemma[rows] = tokens.lemmas.add(joined)[inverse]
    return lemma


def _first_child(tokens: Analysed, role: Role) -> Ints:
    child, (head, dependent) = np.full(len(tokens.lemma), -1, np.int32), tokens.arcs(role)
    child[head[::-1]] = dependent[::-1]
    return child


class _Rules:
    def __init__(self, analysed: Analysed, language: Language) -> None:
        self.tokens, self.language = analysed, language
        self.marker = _first_child(analysed, Role.MARKER)
        self.conjuncts_start, self.later_conjunct = self._coordinations()
        self.verb_below, self.passive = self._verb_groups()
        self.complements = self._direct(Role.COMPLEMENT, Tag.ADPOSITION)
        self.prepositional = self._through(Role.PREPOSITION)
        self.marked_objects = self._through(Role.OBJECT)
        self.found: list[tuple[Ints, ...]] = []

    def occurrences(self) -> Occurrences:
        self._verb_relations()
        self._noun_relations()
        likenesses = Likenesses(self.tokens, self.language)
        for (x, y), kind in (likenesses.identities(), COPULA), (likenesses.similes(), SIMILE):
            self._add(_Links(y, x, np.full_like(x, -1)), kind)
        noun, predicate, relation, preposition = map(np.concatenate, zip(*self.found, strict=True))
        lemma, verbs = self.tokens.lemma[predicate], np.flatnonzero(relation <= IOBJ)
        lemma[verbs] = with_particles(self.tokens, self.language, predicate[verbs])
        preposition = self._lemma_of(preposition)
        return Occurrences(noun, predicate, relation, lemma, preposition, likenesses.negated())

    def _verb_relations(self) -> None:
        subjects = self._of_verbs(self._direct(Role.SUBJECT))
        self._add(subjects, np.where(self.passive[subjects.governor], DOBJ, SUBJ))
        self._add(self._of_verbs(self._direct(Role.PASSIVE_SUBJECT)), DOBJ)
        self._add(self._of_verbs(self._direct(Role.AGENT)), SUBJ)
        self._add(self._of_verbs(self._through(Role.AGENT)), SUBJ)

        objects = self._of_verbs(_joined(self._direct(Role.OBJECT), self.marked_objects))
        bare = (objects.preposition < 0) | self._marked_by(objects, self.language.accusative)
        self._add(objects.where(bare), DOBJ)
        indirect = self._of_verbs(_joined(self._direct(Role.INDIRECT), self.prepositional))
        links = _joined(objects.where(~bare), indirect)
        # A participle with no auxiliary has an agent too: "damage done by war".
        helped = _first_child(self.tokens, Role.AUXILIARY) >= 0
        helped[self.verb_below[self.verb_below != np.arange(len(helped))]] = True
        verb = links.governor
        passive = self.passive[verb] | self.tokens.tagged(verb, Tag.PARTICIPLE) & ~helped[verb]
        self._add(
            links, np.where(passive & self._marked_by(links, self.language.agent), SUBJ, IOBJ)
        )

    def _noun_relations(self) -> None:
        tokens, modifiers = self.tokens, self._direct(Role.MODIFIER, Tag.NOUN)
        bare = modifiers.preposition < 0
        self._add(modifiers.where(bare & tokens.tagged(modifiers.word, Tag.GENITIVE)), GENITIVE)
        links = _joined(self.prepositional, self.marked_objects, modifiers.where(~bare))
        links = links.where(tokens.tagged(links.governor, Tag.NOUN))
        self._add(links, np.where(self._marked_by(links, self.language.genitive), GENITIVE, NMOD))
        self._add(self._direct(Role.POSSESSOR, Tag.NOUN), GENITIVE)

        # Some schemes label a possessor like a compound; only its 's tells them apart.
        compounds, possessor = (
            self._direct(Role.COMPOUND, Tag.NOUN),
            np.zeros(len(tokens.tag), bool),
        )
        clitics = np.flatnonzero(tokens.tag & int(Tag.POSSESSIVE) != 0)
        arcs = np.searchsorted(tokens.batch.dependent, clitics)
        arcs = arcs[np.append(tokens.batch.dependent, -1)[arcs] == clitics]
        possessor[tokens.batch.head[arcs]] = True
        self._add(compounds, np.where(possessor[compounds.word], GENITIVE, COMPOUND))

        for role, tag in (Role.ADJECTIVE, Tag.ADJECTIVE), (Role.PARTICIPLE, Tag.VERB):
            adjectives = self._direct(role, Tag.NOUN)
            noun, adjective, none = adjectives.where(tokens.tagged(adjectives.word, tag))
            self._add(_Links(adjective, noun, none), AMOD)

    def _add(self, links: _Links, relation: int | Ints) -> None:
        rows = np.flatnonzero(self.tokens.tagged(links.word, Tag.NOUN))
        relations = np.broadcast_to(relation, links.word.shape)[rows].astype(np.int32)
        preposition = np.where(
            (relations == IOBJ) | (relations == NMOD), links.preposition[rows], -1
        )
        self.found.append((links.word[rows], links.governor[rows], relations, preposition))

    def _direct(self, role: Role, under: Tag | None = None) -> _Links:
        """Arcs of a role, each repeated for the words that are coordinated with its dependent."""
        head, first = self.tokens.arcs(role)
        if under:
            fitting = np.flatnonzero(self.tokens.tagged(head, under))
            head, first = head[fitting], first[fitting]
        partners, rows = spans(self.conjuncts_start, first)
        later = self.later_conjunct[partners]
        shared = np.where(self.marker[later] >= 0, self.marker[later], self.marker[first[rows]])
        return _Links(
            np.concatenate([head, head[rows]]),
            np.concatenate([first, later]),
            np.concatenate([self.marker[first], shared]),
        )

    def _through(self, role: Role) -> _Links:
        """Arcs of a role that lead to a preposition, followed on to its complements."""
        head, preposition, _ = self._direct(role)
        governor, spoken = self._nobody(), self._nobody()
        governor[preposition], spoken[preposition] = head, preposition
        # In "out of", the second preposition hangs on the first.
        stacked = (governor[head] >= 0) & self.tokens.tagged(head, Tag.ADPOSITION)
        outer, inner = head[stacked], preposition[stacked]
        for _ in range(_LONGEST_CHAIN):
            governor[inner], spoken[inner] = governor[outer], spoken[outer]
        above, word, _ = self.complements
        links = _Links(governor[above], word, spoken[above])
        return links.where(links.governor >= 0)

    def _of_verbs(self, links: _Links) -> _Links:
        links = links._replace(governor=self.verb_below[links.governor])
        return links.where(self.tokens.tagged(links.governor, Tag.VERB))

    def _marked_by(self, links: _Links, prepositions: Sequence[str]) -> Mask:
        return self.tokens.lemmas.among(self._lemma_of(links.preposition), prepositions)

    def _lemma_of(self, tokens: Ints) -> Ints:
        return np.where(tokens >= 0, self.tokens.lemma[tokens], 0)

    def _nobody(self) -> Ints:
        return np.full(len(self.tokens.lemma), -1, np.int32)

    def _coordinations(self) -> tuple[Ints, Ints]:
        """Later members of coordinations, by first member; and where each token's start."""
        earlier = self._nobody()
        head, dependent = self.tokens.arcs(Role.CONJUNCT | Role.CONJUNCTION)
        earlier[dependent] = head
        first, later = self.tokens.arcs(Role.CONJUNCT)
        climbing = np.flatnonzero(earlier[first] >= 0)
        while len(climbing):
            first[climbing] = earlier[first[climbing]]
            climbing = climbing[earlier[first[climbing]] >= 0]
        starts = np.cumsum(np.bincount(first + 1, minlength=len(earlier) + 1), dtype=np.int32)
        return starts, later[np.argsort(first, kind="stable")]

    def _verb_groups(self) -> tuple[Ints, Mask]:
        """For each token, the last verb of the chain that it heads; and which verbs are passive."""
        tokens, auxiliaries = self.tokens, self.language.passive
        passive = tokens.tag & int(Tag.PASSIVE) != 0
        passive[tokens.arcs(Role.PASSIVE_MARKER | Role.PASSIVE_SUBJECT)[0]] = True
        verb, helper = tokens.arcs(Role.AUXILIARY)
        passive[verb[tokens.spelled(helper, auxiliaries) & tokens.tagged(verb, Tag.PARTICIPLE)]] = (
            True
        )

        helper, verb = tokens.arcs(Role.CHAIN)
        helping = tokens.tagged(helper, Tag.AUXILIARY) | tokens.spelled(
            helper, self.language.main_verbs
        )
        linked = helping & tokens.tagged(verb, Tag.VERB | Tag.AUXILIARY)
        helper, verb = helper[linked], verb[linked]
        passive[verb[tokens.spelled(helper, auxiliaries) & tokens.tagged(verb, Tag.PARTICIPLE)]] = (
            True
        )
        below = np.arange(len(passive), dtype=np.int32)
        below[helper[::-1]] = verb[::-1]
        for _ in range(_LONGEST_CHAIN):
            below[helper] = below[below[helper]]
        return below, passive

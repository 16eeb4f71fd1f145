"""Predicate transfer: how strongly a target takes the predicates that belong to a source.

docs/method.md explains each part, and docs/accuracy.md what it contributes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Floats, Ints, largest, sigmoid, spans, unit
from metaphor.mappings.lexicon import Lexicon, Meanings
from metaphor.mappings.profiles import Profiles
from metaphor.relations import RELATIONS

_PREDICATES = 150  # features of a source
_KIN = 15  # nouns
_STAND_INS = 5  # nouns


@dataclass(frozen=True)
class Weights:
    """The same for every corpus and language."""

    model_share: float = 0.65  # of a likeness; the rest comes from the corpus's own vectors

    # Which predicates belong to a source.
    crowding: float = 1.0  # how far a vague word's likeness is discounted
    unattested: float = 0.05  # the weight of a feature that the source never takes
    kin: float = 0.75  # how much the nouns most like the source attest for it
    physical: float = 0.5  # the preference for concrete predicates
    iobj: float = 0.4  # prepositional objects are often mere circumstances
    slots: float = 0.3  # the discount for one predicate in many slots

    # Which nouns are its targets.
    nearest: float = 0.42  # the likeness to the source at which a score halves
    abstract: float = 2.0  # the preference for abstract nouns
    breadth: float = 0.3  # the discount for nouns that take every predicate
    emptiness: float = 2.5  # the discount for nouns like "kind" and "lot"
    measuring: float = 1.0  # the discount for amounts and times
    agreement: float = 0.6  # the share of a noun's score that its neighbours decide
    figurative: float = 1.0  # the preference for physical predicates said of topics


class Source(NamedTuple):
    """A source domain: the features that belong to it, and how like it each noun is."""

    features: Ints
    weights: Floats
    likeness: Floats


class Transfer:
    def __init__(
        self, profiles: Profiles, lexicon: Lexicon, weights: Weights | None = None
    ) -> None:
        self.profiles, self.lexicon, self.weights = profiles, lexicon, weights or Weights()
        self.noun_word = pc.index_in(profiles.spelling, lexicon.words).to_numpy()
        self.feature_word = pc.index_in(profiles.features["predicate"], lexicon.words).to_numpy()
        self.relation = pc.index_in(profiles.features["relation"], pa.array(RELATIONS)).to_numpy()
        self.nouns = lexicon.meanings.take(self.noun_word)

    def source(self, words: Sequence[str]) -> Source:
        """Several words pool into one domain."""
        rows = [self.profiles.row_of[word] for word in words if word in self.profiles.row_of]
        meaning = self.lexicon.look_up(words).pooled()
        if not meaning.corpus.any():
            # The nouns that the model finds most like it stand in for it in the corpus.
            likeness = meaning.likeness(self.nouns)[0]
            kin = largest(likeness, _STAND_INS)
            meaning = meaning._replace(
                corpus=unit(likeness[None, kin] ** 4 @ self.nouns.corpus[kin])
            )
        return self.sources(meaning, [rows])[0]

    def noun_sources(self, nouns: Ints) -> list[Source]:
        return self.sources(self.nouns.take(nouns), [[noun] for noun in nouns.tolist()])

    def sources(self, meanings: Meanings, own_nouns: list[list[int]]) -> list[Source]:
        w, crowding = self.weights, self.lexicon.crowding
        likeness = meanings.likeness(self.lexicon.meanings, w.model_share)
        closeness = np.maximum(0, likeness - w.crowding * (crowding - crowding.mean()))
        closeness *= np.sqrt(closeness) * meanings.known[:, None]
        found = []
        for row, own in enumerate(own_nouns):
            like = likeness[row, self.noun_word]
            belonging = np.sqrt(self._attested(own, like))
            belonging += w.unattested
            belonging *= closeness[row].take(self.feature_word) * self._feature_prior
            features = np.sort(largest(belonging, _PREDICATES))
            weights = belonging[features]
            lemma = np.unique(self.feature_word[features], return_inverse=True)[1]
            weights *= (weights / np.bincount(lemma, weights)[lemma]) ** w.slots
            # Only half normalised: a source with no clear predicates should score low.
            weights /= max(float(np.linalg.norm(weights)), 1e-9) ** 0.5
            found.append(Source(features, weights, like))
        return found

    def _attested(self, own: list[int], likeness: Floats) -> Floats:
        """How typical each feature is of the source's nouns, and of the nouns most like them."""
        others = likeness.copy()
        others[own] = 0
        kin = largest(others, _KIN)
        shares = others[kin] - others[kin].min(initial=1)
        shares *= (self.weights.kin + (not own)) / max(float(shares.sum()), 1e-9)
        shares = np.append(np.full(len(own), 1 / max(1, len(own))), shares)
        entries, owner = self.profiles.entries_of(np.append(own, kin))
        strength, strongest = self.profiles.pooled[entries], np.full(len(shares), 1e-9, np.float32)
        np.maximum.at(strongest, owner, strength)
        attested = np.zeros(len(self.feature_word), np.float32)
        typical = strength * (shares / strongest).astype(np.float32)[owner]
        np.add.at(attested, self.profiles.feature[entries], typical)
        return attested

    @cached_property
    def _feature_prior(self) -> Floats:
        concrete = np.clip(self.lexicon.meanings.traits.concreteness[self.feature_word], -1, 1)
        prior = np.exp(self.weights.physical * concrete)
        prior[self.relation == RELATIONS.index("iobj")] *= self.weights.iobj
        return np.asarray(prior)

    def evidence(self, source: Source) -> tuple[Ints, Floats]:
        """The entries that have one of the source's features, and what each adds to its noun."""
        entries, owner = spans(self.profiles.feature_start, source.features)
        return entries, source.weights[owner] * self.profiles.association[entries]

    def scores(self, source: Source) -> Floats:
        """The score of every noun as a target of the source."""
        w, (entries, added) = self.weights, self.evidence(source)
        own = np.bincount(self.profiles.noun[entries], added, len(self.noun_word)).astype(
            np.float32
        )
        own *= self._target_prior * sigmoid((w.nearest - source.likeness) / 0.08)
        starts, neighbour, weight = self.profiles.edges
        around = np.add.reduceat(weight * own.take(neighbour), starts)
        return np.asarray(np.where(own > 0, own ** (1 - w.agreement) * around**w.agreement, 0))

    @cached_property
    def _target_prior(self) -> Floats:
        w, profiles, size = self.weights, self.profiles, len(self.noun_word)
        length = np.sqrt(1 + np.bincount(profiles.noun, profiles.association**2, size))
        usual = np.median(length[profiles.clustered])  # It grows with the corpus; scores must not.
        # An empty noun mostly heads a genitive.
        uses = np.add.reduceat(profiles.count, profiles.feature_start[:-1])
        genitive = uses * (self.relation == RELATIONS.index("genitive"))
        heading = np.bincount(self.feature_word, genitive, len(self.lexicon.words))[self.noun_word]
        full = 1 - np.minimum(0.9, heading / np.maximum(1, profiles.frequency))
        abstract = sigmoid(w.abstract * (0.4 - self.nouns.traits.concreteness))
        abstract *= 1 - w.measuring * self.nouns.traits.measuring
        prior = (length / usual) ** -w.breadth * full**w.emptiness * abstract * 100 / usual
        return np.asarray(prior, np.float32)

"""Is this pair of a predicate and a noun metaphorical, and from which source domain?

It is when the predicate belongs to the physical world, and the noun is abstract and foreign to the
predicate's field. Neither word has to occur in the corpus.
"""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from metaphor.arrays import Floats, Ints, Mask, sigmoid
from metaphor.mappings.domains import Sources, Targets
from metaphor.mappings.judgement import Judgement
from metaphor.mappings.lexicon import ALIKE, Meanings
from metaphor.mappings.transfer import Transfer
from metaphor.mappings.usage import Usage
from metaphor.relations import RELATIONS

THRESHOLD = 0.5  # even odds in a list of pairs that is half metaphorical
TAGGED = 0.9  # Running text is mostly literal, so it asks for more.

# Log odds, for each unit of a term, that a use in running text is a clear metaphor.
VIVID = {
    "concrete": 6.0,
    "plain": -7.4,
    "physical": 0.5,
    "worn": -0.7,
    "slot": 0.4,
    "thing": -0.9,
    "topic": 1.0,
    "person": -4.5,
    "measure": -1.3,
    "crowd": 8.6,
    "at_home": -1.0,
    "clear": 1.1,
    "company": 4.8,
    "rare": -0.27,
    "term": -1.0,
}
VIVID_LIKENESS = -1.0
BY_RELATION = {
    "subj": -5.2,
    "dobj": -4.8,
    "iobj": -6.6,
    "amod": -5.6,
    "genitive": -5.0,
    "compound": -5.6,
    "nmod": -5.5,
    "copula": -5.3,
    "simile": -5.8,
}
_PALE = 1.0  # the log odds that a pair can reach without being vivid
_COMMON = 1e-4  # of all distinct pairs: a predicate that is in more starts to wear smooth
_SMALL_CORPUS = 100_000  # distinct pairs; in fewer, a high share proves little
_FORCES = ("water", "weather")  # People in the mass are spoken of as these.
_COMPOUND = RELATIONS.index("compound")
_NOMINAL = [RELATIONS.index(name) for name in ("genitive", "compound", "copula", "simile")]


class Pairs(NamedTuple):
    """Rows of a list of distinct words, which spares a corpus's million pairs any text."""

    words: Sequence[str]
    relation: Ints
    predicate: Ints
    noun: Ints


class Scored(NamedTuple):
    score: Floats  # for each pair, from 0 to 1; NaN if a word is unknown
    source: list[str]  # for each word, as a predicate


class Scorer:
    def __init__(
        self, transfer: Transfer, sources: Sources, targets: Targets, judgement: Judgement
    ) -> None:
        self._transfer, self._usage, self._judgement = transfer, Usage(transfer), judgement
        self.sources, self.targets = sources, targets

    def score(self, pairs: Pairs, least: float = 0) -> Scored:
        """A score that is below `least` may come out too high, but stays below it."""
        meanings = self._transfer.lexicon.look_up(pairs.words)
        belonging, by_model = self.sources.fields.of(meanings)
        terms = self.terms(pairs, meanings, belonging, by_model)
        vivid = np.array(list(BY_RELATION.values()), np.float32)[pairs.relation]
        for name, weight in VIVID.items():
            vivid += weight * terms[name]
        odds = np.maximum(_PALE, vivid)
        # Likeness is the dearest term and can only lower a score, so most pairs never need it.
        rows = np.flatnonzero(sigmoid(odds) >= least - 1e-4)
        alike = meanings.pair_likeness(pairs.predicate[rows], pairs.noun[rows])
        vivid = np.maximum(_PALE, vivid[rows] + VIVID_LIKENESS * np.maximum(0, alike - ALIKE))
        odds[rows] = np.minimum(vivid, _foreign({k: v[rows] for k, v in terms.items()}, alike))
        known = meanings.known & self.sources.fields.usable
        score = np.where(known[pairs.predicate] & known[pairs.noun], sigmoid(odds), np.nan)
        scored = Scored(score.astype(float).round(4), self.sources.of(pairs.words, belonging))
        self._apply_judgement(pairs, scored)
        return scored

    def terms(
        self, pairs: Pairs, meanings: Meanings, belonging: Floats, by_model: Floats
    ) -> dict[str, Floats]:
        fields, traits = self.sources.fields, meanings.traits
        predicate, noun, concrete = pairs.predicate, pairs.noun, slice(fields.concrete)
        share = belonging**2 / ((belonging**2).sum(axis=1, keepdims=True) + 0.02)
        home, own = belonging[:, concrete].argmax(axis=1), _among(pairs.words, self.sources.own)
        uses, company = self._usage.uses(pairs.words), self._usage.company(pairs.words)
        total = len(self._transfer.profiles.count) + _SMALL_CORPUS
        worn = np.log(np.maximum(1, uses.sum(axis=1) / total / _COMMON))
        slot = np.log((uses + 2) / (uses.max(axis=1, keepdims=True) + 2))
        slot[:, ~self._usage.counted] = 0  # as for similes, and for compounds in German

        def of_fields(*names: str) -> Floats:
            return np.asarray(share[:, list(map(fields.names.index, names))].sum(axis=1))

        person = of_fields("people")[noun]
        return {
            "concrete": np.where(own, 1, share[:, concrete].sum(axis=1))[predicate],
            "plain": np.where(own, 0, belonging[:, fields.concrete :].max(axis=1))[predicate],
            "physical": np.clip(traits.physical, 0, 1)[predicate],
            "worn": np.where(own, 0, worn)[predicate],
            "slot": slot[predicate, pairs.relation],
            "thing": np.clip(traits.concreteness, -1, 2)[noun],
            "topic": np.clip(traits.topical, 0, 1)[noun],
            "person": person,
            "measure": of_fields("amount", "time", "places")[noun],
            "crowd": np.minimum(1, 1.5 * person)
            * of_fields(*_FORCES)[predicate]
            * np.isin(pairs.relation, _NOMINAL),
            # A corpus that keeps curing poverty would itself place poverty among the diseases.
            "at_home": np.minimum(belonging, by_model)[noun, home[predicate]],
            "clear": np.where(own, 1, by_model[np.arange(len(home)), home])[predicate],
            "company": np.where(own, np.maximum(0, company), company)[predicate],
            "rare": self._usage.rarity(pairs.words)[noun],
            # Compounds that are written apart are mostly fixed terms, such as "power plant".
            "term": (pairs.relation == _COMPOUND) * np.float32(self._usage.counted[_COMPOUND]),
        }

    def _apply_judgement(self, pairs: Pairs, scored: Scored) -> None:
        judgement, words = self._judgement, pairs.words

        def having(predicates: Mask, nouns: Mask) -> Mask:
            return np.asarray(predicates[pairs.predicate] & nouns[pairs.noun])

        own_nouns = {noun for nouns in judgement.targets.values() for noun in nouns}
        scored.score[having(_among(words, self.sources.own), _among(words, own_nouns))] = 1
        for row in judgement.mappings:
            source = _among(scored.source, {self.sources.named(row["source"])})
            nouns = {row["target"], *self.targets.nouns(row["target"])}
            scored.score[having(source, _among(words, nouns))] = 0
        for row in judgement.pairs:
            scored.score[
                having(_among(words, {row["predicate"]}), _among(words, {row["noun"]}))
            ] = 0


def _foreign(terms: dict[str, Floats], alike: Floats) -> Floats:
    """Log odds that the noun is out of place with a predicate that has a physical sense."""
    abstract = 0.6 * (0.5 - terms["thing"]) + 2 * (terms["topic"] - 0.3) + 3 * terms["crowd"]
    distant = 8 * (ALIKE - alike) + 3 * (0.1 - terms["at_home"]) - 1.5 * terms["person"]
    physical = 8 * (terms["concrete"] - terms["plain"] + 0.1)  # unlike "discuss"
    return np.asarray(np.minimum(1.5 * (abstract + distant - 0.3), physical))


def _among(words: Sequence[str], wanted: Container[object]) -> Mask:
    return np.fromiter((word in wanted for word in words), bool, len(words))

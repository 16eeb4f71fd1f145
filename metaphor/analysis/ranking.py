"""How strong each mapping is: by the variety of its words and documents, and by association.

A tagger's worst errors are repeated ones, such as a fixed term, and its stray ones pile up on the
commonest nouns. Counting hits would put both at the top of a list.
"""

from collections.abc import Container
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from metaphor.analysis.expressions import Expressions
from metaphor.analysis.hits import NO_TARGET, Hits
from metaphor.arrays import Floats, Ints, Mask, distinct, numbered
from metaphor.relations import RELATIONS
from metaphor.tagging.domains import noun_kind

_FEWEST_DOCUMENTS = 30  # In a corpus of fewer, passages stand in for documents.
_PASSAGE = 100  # sentences
_LEAST_BEYOND = 2  # documents in which a listed mapping has another word than its commonest
_LEAST_DOCUMENTS = 3
_LEAST_SURENESS = 0.15  # A mapping whose hits all barely pass the cut is mostly wrong.
_FARTHER = 0.6  # what a hit is worth if its words stand in no relation: its target is less sure
_CONCRETE = 0.4  # what a concrete target is worth: many of its hits are literal
_THIN_HITS, _THIN_DOCUMENTS = 10, 5  # Evidence under either is called thin.
_PRIOR = 3  # hits, added to the expected ones, so that a rare noun is not striking by chance


def is_literal(expressions: Expressions, hits: Hits, mappings: list[tuple[str, str]]) -> list[bool]:
    """Whether each one's target has a noun of its source domain, or names no topic (kind, way)."""

    @cache
    def literal_sources(target: str) -> Container[str]:
        nouns = hits.nouns_of(target)
        if target in expressions.judgement.targets:
            return ()
        if noun_kind(nouns[0], expressions.lang) == "empty":
            return hits.names["source"]
        return {source for noun in nouns for source in expressions.sources.of(noun)[:1]}

    return [source in literal_sources(target) for source, target in mappings]


class _Uses(NamedTuple):
    """A use is one word of one mapping in one document."""

    word: Ints
    document: Ints
    mapping: Ints  # for each word


class Ranking:
    """Arrays with a value for each mapping that has a hit."""

    def __init__(self, expressions: Expressions, hits: Hits) -> None:
        self._expressions = expressions
        self.hits = hits = hits.take(~hits.has("target", [NO_TARGET]))
        self._target, self._source, self._mapping = numbered(hits["target"], hits["source"])
        self.count: Ints = np.bincount(self._mapping)

    def __len__(self) -> int:
        return len(self.count)

    def source(self, mapping: int) -> str:
        return self.hits.names["source"][self._source[mapping]]

    def target(self, mapping: int) -> str:
        return self.hits.names["target"][self._target[mapping]]

    def rows(self, mapping: int) -> Ints:
        return np.flatnonzero(self._mapping == mapping)

    def by(self, score: Floats, among: Mask) -> Ints:
        """Some mappings, the strongest first. Ties go by hits, and then by name."""
        chosen = np.flatnonzero(among)
        sources = self.hits.alphabet("source")[self._source[chosen]]
        targets = self.hits.alphabet("target")[self._target[chosen]]
        return chosen[np.lexsort((sources, targets, -self.count[chosen], -score[chosen].round(6)))]

    def is_thin(self, rows: Ints) -> bool:
        return len(rows) < _THIN_HITS or len(np.unique(self._document[rows])) < _THIN_DOCUMENTS

    def literal(self, among: Mask) -> Mask:
        literal, chosen = np.zeros(len(self), bool), np.flatnonzero(among).tolist()
        ends = [(self.source(mapping), self.target(mapping)) for mapping in chosen]
        literal[chosen] = is_literal(self._expressions, self.hits, ends)
        return literal

    @cached_property
    def sound(self) -> Mask:
        """It is not literal or loose, and rests on more than a fixed phrase or a hit or two."""
        attested = self._attested(self._once) & (self._sureness >= _LEAST_SURENESS)
        return attested & ~self.literal(attested)

    @cached_property
    def variety(self) -> Floats:
        return self._variety(self._once)

    @cached_property
    def score(self) -> Floats:
        return self._score(self._once)

    def resampled_scores(self, mappings: Ints, resamples: int, seed: int) -> Floats:
        """Resamples x mappings, where documents are drawn again with replacement."""
        some = Ranking(self._expressions, self.hits.take(np.isin(self._mapping, mappings)))
        order, random = np.argsort(np.argsort(mappings)), np.random.default_rng(seed)
        size = len(self._once)
        draws = (
            np.bincount(random.integers(size, size=size), None, size) for _ in range(resamples)
        )
        return np.array([some._score(times)[order] for times in draws])

    # `times` says how often each document counts.

    def _score(self, times: Ints) -> Floats:
        count = np.bincount(self._mapping, times[self._document])
        association = np.log1p(count / (self._expected + _PRIOR))
        listed = self.sound & self._attested(times)
        return np.asarray(self._variety(times) * association * self._abstractness * listed)

    def _variety(self, times: Ints) -> Floats:
        """Each word adds the logarithm of the number of documents that have it."""
        word, document, mapping = self._uses
        return np.bincount(mapping, np.log1p(np.bincount(word, times[document]))) * self._sureness

    def _attested(self, times: Ints) -> Mask:
        word, document, mapping = self._uses
        documents, commonest = np.bincount(word, times[document]), np.zeros(len(self))
        np.maximum.at(commonest, mapping, documents)
        beyond = np.bincount(mapping, documents) - commonest
        spread = np.bincount(self._spread[0], times[self._spread[1]])
        return (beyond >= _LEAST_BEYOND) & (spread >= _LEAST_DOCUMENTS)

    @cached_property
    def _uses(self) -> _Uses:
        """In one sentence only a mapping's commonest word counts: "pave the way" is one phrase."""
        hits = self.hits
        mapping, _, word = numbered(self._mapping, hits.alphabet("predicate")[hits["predicate"]])
        lengths = self._expressions.documents.table["sentences"].to_numpy()
        sentence = (np.cumsum(lengths) - lengths)[hits["document"]] + hits["sentence"]
        together = numbered(sentence, self._mapping)[2]
        standing, best = np.bincount(word)[word] * len(mapping) + word, np.zeros_like(word)
        np.maximum.at(best, together, standing)
        first = standing == best[together]
        mapping, _, word = numbered(self._mapping[first], word[first])
        return _Uses(*distinct(word, self._document[first]), mapping)

    @cached_property
    def _spread(self) -> tuple[Ints, Ints]:
        """Each mapping with each of its documents."""
        return distinct(self._mapping, self._document)

    @cached_property
    def _expected(self) -> Floats:
        """Its hits by chance: the geometric mean of those by its target's mentions and hits.

        The first alone would favour a topic that takes every source; the second, any stray pair.
        """
        expressions = self._expressions
        hits, names = expressions.reviewed, self.hits.names["target"]
        counted = expressions.counting() & ~hits.has("target", [NO_TARGET])
        of_source, of_target = (
            np.bincount(hits[end][counted], minlength=len(self.hits.names[end]))
            for end in ("source", "target")
        )
        mentions = expressions.mentions.shares(names, expressions.targets.name_of)
        share = np.sqrt(mentions * of_target / max(1, int(of_target.sum())))
        return np.asarray(share[self._target] * of_source[self._source])

    @cached_property
    def _sureness(self) -> Floats:
        """How far its hits lie from the cut towards 1. One that judges accepted is sure."""
        hits, cut = self.hits, self._expressions.cut
        margin = (
            (hits["score"] - cut)
            / (1 - cut)
            * np.where(hits.has("relation", RELATIONS), 1, _FARTHER)
        )
        return self._mean(np.where(np.isnan(hits["verdict"]), margin, 1) * hits["weight"])

    @cached_property
    def _abstractness(self) -> Floats:
        names, lang = self.hits.names["target"], self._expressions.lang
        targets, place = np.unique(self._target, return_inverse=True)
        concrete = [noun_kind(names[row], lang) == "concrete" for row in targets.tolist()]
        return np.where(concrete, _CONCRETE, 1)[place]

    @cached_property
    def _passages(self) -> Ints:
        """The number of each document's first passage, and lastly the number of all."""
        lengths = self._expressions.documents.table["sentences"].to_numpy()
        few = len(lengths) < _FEWEST_DOCUMENTS
        return np.append(0, np.cumsum(-(-lengths // _PASSAGE) if few else np.ones_like(lengths)))

    @cached_property
    def _once(self) -> Ints:
        return np.ones(self._passages[-1], np.int64)

    @cached_property
    def _document(self) -> Ints:
        """Each hit's document, or its passage."""
        first, after = (self._passages[self.hits["document"] + step] for step in (0, 1))
        return np.minimum(first + (self.hits["sentence"] - 1) // _PASSAGE, after - 1)

    def _mean(self, values: Floats | Mask) -> Floats:
        return np.bincount(self._mapping, values) / self.count

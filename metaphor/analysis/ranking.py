"""How strong each mapping is: by the variety of its words and documents, and by association.

A tagger's worst errors are repeated ones, such as a fixed term, and its stray ones pile up on the
commonest nouns. Counting hits would put both at the top of a list.
"""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.hits import NO_TARGET, Hits
from metaphor.arrays import Floats, Ints, Mask
from metaphor.tagging.domains import noun_kind

_FEWEST_DOCUMENTS = 30  # In a corpus of fewer, passages stand in for documents.
_PASSAGE = 100  # sentences
_LEAST_DOCUMENTS = 3  # for a mapping to be listed
_LEAST_BEYOND = 2  # documents in which it has another word than its commonest
_THIN_HITS, _THIN_DOCUMENTS = 10, 5  # Evidence under either is called thin.
_PRIOR = 3  # hits, added to the expected ones, so that a rare noun is not striking by chance


class Ranking:
    """Arrays with a value for each mapping that has a hit."""

    def __init__(self, expressions: Expressions, hits: Hits) -> None:
        self._expressions = expressions
        self.hits = hits = hits.take(~hits.has("target", [NO_TARGET]))
        sources = len(hits.names["source"])
        keys, self._mapping = _numbered(hits["target"], hits["source"], sources)
        self._target, self._source = np.divmod(keys, max(1, sources))
        self.count: Ints = np.bincount(self._mapping)

    def __len__(self) -> int:
        return len(self.count)

    def source(self, mapping: int) -> str:
        return self.hits.names["source"][self._source[mapping]]

    def target(self, mapping: int) -> str:
        return self.hits.names["target"][self._target[mapping]]

    def rows(self, mapping: int) -> Ints:
        order, starts = self._by_mapping
        return order[starts[mapping] : starts[mapping + 1]]

    def by(self, score: Floats, among: Mask) -> Ints:
        """Some mappings, the strongest first. Ties go by hits, and then by name."""
        first, chosen = self._by_mapping[0][self._by_mapping[1][:-1]], np.flatnonzero(among)
        some = self.hits.take(first[chosen])
        names = some.alphabetical("source"), some.alphabetical("target")
        return chosen[np.lexsort((*names, -self.count[chosen], -score[chosen].round(6)))]

    @cached_property
    def _by_mapping(self) -> tuple[Ints, Ints]:
        return np.argsort(self._mapping, kind="stable"), np.append(0, np.cumsum(self.count))

    @cached_property
    def documents(self) -> Ints:
        return self._distinct(self._mapping, self.hits["document"])

    def is_thin(self, rows: Ints) -> bool:
        return len(rows) < _THIN_HITS or len(np.unique(self._unit[rows])) < _THIN_DOCUMENTS

    @cached_property
    def literal(self) -> Mask:
        """Most of its nouns belong to the source domain itself, or name no topic (kind, way)."""
        hits, expressions = self.hits, self._expressions
        size = len(hits.names["source"])
        keys, pair = _numbered(hits["noun"], hits["source"], size)
        own = {n for nouns in expressions.judgement.targets.values() for n in nouns}
        nouns = np.unique(keys // max(1, size)).tolist()
        domains, code = np.zeros((len(hits.names["noun"]), size), bool), _codes(hits, "source")
        for row, noun in ((row, hits.names["noun"][row]) for row in nouns):
            if noun not in own:
                domains[row] = noun_kind(noun, expressions.lang) == "empty"
                for source in code.keys() & expressions.sources.of(noun):
                    domains[row, code[source]] = True
        return np.bincount(self._mapping, domains.ravel()[keys][pair]) > self.count / 2

    @cached_property
    def sound(self) -> Mask:
        """It is not literal, and rests neither on one fixed phrase nor on a hit or two."""
        word_mapping, word, _ = self._uses
        documents, most = np.bincount(word), np.zeros(len(self), np.int64)
        np.maximum.at(most, word_mapping, documents)
        beyond = np.bincount(word_mapping, documents) - most
        return ~self.literal & (self._spread >= _LEAST_DOCUMENTS) & (beyond >= _LEAST_BEYOND)

    @cached_property
    def variety(self) -> Floats:
        """Each word adds the logarithm of the number of documents that have it."""
        word_mapping, word, _ = self._uses
        return np.bincount(word_mapping, np.log1p(np.bincount(word))) * self._sureness

    @cached_property
    def score(self) -> Floats:
        return self.variety * self._association(self.count, self._expected) * self.sound

    def resampled_scores(self, mappings: Ints, resamples: int, seed: int) -> Floats:
        """Mappings x resamples, where documents are drawn again with replacement."""
        word_mapping, word, document = self._uses
        place = np.full(len(self), -1)
        place[mappings] = np.arange(len(mappings))
        used, hit = place[word_mapping[word]] >= 0, place[self._mapping] >= 0
        word, document = word[used], document[used]
        owner, unit = place[self._mapping[hit]], self._unit[hit]
        random, size, scores = np.random.default_rng(seed), self._units[-1], []
        for _ in range(resamples):
            times = np.bincount(random.integers(size, size=size), minlength=size)
            documents = np.bincount(word, times[document], len(word_mapping))
            variety = np.bincount(word_mapping, np.log1p(documents))[mappings]
            count = np.bincount(owner, times[unit], len(mappings))
            association = self._association(count, self._expected[mappings])
            scores.append(variety * self._sureness[mappings] * association)
        return np.column_stack(scores)

    @staticmethod
    def _association(count: Floats | Ints, expected: Floats) -> Floats:
        return np.asarray(np.log1p(count / (expected + _PRIOR)))

    @cached_property
    def _expected(self) -> Floats:
        """Its hits, if its source were spread over all nouns by their mentions alone."""
        expressions, hits = self._expressions, self.hits
        tables = expressions.run.read("nouns"), expressions.run.read("topic_mentions")
        names = pa.array(hits.names["target"], pa.string())
        members = expressions.targets.name_of
        nouns = pa.array([*members, *hits.names["target"]], pa.string())
        code = pc.index_in(pa.array([*members.values(), *hits.names["target"]]), names)
        code = np.append(code.fill_null(-1).to_numpy(), -1) + 1
        mentions = sum(
            np.bincount(
                code[pc.index_in(table["noun"], nouns).fill_null(-1).to_numpy()],
                table[column].to_numpy(),
                len(names) + 1,
            )
            for table, column in zip(tables, ("frequency", "count"), strict=True)
        )
        everything = expressions.select(Selection())
        named = everything["source"][~everything.has("target", [NO_TARGET])]
        of_source = np.bincount(named, minlength=len(hits.names["source"]))
        return np.asarray(mentions[1:][self._target] * of_source[self._source] / mentions.sum())

    @cached_property
    def _sureness(self) -> Floats:
        """The mean score of its hits; a hit that judges accepted is sure."""
        score = np.where(np.isnan(self.hits["verdict"]), self.hits["score"], 1)
        return np.bincount(self._mapping, score * self.hits["weight"]) / self.count

    @cached_property
    def _units(self) -> Ints:
        """The number of each document's first passage, and lastly the number of all."""
        lengths = self._expressions.documents.table["sentences"].to_numpy()
        few = len(lengths) < _FEWEST_DOCUMENTS
        return np.append(0, np.cumsum(-(-lengths // _PASSAGE) if few else np.ones_like(lengths)))

    @cached_property
    def _unit(self) -> Ints:
        first, after = self._units[self.hits["document"]], self._units[self.hits["document"] + 1]
        return np.minimum(first + (self.hits["sentence"] - 1) // _PASSAGE, after - 1)

    @cached_property
    def _spread(self) -> Ints:
        return self._distinct(self._mapping, self._unit)

    @cached_property
    def _uses(self) -> tuple[Ints, Ints, Ints]:
        """Each word's mapping; and the word and the document of each distinct use.

        "Pave the way" is one phrase, so in one sentence only a mapping's commonest word counts.
        """
        hits, size = self.hits, len(self.hits.names["predicate"])
        keys, word = _numbered(self._mapping, hits.alphabetical("predicate") - 1, size)
        sentence = np.unique(hits.place, return_inverse=True)[1]
        together = _numbered(self._mapping, sentence, len(hits))[1]
        standing = np.bincount(word)[word] * len(keys) + word
        best = np.zeros(len(hits), np.int64)
        np.maximum.at(best, together, standing)
        first = standing == best[together]
        words, word = np.unique(word[first], return_inverse=True)
        uses = np.unique(word * self._units[-1] + self._unit[first])
        return keys[words] // max(1, size), *np.divmod(uses, self._units[-1])

    def _distinct(self, mapping: Ints, values: Ints) -> Ints:
        return np.bincount(np.unique(mapping << 32 | values) >> 32, minlength=len(self))


def _numbered(first: Ints, second: Ints, size: int) -> tuple[Ints, Ints]:
    """The distinct pairs of two codes, each as one number; and each row's place among them."""
    return np.unique(first.astype(np.int64) * size + second.astype(np.int64), return_inverse=True)


def _codes(hits: Hits, column: str) -> dict[str, int]:
    return {name: code for code, name in enumerate(hits.names[column])}

"""The one place where the researcher's judgement is applied to hits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.analysis.anchors import Anchor, Position, locate
from metaphor.analysis.codes import Outcome
from metaphor.analysis.hits import Hits
from metaphor.analysis.judgement import Decision, Judgement
from metaphor.analysis.occurrences import occurrences_of
from metaphor.analysis.refitted import refitted_scores
from metaphor.analysis.sources import Sources
from metaphor.analysis.targets import Targets
from metaphor.arrays import Ints, Mask
from metaphor.counting.stored import Corpus

Word = tuple[int, int]  # a sentence's place, and the offset of a word in it


class Review:
    def __init__(
        self, judgement: Judgement, sources: Sources, targets: Targets, corpus: Corpus
    ) -> None:
        self._judgement, self._sources, self._targets = judgement, sources, targets
        self._corpus = corpus
        anchors = list({h.place for h in judgement.hits} | {d.place for d in judgement.decisions})
        self._positions = dict(zip(anchors, locate(corpus, anchors), strict=True))

    @property
    def lost(self) -> list[Anchor]:
        """The sentences of rejections and decisions that the corpus does not have."""
        return sorted((a for a, at in self._positions.items() if not at), key=lambda a: a[:2])

    def apply(self, hits: Hits, cut: float) -> Hits:
        """Adds `target`, and what the coders decided. A refused hit stays, to be seen and counted.

        `verdict` is the share of coders who count a hit, or NaN; `status` and `comment` are text;
        `by_pair` marks a verdict that comes from a decision on a pair, and `ruled` all its hits.
        """
        hits = self.named(self._with_own_pairs(hits))
        return self.allowed(self._refitted(self._decided(hits, cut)))

    def named(self, hits: Hits) -> Hits:
        """Under the researcher's names for source domains, and with their own."""
        own, shown = self._sources.own, [*map(self._sources.shown, hits.names["source"])]
        codes = hits["source"]
        if own:
            codes = np.where(hits.has("predicate", own), len(shown) + hits["predicate"], codes)
            shown += [own.get(word, "") for word in hits.names["predicate"]]
        return hits.with_text("source", codes, shown)

    def allowed(self, hits: Hits) -> Hits:
        """With their targets, and without those that are rejected."""
        targets = [self._targets.of(noun) for noun in hits.names["noun"]]
        hits = hits.with_text("target", hits["noun"], targets)
        rejected = self.rejects(hits)
        return replace(
            hits.take(~rejected) if rejected.any() else hits, members=self._targets.members
        )

    def rejects(self, hits: Hits) -> Mask:
        rejected = np.zeros(len(hits), bool)
        for row in self._judgement.mappings:
            source = self._sources.listing(row["source"]) or row["source"]
            nouns = self._targets.nouns(row["target"])
            rejected |= hits.has("source", [source]) & hits.has("noun", nouns)
        nouns_of = defaultdict(list)
        for row in self._judgement.pairs:
            nouns_of[row["predicate"]].append(row["noun"])
        for predicate, nouns in nouns_of.items():
            rejected |= hits.has("predicate", [predicate]) & hits.has("noun", nouns)
        words_at = defaultdict(list)
        for sentence, words in self._judgement.hits:
            words_at[_place(self._positions[sentence])].append(words)
        for at, (place, _) in _words_in(hits, list(words_at)):
            rejected[at] |= any(
                all(hits.names[column][hits[column][at]] == word for column, word in words.items())
                for words in words_at[place]
            )
        return rejected

    def is_own_pair(self, hits: Hits) -> Mask:
        nouns = chain(*self._judgement.targets.values())
        return hits.has("predicate", self._sources.own) & hits.has("noun", nouns)

    def rows_of(self, hits: Hits, decisions: Sequence[Decision]) -> list[int | None]:
        """The row that each decision is about, if there is one."""
        words = [(_place(self._positions[each.place]), each.start) for each in decisions]
        row_of = {word: row for row, word in _words_in(hits, [place for place, _ in words])}
        return list(map(row_of.get, words))

    def _with_own_pairs(self, hits: Hits) -> Hits:
        """One of the researcher's predicates with one of their nouns is always a hit."""
        nouns = sorted(chain(*self._judgement.targets.values()))
        if not nouns or not self._sources.own:
            return hits
        pairs = self._corpus.run.rows_of("counts", nouns)
        pairs = pairs.filter(pc.field("predicate").isin(list(self._sources.own)))
        found = occurrences_of(self._corpus, pairs)
        words = list(zip(found.place.tolist(), found["predicate_start"].tolist(), strict=True))
        row_of = {word: row for row, word in enumerate(words)}  # A word counts once.
        found = found.take(np.array(list(row_of.values()), np.int64))
        kept = np.ones(len(hits), bool)
        for row, word in _words_in(hits, found.place.tolist()):
            kept[row] = word not in row_of
        hits = hits.take(kept).extended(found)
        return hits.with_columns(score=np.where(self.is_own_pair(hits), 1, hits["score"]))

    def _decided(self, hits: Hits, cut: float) -> Hits:
        """A decision on a word overrules one on its pair, and adds a word that has no row."""
        decisions = [each for each in self._judgement.decisions if self._positions[each.place]]
        rows, added = list[int](), list[tuple[int, ...]]()
        for decision, row in zip(decisions, self.rows_of(hits, decisions), strict=True):
            rows.append(len(hits) + len(added) if row is None else row)
            if row is None and (position := self._positions[decision.place]):
                added.append((*position, decision.start))
        columns = "document", "sentence", "predicate_start"
        table = pa.Table.from_pylist([dict(zip(columns, row, strict=True)) for row in added])
        hits = hits.extended(Hits.of(table))

        outcomes = [*self._judgement.pair_decisions.values(), *(each.outcome for each in decisions)]
        number = self._pair_numbers(hits, cut)
        ruled, pairs = number >= 0, len(outcomes) - len(decisions)
        number[rows] = pairs + np.arange(len(rows))
        changes: dict[str, dict[int, Any]] = defaultdict(dict)
        for row, decision in zip(rows, decisions, strict=True):
            for column, value in decision.outcome.code.reading._asdict().items():
                changes[column][row] = value
        sources = list(map(self._source_of, outcomes))
        moved = np.array([*(o.code.reading != o.code.proposed for o in outcomes), False])[number]
        for row in np.flatnonzero(moved | (number >= pairs)).tolist():
            changes["source"][row] = sources[number[row]]
        for column, values in changes.items():
            hits = hits.changed(column, values)
        for column in "status", "comment":
            hits = hits.with_text(column, number, [*(getattr(o, column) for o in outcomes), ""])
        verdict = np.array([*(outcome.share for outcome in outcomes), np.nan], np.float32)[number]
        return hits.with_columns(verdict=verdict, ruled=ruled, by_pair=ruled & (number < pairs))

    def _source_of(self, outcome: Outcome) -> str:
        """A source that the coder left alone gives way to the researcher's own domains."""
        reading, proposed = outcome.code.reading, outcome.code.proposed
        own = (
            proposed
            and proposed.source == reading.source
            and self._sources.own.get(reading.predicate)
        )
        return own or self._sources.shown(reading.source)

    def _pair_numbers(self, hits: Hits, cut: float) -> Ints:
        """Each hit's place among the decisions on pairs, or -1."""
        number, pairs = np.full(len(hits), -1), self._judgement.pair_decisions
        if pairs:
            predicates, nouns = zip(*pairs, strict=True)
            near = (
                hits.has("predicate", predicates) & hits.has("noun", nouns) & (hits["score"] >= cut)
            )
            some, place = hits.take(near), {pair: at for at, pair in enumerate(pairs)}
            found = zip(*(some.text(end).to_pylist() for end in ("predicate", "noun")), strict=True)
            number[near] = [place.get(pair, -1) for pair in found]
        return number

    def _refitted(self, hits: Hits) -> Hits:
        """A coded hit keeps the tagger's own score."""
        if not (refit := self._judgement.refit):
            return hits
        terms = {self._sources.shown(name): term for name, term in refit["terms"]["source"].items()}
        scores = refitted_scores(hits, refit | {"terms": refit["terms"] | {"source": terms}})
        return hits.with_columns(score=np.where(np.isnan(hits["verdict"]), scores, hits["score"]))


def _place(position: Position | None) -> int:
    return position[0] << 32 | position[1] if position else -1


def _words_in(hits: Hits, places: list[int]) -> Iterator[tuple[int, Word]]:
    """The rows that lie in some sentences, each with its word."""
    rows = np.flatnonzero(np.isin(hits.place, places)) if places else np.zeros(0, np.int64)
    some = hits.take(rows)
    words = zip(some.place.tolist(), some["predicate_start"].tolist(), strict=True)
    return zip(rows.tolist(), words, strict=True)

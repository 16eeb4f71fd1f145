"""Questions to the papers' own model: its concepts, and its two rankings.

These rest on the counted pairs, whatever the tagger makes of them.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.analysis.evidence import describe
from metaphor.analysis.expressions import Expressions
from metaphor.analysis.hits import Hits
from metaphor.analysis.lookup import Words, other_forms, spelled, why_unclustered
from metaphor.analysis.mappings import RANKED
from metaphor.analysis.occurrences import occurrences_of
from metaphor.arrays import Ints
from metaphor.clustering.profiles import Profiles, question_level
from metaphor.clustering.rankings import RANKINGS, ClusterRanking, Row
from metaphor.errors import MetaphorError
from metaphor.text import loosely


class Papers:
    def __init__(self, expressions: Expressions) -> None:
        self._expressions, self._run = expressions, expressions.run

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles(self._run)

    @cached_property
    def rankings(self) -> dict[str, ClusterRanking]:
        return {method: ranking(self.profiles) for method, ranking in RANKINGS.items()}

    def noun(self, word: str) -> int | None:
        """Its row, if it is clustered under this or another of its forms."""
        profiles = self.profiles
        if profiles.is_clustered(word):
            return profiles.row_of[word]
        forms = set(map(loosely, other_forms(self._run, word)))
        rows = [
            r for r in np.flatnonzero(profiles.clustered) if loosely(profiles.nouns[r]) in forms
        ]
        return int(max(rows, key=profiles.frequency.__getitem__)) if rows else None

    def _nouns(self, words: Words) -> list[int]:
        """A name that the researcher gave stands for those of its words that are clustered."""
        judgement, rows = self._expressions.judgement, []
        for word in spelled(words):
            renamed = [noun for noun, name in judgement.concepts.items() if name == word]
            own = judgement.targets.get(word) or judgement.sources.get(word) or renamed
            if not (found := [row for row in map(self.noun, [*own, word]) if row is not None]):
                raise MetaphorError(why_unclustered(self._run, word))
            rows += found
        return list(dict.fromkeys(rows))

    def ranked(
        self, words: Words, method: str, as_source: bool, top: int, min_score: float | None
    ) -> pa.Table:
        profiles, nouns = self.profiles, self._nouns(words)
        rows = takewhile(
            lambda row: row.score >= (min_score or 0), self.rankings[method].rows(nouns, as_source)
        )
        found = []
        for rank, (row, hits) in enumerate(islice(self._attested(rows, nouns, as_source), top), 1):
            members = [profiles.nouns[noun] for noun in row.nouns]
            features = profiles.features.take([*dict.fromkeys(profiles.feature[row.entries])])
            (evidence,) = describe(self._expressions.corpus, hits, [np.arange(len(hits))])
            found.append(
                evidence
                | {"rank": rank, "label": self._label(members), "nouns": members}
                | {"predicates": list(dict.fromkeys(features["predicate"].to_pylist()))}
                | {"features": features["feature"].to_pylist(), "method": method}
                | {"score": round(row.score, 4), "count": len(hits)}
                | {"documents": len(np.unique(hits["document"]))}
            )
        return pa.Table.from_pylist(found, pa.schema(RANKED))

    def _attested(
        self, rows: Iterator[Row], asked: list[int], as_source: bool
    ) -> Iterator[tuple[Row, Hits]]:
        for row in rows:
            if len(hits := self._hits(row.entries, (asked if as_source else row.nouns)[0])):
                yield row, hits

    def examples(self, source: Words, target: Words, method: str, concept: bool) -> Hits:
        """The target's occurrences with the features that it shares with the source."""
        ranking, sources, targets = self.rankings[method], self._nouns(source), self._nouns(target)
        if concept:
            shared = (nouns for nouns in ranking.members.values() if np.isin(targets, nouns).any())
            targets = np.concatenate(list(shared)).tolist()
        return self._hits(ranking.shared(sources, targets), sources[0])

    def _hits(self, entries: Ints, source: int) -> Hits:
        expressions, word = self._expressions, self.profiles.nouns[source]
        hits = occurrences_of(expressions.corpus, self.profiles.pairs(entries))
        hits = hits.with_text("source", hits["source"], [expressions.sources.listing(word) or word])
        return expressions.review.allowed(hits)

    def _label(self, nouns: list[str]) -> str:
        renamed = self._expressions.judgement.concepts
        return next((renamed[noun] for noun in nouns if noun in renamed), nouns[0])

    def concepts(self, word: str | None = None, level: int | None = None) -> pa.Table:
        """A row for each noun of each concept at a level, or of one word's concept."""
        table, usual = self._run.read("concepts"), question_level(self._run)
        levels = len(self._run.counters("concepts")["concepts_by_level"])
        if level is not None and not 1 <= level <= levels:
            raise MetaphorError(f"This run has the levels 1 to {levels}.")
        table = table.filter(pc.field("level") == (level or usual)).combine_chunks()
        nouns, owner = pc.list_flatten(table["nouns"]), pc.list_parent_indices(table["nouns"])
        if word is not None:
            asked = self.profiles.spelling.take(self._nouns(word))
            wanted = pc.is_in(owner, owner.filter(pc.is_in(nouns, asked)).combine_chunks())
            nouns, owner = nouns.filter(wanted), owner.filter(wanted)
        vocabulary = self._run.read("vocabulary")
        vocabulary = vocabulary.take(pc.index_in(nouns, vocabulary["noun"].combine_chunks()))
        members = table["nouns"].to_pylist()
        labels = [self._label(own) if level in (None, usual) else own[0] for own in members]
        table = table.select(["level", "concept", "parent"]).append_column("label", [labels])
        table = table.take(owner)
        for name in "noun", "frequency", "features":
            table = table.append_column(name, vocabulary[name])
        return table

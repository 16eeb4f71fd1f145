"""The mappings that a report shows, each with its words and its concordance's hits."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from metaphor.analysis.expressions import Found
from metaphor.analysis.tally import Tally
from metaphor.arrays import Ints
from metaphor.mappings.evidence import best_first, find_hits
from metaphor.mappings.questions import Questions
from metaphor.mappings.recounting import entries_named
from metaphor.report.views import link, many

_LINES_OF_A_MAPPING, _LINES = 100, 60_000
_MAPPINGS = 15_000


@dataclass
class Metaphor:
    """A mapping of either kind: one of the run's list, or tagged expressions."""

    name: str
    steps: tuple[object, ...]
    source: str
    target: str
    facts: str
    pairs: Counter[tuple[str, str]]  # hits by noun and predicate
    shown: pa.Table  # the hits of its concordance, best first

    @property
    def link(self) -> dict[str, str]:
        return link(self.name, *self.steps)

    @property
    def hits(self) -> int:
        return self.pairs.total()

    def counts(self, side: int) -> list[tuple[str, int]]:
        """Of its nouns (0) or its predicates (1), commonest first."""
        found = Counter[str]()
        for pair, count in self.pairs.items():
            found[pair[side]] += count
        return found.most_common()


def _tallied(pairs: pa.Table) -> list[tuple[str, str]]:
    return list(zip(pairs["noun"].to_pylist(), pairs["predicate"].to_pylist(), strict=True))


def listed_metaphors(questions: Questions) -> list[Metaphor]:
    profiles, rows, found = questions.profiles, questions.mappings().to_pylist(), []
    entries = [entries_named(profiles, row["nouns"], row["features"]) for row in rows]
    distinct = np.unique(np.concatenate([np.zeros(0, np.int64), *entries]))
    hits, words = (
        find_hits(questions.corpus, profiles, distinct),
        _tallied(profiles.pairs(distinct)),
    )
    pair = hits["pair"].to_numpy()
    for row, own in zip(rows, entries, strict=True):
        rank = np.full(len(distinct), -1)
        rank[np.searchsorted(distinct, own)] = np.arange(len(own))
        kept = np.flatnonzero(rank[pair] >= 0)
        ranked = hits.take(kept).set_column(0, "pair", pa.array(rank[pair[kept]]))
        documents = len(ranked["document"].unique())
        facts = (
            f"{many(len(kept), 'hit')} in {many(documents, 'document')}, "
            f"score\u00a0{row['score']:.1f}, stability\u00a0{row['stability']:.2f}"
        )
        counts = Counter(map(words.__getitem__, pair[kept].tolist()))
        steps = "metaphor", row["rank"], row["name"].lower().replace(" ", "-")
        shown = best_first(ranked)[:_LINES_OF_A_MAPPING]
        found.append(
            Metaphor(row["name"], steps, row["source"], row["target"], facts, counts, shown)
        )
    return found


def tagged_metaphors(tally: Tally) -> list[Metaphor]:
    """The commonest first. In a large corpus each gets fewer lines."""
    found: Found = tally.found
    words, pair = _tallied(found.pairs), found.hits["pair"].to_numpy()
    mappings = sorted(tally.mappings(), key=lambda mapping: -len(mapping.hits))[:_MAPPINGS]
    sizes = np.array([len(mapping.hits) for mapping in mappings])
    most = next(
        n for n in range(_LINES_OF_A_MAPPING, 0, -1) if np.minimum(sizes, n).sum() <= _LINES
    )
    # Every pair's first hit comes before any pair's second, and the surest pair first.
    rank = np.argsort(np.argsort(-found.pairs["score"].to_numpy(), kind="stable"))
    numbered = found.hits.set_column(0, "pair", pa.array(rank[pair]))
    order = best_first(numbered.append_column("row", pa.array(np.arange(len(pair)))))["row"]
    place = np.argsort(order.to_numpy())

    def metaphor(source: str, target: str, hits: Ints) -> Metaphor:
        documents = len(np.unique(tally.document[hits]))
        facts = f"{many(len(hits), 'tagged expression')} in {many(documents, 'document')}"
        counts = Counter(map(words.__getitem__, pair[hits].tolist()))
        shown = found.hits.take(hits[np.argsort(place[hits])[:most]])
        steps = "mapping", source, target
        return Metaphor(
            f"{target} as {source}".upper(), steps, source, target, facts, counts, shown
        )

    return [metaphor(*mapping) for mapping in mappings]

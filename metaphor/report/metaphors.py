"""The mappings that a report shows, each with its words and its concordance's hits."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from metaphor.analysis.evidence import clarity, clearest_first
from metaphor.analysis.expressions import Expressions
from metaphor.analysis.hits import Hits
from metaphor.analysis.mappings import strongest
from metaphor.analysis.tally import Tally
from metaphor.arrays import Ints
from metaphor.report.views import link, many

_LINES_OF_A_MAPPING, _LINES = 100, 60_000
_MAPPINGS = 5_000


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


def _pairs(hits: Hits) -> Counter[tuple[str, str]]:
    return Counter(zip(*(hits.text(end).to_pylist() for end in ("noun", "predicate")), strict=True))


def listed_metaphors(expressions: Expressions, tally: Tally) -> list[Metaphor]:
    rows_of, found = {mapping[:2]: mapping.hits for mapping in tally.mappings(least=3)}, []
    for row in strongest(expressions).to_pylist():
        ends = row["source"], row["target"]
        hits = tally.hits.take(rows_of.get(ends, np.zeros(0, np.int64)))
        facts = (
            f"{many(row['count'], 'hit')} in {many(row['documents'], 'document')}, "
            f"score\u00a0{row['score']:.1f}, stability\u00a0{row['stability']:.2f}"
        )
        steps = "metaphor", row["rank"], row["name"].lower().replace(" ", "-")
        shown = clearest_first(hits).take(slice(_LINES_OF_A_MAPPING))
        found.append(Metaphor(row["name"], steps, *ends, facts, _pairs(hits), _places(shown)))
    return found


def _places(hits: Hits) -> pa.Table:
    names = "document", "sentence", "noun_start", "noun_end", "predicate_start", "predicate_end"
    return pa.table({name: hits[name] for name in names})


def tagged_metaphors(tally: Tally) -> list[Metaphor]:
    """The commonest first. In a large corpus each gets fewer lines."""
    mappings = sorted(tally.mappings(), key=lambda mapping: -len(mapping.hits))[:_MAPPINGS]
    sizes = np.array([len(mapping.hits) for mapping in mappings])
    most = next(
        n for n in range(_LINES_OF_A_MAPPING, 0, -1) if np.minimum(sizes, n).sum() <= _LINES
    )
    clear, nouns, words = clarity(tally.hits), *(tally.hits.names[n] for n in ("noun", "predicate"))

    def metaphor(source: str, target: str, rows: Ints) -> Metaphor:
        documents = len(np.unique(tally.document[rows]))
        facts = f"{many(len(rows), 'tagged expression')} in {many(documents, 'document')}"
        hits = tally.hits.take(rows[np.argsort(-clear[rows], kind="stable")])
        pairs = zip(hits["noun"].tolist(), hits["predicate"].tolist(), strict=True)
        counts = Counter((nouns[noun], words[word]) for noun, word in pairs)
        steps, shown = ("mapping", source, target), _places(hits.take(slice(most)))
        return Metaphor(
            f"{target} as {source}".upper(), steps, source, target, facts, counts, shown
        )

    return [metaphor(*mapping) for mapping in mappings]

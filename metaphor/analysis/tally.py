"""Hits and mentions by mapping and document."""

from functools import cached_property
from typing import Any, NamedTuple, SupportsFloat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.analysis.evidence import describe
from metaphor.analysis.expressions import Expressions
from metaphor.analysis.hits import ANY, NO_TARGET, Hits
from metaphor.analysis.mentions import Entries, summed
from metaphor.arrays import Floats, Ints
from metaphor.errors import MetaphorError

PER = ("mention", "token")
RATES = dict.fromkeys(("per_million_tokens", "per_thousand_mentions"), pa.float64())


def rates(hits: float, mentions: SupportsFloat, tokens: SupportsFloat) -> dict[str, float | None]:
    return {
        "per_million_tokens": 1e6 * hits / float(tokens) if tokens else None,
        "per_thousand_mentions": 1e3 * hits / float(mentions) if mentions else None,
    }


class Mapping(NamedTuple):
    source: str
    target: str
    hits: Ints  # rows of the selected hits


class Tally:
    def __init__(self, expressions: Expressions, hits: Hits, targets: list[str] | None = None):
        """`targets` are those whose mentions will be asked for; by default, those with a hit."""
        self.expressions, self.hits, self.documents = expressions, hits, expressions.documents
        self.document: Ints = hits["document"]
        if targets is None:
            targets = [hits.names["target"][code] for code in np.unique(hits["target"]).tolist()]
        self._nouns: list[str] = []
        self._rows: dict[str, slice] = {}
        for target in sorted(set(targets) - {ANY, NO_TARGET}):
            start = len(self._nouns)
            self._nouns += hits.nouns_of(target)
            self._rows[target] = slice(start, len(self._nouns))
        if corrected := int((hits["error"] > 0).sum()):
            expressions.note(f"Rates are corrected by judged samples, for {corrected:,} hits.")

    def mappings(
        self, by_source: bool = True, by_target: bool = True, least: int = 1
    ) -> list[Mapping]:
        """Those that have `least` hits, by the names of their targets and then their sources."""
        hits = self.hits
        for end, apart in ("source", by_source), ("target", by_target):
            hits = hits if apart else hits.with_text(end, np.zeros(len(hits), np.int32), [ANY])
        sources, targets = hits.names["source"], hits.names["target"]
        key = hits["target"].astype(np.int64) * len(sources) + hits["source"]
        order = np.argsort(key, kind="stable")
        keys, starts, counts = np.unique(key[order], return_index=True, return_counts=True)
        found = (
            Mapping(
                sources[key % len(sources)], targets[key // len(sources)], order[at : at + count]
            )
            for key, at, count in np.column_stack([keys, starts, counts])[counts >= least].tolist()
        )
        return sorted((m for m in found if m.target != NO_TARGET), key=lambda m: (m[1], m[0]))

    def mentions(self, target: str) -> Floats:
        """For each document. ANY stands for every noun."""
        if target == ANY:
            return self.expressions.mentions.of_all_nouns
        return np.bincount(*self.exposure_by_noun(target, "mention")[1:], len(self.documents))

    def exposure(self, target: str, per: str) -> Floats:
        """What each document's hits are set against."""
        if per not in PER:
            raise MetaphorError(f"Rates are per {' or per '.join(PER)}, not per '{per}'.")
        return self.mentions(target) if per == "mention" else self.documents.tokens.astype(float)

    def exposure_by_noun(self, target: str, per: str) -> Entries:
        """The target's nouns are numbered from 0. All have that number where none is told apart."""
        if per == "mention" and target != ANY:
            (row, document, count), rows = self._mentions, self._rows[target]
            own = slice(*np.searchsorted(row, np.array([rows.start, rows.stop], row.dtype)))
            return row[own] - rows.start, document[own], count[own]
        document = np.flatnonzero(amounts := self.exposure(target, per))
        return 0 * document, document, amounts[document].astype(np.int64)

    def noun_rows(self, mapping: Mapping, per: str) -> Ints:
        """Each hit's row in `exposure_by_noun`."""
        if per == "mention" and mapping.target != ANY:
            return self._noun_row[mapping.hits] - self._rows[mapping.target].start
        return np.zeros(len(mapping.hits), np.int64)

    def precision(self, hits: Ints) -> float | None:
        """The share of these hits that counts; None where nothing was judged."""
        judged = (self.hits["stratum"][hits] >= 0).any()
        return round(float(self.hits["weight"][hits].mean()), 3) if judged else None

    def counted(self, hits: Ints) -> float:
        return float(self.hits["weight"][hits].sum(dtype=float))

    def evidence(self, sets: list[Ints]) -> list[dict[str, Any]]:
        return describe(self.expressions.corpus, self.hits, sets)

    @cached_property
    def _noun_row(self) -> Ints:
        return self._rows_of(self.hits.names["noun"].array)[self.hits["noun"]]

    def _rows_of(self, nouns: pa.Array) -> Ints:
        rows = pc.index_in(nouns, pa.array(self._nouns, pa.string()))
        return np.asarray(rows.fill_null(-1).to_numpy())

    @cached_property
    def _mentions(self) -> Entries:
        """One entry for each noun and document, sorted by noun."""
        expressions, phrases = self.expressions, self.expressions.topics.phrases
        counted = pa.array([None if noun in phrases else noun for noun in self._nouns], pa.string())
        found = [expressions.mentions.of(counted)]
        for phrase, places in phrases.items():
            row = self._rows_of(pa.array([phrase])).repeat(len(places))
            found.append((row, places["document"], np.ones_like(row)))
        # A hit is a mention too, even where the parser did not take its word for a noun.
        hits = expressions.reviewed
        row = self._rows_of(hits.names["noun"].array)[hits["noun"]]
        found.append((row, hits["document"], np.zeros_like(row)))
        row, document, count = summed(found, len(self.documents))
        return row, document, np.maximum(count, 1)

"""What every view is made from: one judged result, and what its page may show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from metaphor.analysis.codes import DISPUTED, VERDICTS
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.hits import Hits
from metaphor.analysis.lookup import dictionary_form
from metaphor.arrays import Ints, Mask
from metaphor.clustering.profiles import question_level
from metaphor.errors import MetaphorError
from metaphor.evaluation.coding import Coding
from metaphor.report.metadata import Metadata
from metaphor.report.query import Query
from metaphor.text import normalise

STATUSES = {
    "": "those that count",
    "uncoded": "not coded",
    "coded": "coded",
    **{status: status for status in (*VERDICTS, DISPUTED)},
    "all": "all, rejected too",
}


@dataclass(eq=False)
class Reading:
    expressions: Expressions
    metadata: Metadata
    facts: Sequence[tuple[str, str]]  # the lines of the run's summary
    sentences: bool = True
    unit: str | None = None
    coding: Coding | None = None  # Without it the page is a file, which may be passed on.
    coder: str = ""
    fixed_coder: bool = False
    brief: bool = False  # The view being made is a minor one of a report.

    def __post_init__(self) -> None:
        self.documents, self.live = self.expressions.documents, self.coding is not None
        self.may_code = self.live and "snapshot" not in self.expressions.run.manifest
        self._selected = lru_cache(24)(self._select)

    @property
    def desk(self) -> Coding:
        assert self.coding, "Only a served page codes."
        return self.coding

    def unit_for(self, by: str) -> str | None:
        return "document" if self.unit and self.documents.field(self.unit) == by else self.unit

    def hits(self, query: Query) -> Hits:
        hits, rows = self.rows(query)
        return hits if len(rows) == len(hits) else hits.take(rows)

    def rows(self, query: Query) -> tuple[Hits, Ints]:
        """Some hits, and the rows among them that the query asks for."""
        if query.status not in STATUSES:
            raise MetaphorError(f"There is no coding status '{query.status}'.")
        least = query.number("min_score", float)
        hits = self._selected(query.source, query.target, not query.only, least, bool(query.status))
        kept = np.ones(len(hits), bool)
        for condition in query.where:
            kept &= self.metadata.meeting(condition)[hits["document"]]
        for column, word in ("predicate", query.word), ("noun", query.noun):
            if word:
                kept &= self._having(hits, column, word)
        if query.status in ("coded", "uncoded"):
            kept &= np.isnan(hits["verdict"]) == (query.status == "uncoded")
        elif query.status not in ("", "all"):
            kept &= hits.has("status", [query.status])
        return hits, np.flatnonzero(kept)

    def _select(
        self, source: str, target: str, concept: bool, least: float | None, refused: bool
    ) -> Hits:
        if not source:
            return self.expressions.select(Selection((), target or (), (), concept, least), refused)
        hits = self._selected("", target, concept, least, refused)
        return hits.take(hits.has("source", self.expressions.sources.all_named(source)))

    def _having(self, hits: Hits, column: str, word: str) -> Mask:
        codes = self._codes[column]
        if word not in codes and (word := normalise(word)) not in codes:
            word = dictionary_form(word, self.expressions.lang)
        # A phrase that was asked for adds to the nouns, and moves none.
        return (
            np.asarray(hits[column] == codes[word]) if word in codes else hits.has(column, [word])
        )

    @cached_property
    def _codes(self) -> dict[str, dict[str, int]]:
        names = self.expressions.reviewed.names
        return {
            c: {name: code for code, name in enumerate(names[c])} for c in ("predicate", "noun")
        }

    def has_word(self, word: str) -> bool:
        return word in self._codes["predicate"]

    @cached_property
    def concepts(self) -> dict[int, dict[str, dict[str, Any]]]:
        """By level and noun, under the researcher's names."""
        run, renamed = self.expressions.run, self.expressions.judgement.concepts
        levels, usual = dict[int, dict[str, Any]](), question_level(run)
        for concept in run.read("concepts", ["level", "concept", "label", "nouns"]).to_pylist():
            given = (
                renamed[n] for n in concept["nouns"] if n in renamed and concept["level"] == usual
            )
            concept["label"] = next(given, concept["label"])
            levels.setdefault(concept["level"], {}).update(dict.fromkeys(concept["nouns"], concept))
        return levels

    @cached_property
    def level_sizes(self) -> dict[int, int]:
        return {
            n: len({c["concept"] for c in of_noun.values()}) for n, of_noun in self.concepts.items()
        }

    @cached_property
    def frequency(self) -> dict[str, int]:
        table = self.expressions.run.read("vocabulary", ["noun", "frequency"])
        return dict(zip(*table.to_pydict().values(), strict=True))

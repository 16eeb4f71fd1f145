"""Questions to a finished run. Answers are Arrow tables, so that commands need no pandas."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.analysis.documents import Where
from metaphor.counting.stored import DERIVED_TABLES
from metaphor.errors import MetaphorError
from metaphor.mappings import evidence, ranking
from metaphor.mappings.baselines import Membership, Ward
from metaphor.mappings.lookup import Words, looks_mistyped, why_missing
from metaphor.mappings.open_run import OpenRun
from metaphor.mappings.profiles import question_level
from metaphor.mappings.reviewing import is_rejected, own_name, reviewed_mappings
from metaphor.mappings.rows import ROW_FIELDS, Row, describe
from metaphor.store.annotations import JUDGEMENT

METHODS = ("transfer", "hgfc", "ward")
_RANKED = pa.schema({"rank": pa.int64()} | ROW_FIELDS | {"doubtful": pa.bool_()})


class Questions(OpenRun):
    @cached_property
    def baselines(self) -> dict[str, Membership | Ward]:
        return {"hgfc": Membership(self.profiles), "ward": Ward(self.profiles)}

    def mappings(self) -> pa.Table:
        return reviewed_mappings(self)

    def method(self, name: str | None) -> str:
        name = (name or self.run.settings["mappings"]["method"]).lower()
        if name not in METHODS:
            raise MetaphorError(f"There is no method '{name}'. Choose from {', '.join(METHODS)}.")
        return name

    def target_rows(
        self, words: list[str], method: str, top: int, min_score: float | None = None
    ) -> list[Row]:
        rows: Iterable[Row]
        if method == "transfer":
            rows = ranking.target_rows(self.transfer, words)
        else:
            rows = self.baselines[method].rows(self._nouns(words, True), True)
        kept = (row for row in rows if not is_rejected(self, words, [self._label(row)]))
        return _first(kept, top, min_score if method == "transfer" else min_score or 0)

    def _label(self, row: Row) -> str:
        return self.profiles.nouns[row.nouns[0]]

    def targets(
        self, words: Words, method: str | None = None, top: int = 5, min_score: float | None = None
    ) -> pa.Table:
        method, words = self.method(method), self.source_words(words)
        rows = self.target_rows(words, method, top, min_score)
        unknown = {w: why_missing(self.run, w) for w in words if w not in self.profiles.row_of}
        if len(unknown) == len(words) and not rows:
            raise MetaphorError(" ".join(unknown.values()))
        for word, reason in unknown.items():
            if min_score is None and len(words) == 1 and looks_mistyped(self.run, word):
                raise MetaphorError(f"{reason} If you do mean '{word}', add --min-score 0.")
            modelled = self.transfer.lexicon.look_up([word]).known[0]
            effect = (
                "As a source it is known only from the word vectors."
                if modelled
                else "It is left out."
            )
            self.note(f"{reason} {effect}")
        return self.ranked(rows, method)

    def sources(
        self, words: Words, method: str | None = None, top: int = 5, min_score: float | None = None
    ) -> pa.Table:
        method, words = self.method(method), self.target_words(words)
        nouns = self._nouns(words, method != "transfer")
        if method == "transfer":
            rows = ranking.source_rows(self.transfer, nouns)
        else:
            rows, min_score = self.baselines[method].rows(nouns, False), min_score or 0
        kept = (row for row in rows if not is_rejected(self, [self._label(row)], words))
        return self.ranked(_first(kept, top, min_score), method)

    def ranked(self, rows: list[Row], method: str) -> pa.Table:
        corpus, profiles = self.corpus, self.profiles
        if self.judgement.rejects_hits:
            found = evidence.counted_anew(corpus, profiles, [row.entries for row in rows])
        else:
            found = evidence.one_example_each(corpus, profiles, [row.entries[0] for row in rows])
        described = [
            describe(profiles, row) | more | {"label": own_name(self, self._label(row))}
            for row, more in zip(rows, found, strict=True)
        ]
        attested = enumerate((row for row in described if row["count"]), 1)
        ranked = [row | {"rank": rank, "method": method} for rank, row in attested]
        return pa.Table.from_pylist(ranked, _RANKED)

    def examples(
        self,
        source: Words,
        target: Words,
        top: int | None = 10,
        context: int = 0,
        concept: bool = False,
        method: str | None = None,
        where: Where | None = None,
    ) -> pa.Table:
        sources, targets = self.source_words(source), self.target_words(target)
        if is_rejected(self, sources, targets):
            raise MetaphorError(f"{JUDGEMENT} rejects this mapping. Take it out to see its hits.")
        method, nouns = self.method(method), self._nouns(targets, False)
        if concept:
            rows = self.target_rows(sources, method, len(self.profiles.nouns), 0)
            nouns = [
                *nouns,
                *(n for row in rows if np.isin(nouns, row.nouns).any() for n in row.nouns),
            ]
        if method == "transfer":
            entries = ranking.support(self.transfer, self.transfer.source(sources), nouns)
            if not len(entries) and not any(word in self.profiles.row_of for word in sources):
                raise MetaphorError(why_missing(self.run, sources[0]))
        else:
            entries = self.baselines[method].shared(self._nouns(sources, True), np.unique(nouns))
        enough = None if top is None else np.full(len(entries), -(-top // max(1, len(entries))) + 2)
        hits = evidence.find_hits(self.corpus_where(where), self.profiles, entries, enough)
        if top is not None:
            filtered = where or self.judgement.rejects_hits
            total = len(hits) if filtered else int(self.profiles.count[entries].sum())
            if total > len(hits := evidence.best_first(hits)[: _positive(top)]):
                self.note(f"{len(hits):,} of {total:,} hits; --all gives every one.")
        return evidence.concordance(self.corpus, self.profiles.pairs(entries), hits, context)

    def concepts(self, word: str | None = None, level: int | None = None) -> pa.Table:
        """A row for each noun of each concept at a level, or of one word's concept."""
        levels = len(self.run.counters("concepts").get("concepts_by_level", ()))
        table = self.run.read("concepts")
        if level is not None and not 1 <= level <= levels:
            raise MetaphorError(f"This run has the levels 1 to {levels}.")
        table = table.filter(
            pc.field("level") == (level or question_level(self.run))
        ).combine_chunks()
        nouns, owner = pc.list_flatten(table["nouns"]), pc.list_parent_indices(table["nouns"])
        if word is not None:
            asked = [
                self.profiles.nouns[noun] for noun in self._nouns(self.target_words(word), True)
            ]
            wanted = pc.is_in(
                owner, owner.filter(pc.is_in(nouns, pa.array(asked))).combine_chunks()
            )
            nouns, owner = nouns.filter(wanted), owner.filter(wanted)
        vocabulary = self.run.read("vocabulary")
        vocabulary = vocabulary.take(pc.index_in(nouns, vocabulary["noun"].combine_chunks()))
        renamed = self.judgement.concepts if level in (None, question_level(self.run)) else {}
        labels = [
            next((renamed[noun] for noun in members if noun in renamed), members[0])
            for members in table["nouns"].to_pylist()
        ]
        table = table.select(["level", "concept", "parent"]).append_column("label", [labels])
        table = table.take(owner)
        for name in "noun", "frequency", "features":
            table = table.append_column(name, vocabulary[name])
        return table

    def table(self, name: str) -> Iterator[pa.Table]:
        if name in DERIVED_TABLES:
            return self.corpus.table(name)
        if name not in self.run.tables:
            names = sorted([*self.run.tables, *DERIVED_TABLES])
            near = difflib.get_close_matches(name.lower(), names, 1)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise MetaphorError(
                f"This run has no table '{name}'.{hint} It has: {', '.join(names)}."
            )
        return self.run.batches(name)

    def is_clustered(self, word: str) -> bool:
        return word in self.profiles.row_of and bool(
            self.profiles.clustered[self.profiles.row_of[word]]
        )

    def _nouns(self, words: Sequence[str], clustered: bool) -> list[int]:
        profiles = self.profiles
        for word in words:
            row = profiles.row_of.get(word)
            if row is None or not (profiles.clustered if clustered else profiles.frequency)[row]:
                raise MetaphorError(why_missing(self.run, word))
        return [profiles.row_of[word] for word in words]


def _positive(top: int) -> int:
    if top < 1:
        raise MetaphorError("--top must be at least 1.")
    return top


def _first(rows: Iterable[Row], top: int, min_score: float | None) -> list[Row]:
    least = ranking.WEAKEST if min_score is None else min_score
    strong = takewhile(lambda row: row.score >= least, rows)
    return list(islice((row for row in strong if len(row.entries)), _positive(top)))

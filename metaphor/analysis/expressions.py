"""The table behind every answer: a result's expressions, judged once, and selections from them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from metaphor.analysis.documents import Documents, Where
from metaphor.analysis.hits import ANY, SCHEMA, Hits
from metaphor.analysis.judgement import Judgement, read_judgement
from metaphor.analysis.lookup import Words, spelled
from metaphor.analysis.mentions import Mentions
from metaphor.analysis.precision import Scope, weighted
from metaphor.analysis.review import Review
from metaphor.analysis.sources import Sources
from metaphor.analysis.targets import Targets
from metaphor.analysis.topics import Topics
from metaphor.arrays import Mask
from metaphor.counting.stored import Corpus
from metaphor.errors import MetaphorError
from metaphor.store.annotations import JUDGEMENT
from metaphor.store.reader import StoredRun
from metaphor.tagging.cuts import STORED

_NAMED = 3  # lost sentences that a note spells out


@dataclass(frozen=True)
class Selection:
    """Which expressions a question is about."""

    source: Words = ()
    target: Words = ()
    where: Where = ()
    concept: bool = False  # A target stands for its whole concept.
    min_score: float | None = None  # by default, the result's own cut


class Expressions:
    def __init__(
        self,
        run: StoredRun,
        note: Callable[[str], None],
        judgement: Judgement | None = None,
        text: StoredRun | None = None,
    ) -> None:
        """`note` is told what the asker should know beside an answer.

        `text` is new text, to be counted under the targets of `run`.
        """
        self.run, self.note, self._text = run, note, text or run
        self.judgement = read_judgement(run) if judgement is None else judgement
        self.lang: str = run.settings["lang"]
        self.cut: float = self._text.counters("expressions").get("cut", 0)

    def rejudged(self, judgement: Judgement | None = None) -> "Expressions":
        """The same table under another judgement; by default, the stored one as it is now."""
        fresh = Expressions(self.run, self.note, judgement)
        shared = vars(self).keys() & {"stored", "documents", "corpus", "mentions"}
        vars(fresh).update({name: vars(self)[name] for name in shared})
        return fresh

    def uncoded(self) -> "Expressions":
        """As a coder meets the hits. It tells the asker nothing."""
        _ = self.stored, self.documents, self.corpus
        fresh = self.rejudged(self.judgement.uncoded())
        fresh.note = lambda _: None
        return fresh

    @contextmanager
    def quiet(self) -> Iterator[None]:
        note, self.note = self.note, lambda _: None
        try:
            yield
        finally:
            self.note = note

    @cached_property
    def documents(self) -> Documents:
        return Documents(self._text)

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self._text)

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.corpus, len(self.documents))

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.lang, self.judgement, self._tell)

    @cached_property
    def targets(self) -> Targets:
        """Before the run's last stages, every noun is its own."""
        return Targets(
            self.run.read("targets") if "targets" in self.run.tables else None, self.judgement
        )

    @cached_property
    def topics(self) -> Topics:
        return Topics(self.corpus, self.targets, self._judged.names["noun"], self._tell)

    @cached_property
    def review(self) -> Review:
        return Review(self.judgement, self.sources, self.targets, self.corpus)

    @cached_property
    def stored(self) -> Hits:
        """As the tagger left them."""
        return Hits.of(self._text.read("expressions", SCHEMA.names))

    @cached_property
    def _judged(self) -> Hits:
        return self.review.apply(self.stored, self.cut)

    @cached_property
    def reviewed(self) -> Hits:
        """Under the researcher's judgement. Refused hits, and those under the cut, are still in."""
        if self._text is self.run:
            self._note_what_is_missing()
        with self.quiet():  # The samples' words are not the asker's.
            hits = weighted(self._judged, list(self._scopes()))
        return hits.with_columns(row=np.arange(len(hits), dtype=np.int32))

    def select(self, selection: Selection, refused: bool = False) -> Hits:
        """The hits that count, in no order; on request, with those that coders `refused`."""
        hits, fitting = self._fitting(self.reviewed, selection)
        counting = self.counting(selection)
        return hits.take(fitting & (counting | ~np.isnan(hits["verdict"]) if refused else counting))

    def counting(self, selection: Selection | None = None) -> Mask:
        """Which of the reviewed hits are accepted, or else reach the cut."""
        verdict, sure = self.reviewed["verdict"], self.reviewed["score"] >= self._least(selection)
        return np.where(np.isnan(verdict), sure, verdict >= 0.5)

    def shown(self, count: int, noun: str, top: int | None) -> int:
        """How many of some rows to give. The asker is told if that is not all."""
        if top is None or top >= count:
            return count
        self.note(f"These are the first {top:,} of {count:,} {noun}s; --top gives more.")
        return top

    def _fitting(self, hits: Hits, selection: Selection) -> tuple[Hits, Mask]:
        """The hits under the targets that the selection names, and which of them it asks for."""
        fitting = np.ones(len(hits), bool)
        if selection.where:
            fitting &= self.documents.where(selection.where)[hits["document"]]
        if selection.source:
            fitting &= hits.has("source", self.sources.all_named(selection.source))
        if not selection.target:
            return hits, fitting
        words, pooled = spelled(selection.target), np.zeros(len(hits), np.int32)
        if words == [ANY]:
            return hits.with_text("target", pooled, words), fitting
        # New text need not have the topic at all.
        lenient = self._text is not self.run
        nouns = [*chain(*map(self.topics.find, words))] if lenient else self.topics.nouns(words)
        hits = self.topics.joined(hits, nouns)
        if selection.concept:
            return hits, fitting & hits.has("target", map(self.targets.of, nouns))
        name = ",".join(words)
        hits = replace(hits.with_text("target", pooled, [name]), members={name: nouns})
        return hits, fitting & hits.has("noun", nouns)

    def _least(self, selection: Selection | None) -> float:
        if selection is None or selection.min_score is None:
            return self.cut
        if not 0 < selection.min_score <= 1:
            raise MetaphorError("--min-score must lie above 0, and at most at 1.")
        if selection.min_score < STORED <= self.cut:
            self.note(f"A run keeps no expression that scores under {STORED}.")
        return selection.min_score

    def _scopes(self) -> Iterator[Scope]:
        """A sampled hit speaks for the uncoded ones only if it counts as it was tagged."""
        hits = self._judged
        for asked, by, decisions, current in self.judgement.samples:
            with suppress(MetaphorError):  # Its topic or its field has left the corpus.
                selection, verdict = Selection(**asked), np.full(len(hits), np.nan)
                fitting = self._fitting(hits, selection)[1]
                for (*_, outcome), row in zip(
                    decisions, self.review.rows_of(hits, decisions), strict=True
                ):
                    if row is not None:
                        reading, proposed = outcome.code.reading, outcome.code.proposed
                        kept = fitting[row] and proposed and reading.source == proposed.source
                        verdict[row] = outcome.share * bool(kept)
                drawn, above = ~np.isnan(verdict), hits["score"] >= self._least(selection)
                # A decided pair is no part of what the sample has to estimate.
                rows = np.flatnonzero(
                    (fitting & above | drawn & (above | current)) & ~hits["ruled"]
                )
                group = (
                    1 + self.documents.codes(by)[0] if by else np.zeros(len(self.documents), int)
                )
                yield Scope(rows, group[hits["document"][rows]], verdict[rows])

    def _tell(self, message: str) -> None:
        self.note(message)

    def _note_what_is_missing(self) -> None:
        """Words that the judgement names in vain are most likely slips."""
        judgement, pairs = self.judgement, [*self.judgement.pairs]
        pairs += [hit.words for hit in judgement.hits]
        nouns = {*judgement.concepts, *chain(*judgement.targets.values())}
        nouns |= {
            row[end]
            for row in (*pairs, *judgement.mappings)
            for end in {"noun", "target"} & row.keys()
        }
        absent = sorted(n for n in nouns - self.targets.own_names if not self.topics.has(n))
        words = {*self.sources.own, *(row["predicate"] for row in pairs if "predicate" in row)}
        if words := words - set(self.stored.names["predicate"]):
            counted = self.run.read("counts", ["predicate"])["predicate"].unique().to_pylist()
            absent += sorted(words - set(counted))
        absent += [
            row["source"] for row in judgement.mappings if not self.sources.listing(row["source"])
        ]
        if absent:
            self.note(
                f"{JUDGEMENT} names what this corpus lacks: {', '.join(absent)}. Give dictionary "
                "forms, and source domains by their names."
            )
        if judgement.refit:
            coded = judgement.refit["gain"][0]["coded"]
            self.note(f"Uncoded hits are scored by your refit on {coded:,} coded ones.")
        elif judgement.codes.refit:
            self.note("Your refit was for another model, and is not used. `refit` makes a new one.")
        if lost := self.review.lost:
            listed = "; ".join([*map(str, lost[:_NAMED]), *["..."] * (len(lost) > _NAMED)])
            self.note(
                f"Your rejections or verdicts do not apply in {len(lost):,} "
                f"sentence{'s' * (len(lost) > 1)} that the corpus does not have: {listed}."
            )

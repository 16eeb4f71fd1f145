"""From what a coder says about a word to entries for the store, for the page and sheets alike."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from metaphor.analysis.anchors import Anchor, Position
from metaphor.analysis.codes import REJECTED, VERDICTS, Reading
from metaphor.analysis.expressions import Expressions
from metaphor.analysis.hits import Hits
from metaphor.analysis.lookup import dictionary_form
from metaphor.arrays import Ints
from metaphor.errors import MetaphorError
from metaphor.store.decisions import Entry
from metaphor.text import normalise


class Target(NamedTuple):
    noun: str  # in any of its forms; empty for none
    start: int = -1
    end: int = -1


class Mark(NamedTuple):
    """A coder's decision on one word. Without a source or a target, the tagger's stands."""

    start: int
    end: int
    verdict: str
    source: str | None = None
    target: Target | None = None
    comment: str = ""


class BySentence:
    """Finds the hits of a sentence without a pass over all."""

    def __init__(self, hits: Hits) -> None:
        self.hits, self._order = hits, np.argsort(place := hits.place, kind="stable")
        self._places = place[self._order]

    def rows(self, position: Position) -> Ints:
        place = position[0] << 32 | position[1]
        return self._order[slice(*np.searchsorted(self._places, [place, place + 1]))]

    def row(self, position: Position, start: int) -> int | None:
        rows = self.rows(position)
        return next(iter(rows[self.hits["predicate_start"][rows] == start].tolist()), None)


def reading_of(hits: Hits, row: int) -> Reading:
    values = ((column, int(hits[column][row])) for column in Reading._fields)
    return Reading._make(hits.names[c][value] if c in hits.names else value for c, value in values)


class Coding:
    def __init__(self, expressions: Expressions) -> None:
        self.expressions = expressions = expressions.uncoded()
        self._domains = {new: old for old, new in expressions.judgement.source_names.items()}

    @cached_property
    def tagged(self) -> BySentence:
        return BySentence(self.expressions.reviewed)

    def stored_form(self, reading: Reading) -> Reading:
        """Under the tagger's name for its source, so that the researcher can change their own."""
        return reading._replace(source=self._domains.get(reading.source, reading.source))

    def proposed(self, position: Position | None, start: int) -> Reading | None:
        row = position and self.tagged.row(position, start)
        return None if row is None else self.stored_form(reading_of(self.tagged.hits, row))

    def entry(self, place: Anchor, mark: Mark, proposed: Reading | None) -> Entry:
        """It holds the whole reading, and so outlasts the model that proposed it."""
        text = place.text or ""
        if mark.verdict not in VERDICTS or not 0 <= mark.start < mark.end <= len(text):
            raise MetaphorError(f"That is no decision on a word of {place}.")
        reading = proposed or Reading(self.lemma(text[mark.start : mark.end]), mark.end, "")
        if mark.source:
            reading = self.stored_form(reading._replace(source=normalise(mark.source)))
        if not reading.source and mark.verdict != REJECTED:
            raise MetaphorError(f"'{text[mark.start : mark.end]}' needs a source domain.")
        if (target := mark.target) and not _is_named(reading, target):
            inside = target.noun and 0 <= target.start < target.end <= len(text)
            start, end = (target.start, target.end) if inside else (-1, -1)
            reading = reading._replace(noun=self._noun(target.noun), noun_start=start, noun_end=end)
        return {
            "kind": "word",
            "place": place,
            "start": mark.start,
            "verdict": mark.verdict,
            "reading": reading,
            "proposed": proposed,
            "comment": mark.comment,
        }

    def lemma(self, word: str) -> str:
        """As the run spells it, where it has the word."""
        form = dictionary_form(word := normalise(word), self.expressions.lang)
        return word if form not in self._predicates and word in self._predicates else form

    @cached_property
    def _predicates(self) -> set[str]:
        return set(self.tagged.hits.names["predicate"])

    def _noun(self, word: str) -> str:
        if not (word := normalise(word)):
            return word
        topics, form = self.expressions.topics, dictionary_form(word, self.expressions.lang)
        return word if topics.has(word) or not topics.has(form) else form


def _is_named(reading: Reading, target: Target) -> bool:
    in_place = target.start >= 0 and target[1:] == (reading.noun_start, reading.noun_end)
    return in_place or normalise(target.noun) == reading.noun


def for_its_pair(entry: Entry) -> Entry:
    """The same verdict and source for every hit that has this word and this noun."""
    if not entry["proposed"]:
        raise MetaphorError("This word is no hit, so it has no pair.")
    return {"kind": "pair"} | {key: entry[key] for key in ("verdict", "reading", "proposed")}

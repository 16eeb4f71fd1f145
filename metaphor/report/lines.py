"""Hits as the lines of a concordance."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from metaphor.analysis.hits import NO_TARGET, Hits
from metaphor.arrays import Ints
from metaphor.report.parts import Cell, column, columns, link, run, source_link
from metaphor.report.query import Query
from metaphor.report.reading import Reading

HEADS = columns("sentence", "source", "target", "place", "verdict", column("score"), "comment")
_AROUND = 160  # characters of a sentence on each side of its marked words
_OFFSETS = ("predicate_start", "predicate_end", "noun_start", "noun_end")

Span = tuple[Any, ...]  # a start, an end, a role, and perhaps a title


def pieces(text: str, spans: Iterable[Span]) -> list[list[str]]:
    """The text in order, each piece with any role. Where spans overlap, the first is kept."""
    kept: list[Span] = []
    for span in spans:
        if 0 <= span[0] < span[1] and not any(
            span[0] < end and start < span[1] for start, end, *_ in kept
        ):
            kept.append(span)
    found, done = [], 0
    for start, end, *role in sorted(kept):
        found += [[text[done:start]], [text[start:end], *role]]
        done = end
    return [*found, [text[done:]]]


def beginning(text: str, length: int = _AROUND) -> str:
    return text if len(text) <= length else text[:length].rpartition(" ")[0] + "\N{NO-BREAK SPACE}…"


def ending(text: str, length: int = _AROUND) -> str:
    return text if len(text) <= length else "… " + text[-length:].partition(" ")[2]


def sentence_cells(reading: Reading, hits: Hits) -> list[Cell]:
    """Without sentences, each is just its two words."""
    if not reading.sentences:
        words = zip(*(hits.text(end).to_pylist() for end in ("predicate", "noun")), strict=True)
        return [
            {"pieces": [[word, "source"], [" … " * bool(noun)], [noun, "target"]]}
            for word, noun in words
        ]
    texts = reading.expressions.corpus.texts(hits["document"], hits["sentence"])
    cells = []
    for text, a, b, c, d in zip(texts, *(hits[name].tolist() for name in _OFFSETS), strict=True):
        found = pieces(text, [(a, b, "source"), (c, d, "target")])
        found[0], found[-1] = [ending(found[0][0])], [beginning(found[-1][0])]
        cells.append({"pieces": found})
    return cells


def document_query(reading: Reading, document: int, sentence: int) -> Query:
    name = reading.metadata.ids[document]
    namesake = reading.metadata.rows_of_id[name].index(document)
    return Query(document=name, namesake=str(namesake or ""), sentence=str(sentence))


def place_cells(reading: Reading, documents: Ints, sentences: Ints) -> list[Cell]:
    cells = []
    for byline, row, number in zip(
        reading.metadata.bylines(documents), documents.tolist(), sentences.tolist(), strict=True
    ):
        place = f"{reading.metadata.ids[row]}, sentence {number:,}"
        before = byline and f"{byline} · "
        route = reading.live and document_query(reading, row, number).route("document")
        cells.append(run(before, link(place, route)) if route else before + place)
    return cells


def lines(reading: Reading, hits: Hits) -> list[list[Cell]]:
    """Comments are the coders' own notes, and stay out of a page that is passed on."""
    names = "source", "noun", "status", "comment"
    sources, nouns, statuses, comments = (hits.text(name).to_pylist() for name in names)
    scores = [
        None if np.isnan(score) else score
        for score in hits["score"].astype(float).round(4).tolist()
    ]
    if reading.live:
        sources = list(map(source_link, sources))
        nouns = [
            (n != NO_TARGET and link(n, Query(target=n).route("topic"), "target")) or ""
            for n in nouns
        ]
    else:
        sources, comments = [source.upper() for source in sources], [""] * len(hits)
    places = place_cells(reading, hits["document"], hits["sentence"])
    cells = sentence_cells(reading, hits), sources, nouns, places, statuses, scores, comments
    return list(map(list, zip(*cells, strict=True)))

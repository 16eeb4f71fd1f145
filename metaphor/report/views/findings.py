"""The ways in: the strongest metaphors, all topics, all sources, and a search."""

from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np

from metaphor.analysis.evidence import clarity
from metaphor.analysis.hits import Hits
from metaphor.analysis.lookup import dictionary_form, near_spellings
from metaphor.analysis.mappings import strongest
from metaphor.report import figures
from metaphor.report.lines import place_cells, sentence_cells
from metaphor.report.parts import (
    Section,
    View,
    column,
    columns,
    leading,
    link,
    many,
    remark,
    section,
    source_link,
    topic_link,
    view,
)
from metaphor.report.query import Query
from metaphor.report.reading import Reading
from metaphor.report.views.shared import bar_section, commonest, corpus_line, mapping_name
from metaphor.tagging.domains import DOMAINS, covers, noun_kind
from metaphor.text import normalise

_CHIPS, _LISTED, _PACKED = 16, 1000, 100  # topics
_FLOW_SOURCES, _FLOW_TARGETS, _FLOW_BANDS = 10, 14, 45


def findings(reading: Reading, _: Query) -> View:
    hits = reading.hits(Query())
    chips = (
        (topic_link(name), leading(n, Query(target=name)))
        for name, n in main_topics(reading)[:_CHIPS]
    )
    coded = int((~np.isnan(reading.expressions.reviewed["verdict"])).sum())
    ranked_anew = bool(reading.expressions.judgement)  # Otherwise the list is stored.
    return view(
        "Findings",
        "findings",
        section(
            "Topics with the most metaphors", columns("topic", "hits"), chips, "chips", unsaved=True
        ),
        None if ranked_anew else _strongest(reading),
        later=ranked_anew and (lambda: [_strongest(reading)]),
        lead=corpus_line(reading),
        figures=[
            ("metaphorical expressions, or hits", leading(len(hits), Query(), len(hits))),
            ("source domains", link(len(np.unique(hits["source"])), "sources")),
            *[("coded", leading(coded, Query(status="coded")))] * bool(coded),
        ],
    )


def _strongest(reading: Reading) -> Section | None:
    listed = strongest(reading.expressions).to_pylist()
    rows = [row for row in listed if row["count"]]
    gone = [row["name"] for row in listed if not row["count"]]  # A frozen list keeps them.
    without = f" These of the frozen list have no hit now: {', '.join(gone)}." * bool(gone)
    if not rows:
        note = "None has words and documents enough to be listed. Open a topic to read its hits."
        note += without
        return remark("The strongest metaphors", note)
    hits = reading.hits(Query())
    hits = hits.take(hits.has("target", {row["target"] for row in rows}))
    examples = hits.take(np.array([_example(hits, row) for row in rows], np.int64))
    places = place_cells(reading, examples["document"], examples["sentence"])
    cards = []
    for row, line, place in zip(rows, sentence_cells(reading, examples), places, strict=True):
        query = Query(row["source"], row["target"])
        counts = leading(row["count"], query), leading(row["documents"], query)
        words = row["nouns"][:5], row["predicates"][:6], "thin evidence" * row["thin"]
        cards.append([link(row["name"], query.route("mapping")), *counts, line, place, *words])
    heads = columns(
        "metaphor", "hits", "documents", "sentence", "place", "nouns", "words", "evidence"
    )
    note = (
        "Ranked by the variety of their words and documents. A program found them: open one and "
        f"read its sentences.{without}"
    )
    return section("The strongest metaphors", heads, cards, "cards", note=note, first=20)


def _example(hits: Hits, mapping: dict[str, Any]) -> int:
    """The clearest hit with the noun in the mapping's name."""
    target, source = (hits.names[end].index(mapping[end]) for end in ("target", "source"))
    rows = np.flatnonzero((hits["target"] == target) & (hits["source"] == source))
    own = hits.take(rows)
    return int(rows[(clarity(own) + own.has("noun", mapping["nouns"][:1])).argmax()])


@lru_cache(4)
def main_topics(reading: Reading) -> list[tuple[str, int]]:
    """Targets by their hits, without those that name no topic: kind, way, part."""
    counted, lang = commonest(reading.hits(Query()), "target"), reading.expressions.lang
    return [(name, count) for name, count in counted if noun_kind(name, lang) != "empty"]


def topics(reading: Reading, _: Query) -> View:
    hits, targets = reading.hits(Query()), reading.expressions.targets
    found = main_topics(reading)
    listed = found[: _LISTED if reading.live else _PACKED]
    own = [each for each in found[len(listed) :] if each[0] in targets.own_names]
    code, size = (
        {name: at for at, name in enumerate(hits.names["target"])},
        len(hits.names["source"]),
    )
    table = np.bincount(
        hits["target"].astype(np.int64) * size + hits["source"], minlength=len(code) * size
    )
    rows = []
    for name, count in [*listed, *own]:
        by_source = table.reshape(-1, size)[code[name]]
        top = [
            hits.names["source"][s]
            for s in np.argsort(-by_source, kind="stable")[:4]
            if by_source[s]
        ]
        sources = [
            link(
                s.upper(),
                Query(s, name).route("mapping"),
                "source",
            )
            for s in top
        ]
        like = [noun for noun in targets.nouns(name) if noun != name][:5]
        rows.append([topic_link(name), leading(count, Query(target=name)), sources, like])
    heads = columns(
        "topic", column("hits", bar="target"), "commonest sources~", "also counted here~"
    )
    note = f"The {len(listed):,} commonest of {many(len(found), 'topic')}. " * (
        len(listed) < len(found)
    )
    note += "The search finds any other." * (bool(note) and reading.live)
    return view(
        "Topics",
        "topics",
        bar_section("By their number of hits", heads, rows, note=note, first=40),
        lead="What is spoken of in metaphors. Nouns that mean much the same are counted together.",
    )


def sources(reading: Reading, _: Query) -> View:
    hits = reading.hits(Query())
    rows = [
        [
            source_link(name),
            leading(count, Query(name)),
            covers(name) if name in DOMAINS else "your own",
        ]
        for name, count in commonest(hits, "source")
    ]
    heads = columns("source", column("hits", bar="source"), "what it covers~")
    return view(
        "Source domains",
        "sources",
        _flow(reading, hits),
        bar_section("Every source", heads, rows, first=60),
        lead="The fields of experience that lend their words."
        if rows
        else "This corpus has no metaphors to show.",
    )


def _flow(reading: Reading, hits: Hits) -> Section | None:
    targets = [name for name, _ in main_topics(reading)[:_FLOW_TARGETS]]
    hits = hits.take(hits.has("target", targets))
    hits = hits.take(
        hits.has("source", [name for name, _ in commonest(hits, "source")[:_FLOW_SOURCES]])
    )
    ends = zip(hits.text("source").to_pylist(), hits.text("target").to_pylist(), strict=True)
    bands = sorted(Counter(ends).items(), key=lambda band: (-band[1], band[0]))[:_FLOW_BANDS]
    queries = [Query(*ends) for ends, _ in bands]
    counts = [leading(count, query) for query, (_, count) in zip(queries, bands, strict=True)]
    figure = figures.flow([(*ends, count) for ends, count in bands])
    nodes = [
        *map(source_link, dict.fromkeys(q.source for q in queries)),
        *map(topic_link, dict.fromkeys(q.target for q in queries)),
    ]
    return section(
        "From the commonest sources to the commonest topics",
        columns("mapping", "hits"),
        (
            [link(mapping_name(reading, q), q.route("mapping")), n]
            for q, n in zip(queries, counts, strict=True)
        ),
        figure=figure | {"links": [counts, nodes]},
        note="A band's width is its number of hits. Click one for its sentences.",
        folded="As a table",
    )


def search(reading: Reading, query: Query) -> View:
    """A topic if it is one, or else a source domain, or else a metaphorical word."""
    expressions, word = reading.expressions, normalise(query.word)
    if word and all(map(expressions.topics.find, filter(None, map(str.strip, word.split(","))))):
        return {"redirect": Query(target=word).route("topic")}
    forms = word, dictionary_form(word or "-", expressions.lang)
    if name := next((form for form in forms if form in expressions.sources.names), None):
        return {"redirect": Query(name).route("source")}
    if lemma := next(filter(reading.has_word, forms), None):
        return {"redirect": Query(word=lemma).route("sentences")}
    if query.word in reading.metadata.rows_of_id:
        return {"redirect": Query(document=query.word).route("document")}
    if name := next(filter(None, map(expressions.sources.listing, forms)), None):
        return {"redirect": Query(name).route("source")}
    near = near_spellings(word, sorted(expressions.topics.usual))
    lead = f"This corpus has no such topic, source domain or metaphorical word.{near}"
    return view(query.word, "", kicker="Not found", lead=lead)

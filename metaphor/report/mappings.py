"""The views of mappings: each one, the findings, and the flow from sources to targets."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from metaphor.analysis.expressions import Expressions
from metaphor.report import figures
from metaphor.report.metaphors import Metaphor
from metaphor.report.views import Section, Views, lines, link, route, section, view, word

_BARS = 12
_FLOW_SOURCES, _FLOW_TARGETS, _FLOW_LINKS = 10, 16, 50


def _words(title: str, counts: Sequence[tuple[str, int]], colour: str) -> Section | None:
    top = counts[:_BARS]
    figure = figures.bars([w for w, _ in top], [n for _, n in top], "hits", colour)
    rows = ((word(text), count) for text, count in counts)
    return section(
        title, [title[:-1].lower(), "hits"], rows, figure if len(top) > 1 else None, style="half"
    )


def mapping_views(
    expressions: Expressions, metaphors: list[Metaphor], sentences: bool
) -> tuple[Views, list[list[Any]]]:
    """Also each one's first line and its document, if sentences are shown."""
    views, first, start = Views(), [], 0
    if not metaphors:
        return views, []
    hits = pa.concat_tables(m.shown for m in metaphors).combine_chunks()
    ids = expressions.documents.table["id"].take(hits["document"]).to_pylist()
    texts = lines(expressions.corpus, hits) if sentences else [None] * len(hits)
    rows = list(zip(texts, ids, map(str, hits["sentence"].to_pylist()), strict=True))
    for metaphor in metaphors:
        own, start = rows[start : start + len(metaphor.shown)], start + len(metaphor.shown)
        first.append(list(own[0][:2]) if own and sentences else [None, None])
        note = f"{len(own):,} of the {metaphor.hits:,} hits." * (len(own) < metaphor.hits)
        columns = ["sentence", "document", "number"]
        concordance = (
            section("Concordance", columns, own, note=note, style="lines")
            if sentences
            else section("Places", ["document", "sentence"], (row[1:] for row in own), note=note)
        )
        views[route(*metaphor.steps)] = view(
            metaphor.name,
            metaphor.facts,
            _words("Nouns", metaphor.counts(0), figures.TARGET),
            _words("Predicates", metaphor.counts(1), figures.SOURCE),
            concordance,
        )
    return views, first


def findings(listed: list[Metaphor], first: list[list[Any]]) -> Section | None:
    rows = (
        (m.link, *line, [w for w, _ in m.counts(0)[:6]], [w for w, _ in m.counts(1)[:6]], m.facts)
        for m, line in zip(listed, first, strict=False)
    )
    columns = ["metaphor", "sentence", "document", "nouns", "predicates", "evidence"]
    note = "Found by a program, and not all are metaphors: open one and read its sentences."
    return section("The strongest metaphors", columns, rows, note=note, style="cards")


def flow_view(metaphors: list[Metaphor]) -> Views:
    totals = Counter[str](), Counter[str]()
    for metaphor in metaphors:
        totals[0][metaphor.source] += metaphor.hits
        totals[1][metaphor.target] += metaphor.hits
    sources, targets = (
        dict(t.most_common(n)) for t, n in zip(totals, (_FLOW_SOURCES, _FLOW_TARGETS), strict=True)
    )
    shown = [m for m in metaphors if m.source in sources and m.target in targets and m.hits][
        :_FLOW_LINKS
    ]
    kind = "source" if metaphors and metaphors[0].steps[0] == "mapping" else "word"
    figure = figures.flow([(m.source, m.target, m.hits) for m in shown])
    figure["links"] = [route(*m.steps) for m in shown]
    ranked = totals[0].most_common()
    return {
        "flow": view(
            "From sources to targets",
            "The commonest sources, on the left, lend their words to the commonest targets. A "
            "band's width is its number of hits."
            if shown
            else "This corpus has no metaphors to show.",
            section(
                "The main flows",
                ["mapping", "hits", "predicates"],
                ((m.link, m.hits, [w for w, _ in m.counts(1)[:5]]) for m in shown),
                figure,
            ),
            section(
                "Every source",
                ["source", "hits"],
                ((link(name.upper(), kind, name), hits) for name, hits in ranked),
                figures.bars(
                    [name.upper() for name, _ in ranked[:30]], [n for _, n in ranked[:30]], "hits"
                ),
            ),
        )
    }

"""The pages of a topic, of a source domain, and of a mapping from one to the other."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from metaphor.analysis import naming
from metaphor.analysis.evidence import clearest_first
from metaphor.analysis.hits import Hits
from metaphor.analysis.lookup import spelled
from metaphor.analysis.mappings import targets_of
from metaphor.analysis.profile import pooled
from metaphor.analysis.tally import Mapping, Tally
from metaphor.errors import MetaphorError
from metaphor.report.lines import HEADS, lines
from metaphor.report.parts import (
    Cell,
    Section,
    View,
    column,
    columns,
    leading,
    link,
    remark,
    run,
    section,
    source_link,
    topic_link,
    view,
)
from metaphor.report.query import Query
from metaphor.report.reading import Reading
from metaphor.report.views.by_group import compared, side_by_side
from metaphor.report.views.over_time import over_time
from metaphor.report.views.shared import bar_section, commonest, mapping_name, word_sections
from metaphor.tagging.domains import DOMAINS, covers

_COLUMNS, _LINES = 6, 5  # sources, by group and over time
_EXAMPLES, _NOUNS, _TARGETS, _PACKED_TARGETS = 5, 12, 100, 25


def topic(reading: Reading, query: Query) -> View:
    expressions, words = reading.expressions, spelled(query.target)
    tally = pooled(expressions, query.selection)
    nouns = [noun for members in tally.hits.members.values() for noun in members]
    words = [_as_counted(reading, word) for word in words]
    query = query.but(target=",".join(words))
    main = sorted(tally.mappings(), key=lambda mapping: (-len(mapping.hits), mapping.source))
    mentions, total, rows = _mentions(reading, query, tally), tally.hits["weight"].sum(), []
    for source, _, hits in main:
        own, counted = query.hits.but(source=source), tally.counted(hits)
        numbers = (
            len(hits),
            counted / float(total) if total else None,
            mentions and 1e3 * counted / mentions,
        )
        words_used = [word for word, _ in commonest(tally.hits.take(hits), "predicate")[:5]]
        rows.append(
            [
                link(source.upper(), own.route("mapping"), "source"),
                *(leading(n, own) for n in numbers),
                words_used,
            ]
        )
    heads = columns("source", column("hits", bar="source"), "share", "rate~", "commonest words~")
    if mentions is None:
        heads, rows = heads[:3] + heads[4:], [row[:3] + row[4:] for row in rows]

    def later() -> Iterator[Section | None]:
        yield side_by_side(reading, query, "topic", tally, main[:_COLUMNS])
        yield over_time(reading, query, "topic", tally, main[:_LINES])
        yield from word_sections(reading, query, tally.hits)

    domain = next(filter(None, map(expressions.sources.listing, words)), None)
    misses = query.hits.but(order="likely").route("code")
    return view(
        query.target.replace(",", ", "),
        "topics",
        bar_section("In whose terms it is spoken of", heads, rows, first=12, note=_thin(tally.hits))
        or remark("In whose terms it is spoken of", "The tagger found no metaphor for it."),
        kicker="Topic",
        lead=run(
            *_pooling(reading, query, words, nouns),
            *_within(query, "topic"),
            domain and run(" As a source, it belongs to ", source_link(domain), "."),
        ),
        figures=[*_counts(query, tally.hits), *_rate(query, tally.hits, mentions)],
        actions=[
            *_actions(reading, query, tally.hits),
            *[link("Look for misses", misses)] * reading.may_code,
        ],
        later=later,
    )


def _as_counted(reading: Reading, word: str) -> str:
    """The dictionary form of a plural, say, if that names the same nouns."""
    find = reading.expressions.topics.find
    if word in reading.expressions.targets.own_names:
        return word
    return next((noun for noun in find(word) if set(find(noun)) == set(find(word))), word)


def _pooling(reading: Reading, query: Query, words: list[str], nouns: list[str]) -> list[Cell]:
    listed = ", ".join([*nouns[:_NOUNS], *["…"] * (len(nouns) > _NOUNS)])
    said = f"Counted together: {listed}. " if len(nouns) > 1 else f"The noun {listed}. "
    if query.only:
        return [said, link("Take in like nouns", query.but(only="").route("topic")), "."]
    if not reading.live or set(nouns) <= {
        n for w in words for n in reading.expressions.topics.find(w)
    }:
        return [said]
    own = ",".join(words)
    return [
        said,
        link(f"Count only “{', '.join(words)}”", query.but(target=own, only="1").route("topic")),
        ".",
    ]


def source(reading: Reading, query: Query) -> View:
    expressions = reading.expressions
    query = query.but(source=expressions.sources.named(spelled(query.source)[0]), target="")
    hits, top = reading.hits(query), _TARGETS if reading.live else _PACKED_TARGETS
    rows = []
    for row in (
        []
        if query.where or reading.brief
        else targets_of(expressions, query.source, top, None).to_pylist()
    ):
        own = Query(query.source, row["target"])
        name = link(row["target"], own.route("mapping"), "target")
        rows.append([name, leading(row["count"], own), row["predicates"][:5]])

    def later() -> Iterator[Section | None]:
        tally = Tally(expressions, hits, [])
        yield over_time(reading, query, "source", tally, tally.mappings(by_target=False))
        yield compared(reading, query, "source", tally)

    about = (
        f"It covers {covers(query.source)}." if query.source in DOMAINS else "A domain of your own."
    )
    return view(
        query.source.upper(),
        "sources",
        bar_section(
            "What is spoken of in its terms",
            columns("topic", column("hits", bar="target"), "commonest words~"),
            rows,
            note=(
                "The most typical first: by the variety of their words and documents, and not by "
                "hits alone."
            ),
            first=12,
        ),
        *word_sections(reading, query, hits),
        kicker="Source domain",
        lead=run(about, *_within(query, "source")),
        figures=_counts(query, hits),
        actions=_actions(reading, query, hits),
        later=later,
    )


def mapping(reading: Reading, query: Query) -> View:
    if not query.source or not query.target:
        raise MetaphorError("A mapping has a source and a target.")
    query = query.but(source=reading.expressions.sources.named(spelled(query.source)[0]))
    tally = pooled(reading.expressions, query.selection)
    hits = tally.hits

    def later() -> Iterator[Section | None]:
        found: list[Mapping] = tally.mappings()
        yield over_time(reading, query, "mapping", tally, found)
        yield compared(reading, query, "mapping", tally)

    examples = lines(reading, clearest_first(hits).take(slice(_EXAMPLES)))
    return view(
        _title(reading, query, hits),
        "findings",
        section("Its clearest sentences", HEADS, examples, "lines", note=_thin(hits), unsaved=True),
        *word_sections(reading, query, hits),
        kicker="Mapping",
        lead=run(
            "The topic ",
            topic_link(query.target, bool(query.only)),
            " in terms of the source domain ",
            source_link(query.source),
            ".",
            *_within(query, "mapping"),
        ),
        figures=[*_counts(query, hits), *_rate(query, hits, _mentions(reading, query, tally))],
        actions=_actions(reading, query, hits),
        later=later,
    )


def _title(reading: Reading, query: Query, hits: Hits) -> str:
    """As `mappings` names it."""
    if not len(hits) or "," in query.target:
        return mapping_name(reading, query)
    label = naming.leading_noun(reading.expressions, query.target, hits)
    return naming.mapping_name(reading.expressions, {"source": query.source, "label": label}, hits)


def _within(query: Query, kind: str) -> list[Cell]:
    whole = link("Show the whole corpus", query.but(where=()).route(kind))
    return [f" Only where {' and '.join(query.where)}. ", whole, "."] * bool(query.where)


def _thin(hits: Hits) -> str:
    return "The evidence is thin: read the sentences, and do not lean on the numbers." * (
        len(hits) < 10
    )


def _counts(query: Query, hits: Hits) -> list[tuple[str, Cell]]:
    size, coded = len(hits), int((~np.isnan(hits["verdict"])).sum())
    documents = len(np.unique(hits["document"]))
    found = [
        ("hits", leading(size, query.hits, size)),
        ("documents", leading(documents, query.hits, size)),
    ]
    uncoded = leading(size - coded, query.hits.but(status="uncoded"), size - coded)
    return found + [("hits not coded", uncoded)] * bool(coded)


def _mentions(reading: Reading, query: Query, tally: Tally) -> int | None:
    """A brief view does without them, since they take a pass over the corpus."""
    (target,) = tally.hits.names["target"]
    return (
        None
        if reading.brief
        else int(tally.mentions(target)[reading.documents.where(query.where)].sum())
    )


def _rate(query: Query, hits: Hits, mentions: int | None) -> list[tuple[str, Cell]]:
    if not mentions:
        return []
    rate = 1e3 * float(hits["weight"].sum(dtype=float)) / mentions
    label = "hits per 1,000 mentions" + ", corrected by a sample" * bool(hits["error"].any())
    return [("mentions", mentions), (label, leading(rate, query.hits, len(hits), kind="rate"))]


def _actions(reading: Reading, query: Query, hits: Hits) -> list[dict[str, Any]]:
    if not len(hits):
        return []
    read = link(
        "Read the sentences" if reading.sentences else "List the places",
        query.hits.route("sentences"),
    )
    coding = [
        link("Code them", query.hits.route("code")),
        link("Draw a sample", query.hits.route("coding")),
    ]
    return [read | {"primary": True}, *coding * reading.may_code]

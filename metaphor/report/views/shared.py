"""Sections and phrases that several views have."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from metaphor.analysis.comparison import FEWEST_HITS
from metaphor.analysis.hits import NO_TARGET, Hits
from metaphor.corpus.languages import language
from metaphor.report import figures
from metaphor.report.parts import (
    Cell,
    Column,
    Section,
    column,
    columns,
    leading,
    link,
    many,
    run,
    section,
)
from metaphor.report.query import Query
from metaphor.report.reading import Reading

_BARS = 25  # in a saved figure
_TESTING_EFFORT, _FEWEST_TESTS = 1_000_000, 100  # documents times mappings; mappings
_WORDS, _PACKED_WORDS = 300, 15


def commonest(hits: Hits, name: str) -> list[tuple[str, int]]:
    """A column's values with their numbers of hits; ties by spelling."""
    counts, names = np.bincount(hits[name]), hits.names[name]
    found = [
        (names[code], int(counts[code]))
        for code in np.flatnonzero(counts)
        if names[code] != NO_TARGET
    ]
    return sorted(found, key=lambda each: (-each[1], each[0]))


def mapping_name(reading: Reading, query: Query) -> str:
    expressions = reading.expressions
    source = expressions.sources.phrase(query.source)
    return language(expressions.lang).naming.format(target=query.target, source=source).upper()


def mapping_link(reading: Reading, row: dict[str, Any]) -> Cell:
    query = Query(row["source"], row["target"])
    return link(mapping_name(reading, query), query.route("mapping"))


def bar_section(
    title: str, heads: list[Column], rows: Sequence[Sequence[Cell]], **more: Any
) -> Section | None:
    """Its second column is drawn as bars, and can be saved as a figure."""
    labels = [row[0]["text"] if isinstance(row[0], dict) else row[0] for row in rows[:_BARS]]
    values = [row[1]["value"] if isinstance(row[1], dict) else row[1] for row in rows[:_BARS]]
    colour = figures.TARGET if heads[1]["bar"] == "target" else figures.SOURCE
    return section(
        title,
        heads,
        rows,
        "bars",
        figure=figures.bars(labels, values, heads[1]["name"], colour),
        **more,
    )


def word_sections(reading: Reading, query: Query, hits: Hits) -> list[Section | None]:
    """Its metaphorical words, and its nouns."""
    found, most = [], _WORDS if reading.live else _PACKED_WORDS
    for title, name, key, colour in (
        ("Words", "predicate", "word", "source"),
        ("Nouns", "noun", "noun", "target"),
    ):
        counted = commonest(hits, name)
        rows = [
            [word, leading(count, query.hits.but(**{key: word}))] for word, count in counted[:most]
        ]
        note = f"The {most} commonest of {len(counted):,}." * (len(counted) > most)
        found.append(
            bar_section(
                title, columns(key, column("hits", bar=colour)), rows, note=note, half=True, first=8
            )
        )
    return found


def testing_limit(reading: Reading, query: Query, kind: str) -> tuple[int | None, Cell]:
    """How many mappings a large corpus can test while its reader waits, and a note if not all."""
    most, hits = max(_FEWEST_TESTS, _TESTING_EFFORT // len(reading.documents)), reading.hits(query)
    pairs = hits["target"].astype(np.int64) * len(hits.names["source"]) + hits["source"]
    if query.size == "all" or (np.bincount(pairs) >= FEWEST_HITS).sum() <= most:
        return None, ""
    more = (
        link("Test all, which takes longer", query.but(size="all").route(kind))
        if reading.live
        else "The command tests all"
    )
    return most, run(
        f" Only the {most:,} commonest mappings were tested, so q differs from the command's. ",
        more,
        ".",
    )


def corpus_line(reading: Reading) -> str:
    read = reading.expressions.run.counters("extract")
    tokens = read["tokens"]
    size = f"{tokens / 1e6:,.1f} million tokens" if tokens >= 1e6 else many(tokens, "token")
    line = f"{many(len(reading.documents), 'document')} of {size}"
    usual, strays = reading.metadata.years
    if len(usual) and usual[0] < usual[-1]:
        line += f", from {usual[0]} to {usual[-1]}"
    elif len(usual):
        line += f", from {usual[0]}"
    if len(strays):
        line += f" (but for {len(strays):,} dated {', '.join(map(str, np.unique(strays)[:3]))})"
    return f"{line}."

"""The hierarchy of concepts. A concept is named in a link by its level and one of its nouns."""

from collections import Counter
from typing import Any

from metaphor.errors import MetaphorError
from metaphor.report.parts import (
    Cell,
    Section,
    View,
    choice,
    column,
    columns,
    link,
    many,
    run,
    topic_link,
    view,
)
from metaphor.report.query import Query
from metaphor.report.reading import Reading
from metaphor.report.views.shared import bar_section

Concept = dict[str, Any]
_OVERVIEW = 12  # concepts; the walk starts at the highest level that has so many
_TYPICAL, _PACKED_NOUNS = 7, 40


def concepts(reading: Reading, query: Query) -> View:
    levels, sizes = reading.concepts, reading.level_sizes
    usual = max((level for level, size in sizes.items() if size >= _OVERVIEW), default=1)
    level = max(1, min(query.number("level") or usual, max(levels)))
    if query.noun:
        return _concept(reading, level, query.noun)
    options = [
        (n, many(sizes[n], "concept"), Query(level=str(n)).route("concepts"))
        for n in sorted(levels, reverse=True)
    ]
    listed = _parts(
        f"Level {level}",
        levels[level],
        list(levels[level]),
        choices=[choice("Show", level, options)],
    )
    lead = (
        "Nouns that take the same predicates, as the clustering found them. Open a concept to go "
        "down a level."
    )
    return view("Concepts", "concepts", listed, lead=lead)


def _link(concept: Concept) -> Cell:
    query = Query(level=str(concept["level"]), noun=concept["nouns"][0])
    return link(concept["label"].upper(), query.route("concepts"))


def _parts(
    title: str, of_noun: dict[str, Concept], nouns: list[str], **more: Any
) -> Section | None:
    """The concepts that some nouns fall into, each with its share of just those nouns."""
    sizes, inside = Counter(of_noun[noun]["nouns"][0] for noun in nouns), set(nouns)
    rows = []
    for first, size in sizes.most_common():
        typical = [noun for noun in of_noun[first]["nouns"] if noun in inside][:_TYPICAL]
        rows.append([_link(of_noun[first]), size, [topic_link(noun) for noun in typical]])
    heads = columns("concept", column("nouns", kind="count", bar="target"), "most typical~")
    return bar_section(title, heads, rows, first=30, **more)


def _concept(reading: Reading, level: int, noun: str) -> View:
    levels = reading.concepts
    if not (concept := levels[level].get(noun)):
        raise MetaphorError(f"'{noun}' is in no concept of this result.")
    nouns = concept["nouns"]
    lead = [
        f"{many(len(nouns), 'noun')}, at ",
        link(f"level {level}", Query(level=str(level)).route("concepts")),
        ".",
    ]
    if above := levels.get(level + 1):
        ((first, _),) = Counter(above[each]["nouns"][0] for each in nouns).most_common(1)
        lead += [" A level up, most of them are in ", _link(above[first]), "."]
    listed = nouns if reading.live else nouns[:_PACKED_NOUNS]
    return view(
        concept["label"].upper(),
        "concepts",
        _parts(
            "Its parts, a level down",
            levels[level - 1],
            nouns,
            note="Each part is counted by its nouns in this concept.",
        )
        if level > 1
        else None,
        bar_section(
            "Its nouns",
            columns("noun", column("mentions", bar="target", help=None)),
            [[topic_link(each), reading.frequency[each]] for each in listed],
            note="The most typical first."
            + f" These are {len(listed)} of them." * (len(listed) < len(nouns)),
        ),
        kicker="Concept",
        lead=run(*lead),
    )

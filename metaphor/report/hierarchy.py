"""The views of the concepts: each level, and each concept between its parent and its parts."""

from collections import defaultdict
from typing import Any

from metaphor.analysis.expressions import Expressions
from metaphor.clustering.profiles import Profiles, question_level
from metaphor.report import figures
from metaphor.report.views import Section, Views, link, many, route, section, view, word

Concept = dict[str, Any]
_OVERVIEW = 12  # concepts; the walk starts at the highest level that has so many
_BARS, _LISTED = 20, 60


def _link(concept: Concept) -> dict[str, str]:
    return link(concept["label"].upper(), "concept", concept["level"], concept["concept"])


def _concepts(title: str, concepts: list[Concept]) -> Section | None:
    rows = ((_link(c), c["size"], [word(noun) for noun in c["nouns"][:7]]) for c in concepts)
    top = concepts[:_BARS]
    figure = figures.bars([c["label"].upper() for c in top], [c["size"] for c in top], "nouns")
    return section(
        title, ["concept", "nouns", "most typical"], rows, figure if len(top) > 2 else None
    )


def concept_views(expressions: Expressions) -> tuple[Views, dict[str, dict[str, str]]]:
    """Also a link to each noun's concept, at the level that questions use."""
    run, profiles, renamed = (
        expressions.run,
        Profiles(expressions.run),
        expressions.judgement.concepts,
    )
    concepts = sorted(run.read("concepts").to_pylist(), key=lambda concept: -concept["size"])
    usual = question_level(run)
    levels, parts = defaultdict[int, list[Concept]](list), defaultdict[Any, list[Concept]](list)
    for concept in concepts:
        if concept["level"] == usual:
            concept["label"] = next(
                (renamed[n] for n in concept["nouns"] if n in renamed), concept["label"]
            )
        levels[concept["level"]].append(concept)
        parts[concept["level"] + 1, concept["parent"]].append(concept)
    by_place = {(concept["level"], concept["concept"]): concept for concept in concepts}

    views = Views()
    for level, listed in levels.items():
        steps = [
            link(len(levels[n]), "concepts", n) if n != level else str(len(listed))
            for n in sorted(levels, reverse=True)
        ]
        lead: list[object] = [
            "Nouns that take the same predicates. Open a concept to go down a level, or choose "
            "how many to see: ",
            steps,
            ".",
        ]
        title = f"Level {level}: {many(len(listed), 'concept')}"
        views[route("concepts", level)] = view("Concepts", {"run": lead}, _concepts(title, listed))
    views["concepts"] = views[
        route("concepts", max((n for n in levels if len(levels[n]) >= _OVERVIEW), default=1))
    ]

    for (level, number), concept in by_place.items():
        lead = [
            f"A concept of {many(concept['size'], 'noun')}, at ",
            link(f"level {level}", "concepts", level),
            ".",
        ]
        if parent := by_place.get((level + 1, concept["parent"])):
            lead += [" It is a part of ", _link(parent), "."]
        nouns = concept["nouns"][:_LISTED]
        counts = [int(profiles.frequency[profiles.row_of[noun]]) for noun in nouns]
        views[route("concept", level, number)] = view(
            concept["label"].upper(),
            {"run": lead},
            _concepts("Its parts, a level down", parts[level, number]),
            section(
                "Its nouns" if len(nouns) == concept["size"] else "Its most typical nouns",
                ["noun", "mentions"],
                zip(map(word, nouns), counts, strict=True),
                figures.bars(nouns[:_BARS], counts[:_BARS], "mentions", figures.TARGET),
            ),
        )
    return views, {noun: _link(concept) for concept in levels[usual] for noun in concept["nouns"]}

"""The views, by the first word of their route."""

from collections.abc import Callable

from metaphor.errors import MetaphorError
from metaphor.report.parts import View
from metaphor.report.query import Query, parse
from metaphor.report.reading import Reading
from metaphor.report.views import coding, concepts, desk, findings, methods, overall, profiles, text

VIEWS: dict[str, Callable[[Reading, Query], View]] = {
    "findings": findings.findings,
    "topics": findings.topics,
    "sources": findings.sources,
    "search": findings.search,
    "topic": profiles.topic,
    "source": profiles.source,
    "mapping": profiles.mapping,
    "trends": overall.trends,
    "groups": overall.groups,
    "concepts": concepts.concepts,
    "sentences": text.sentences,
    "document": text.document,
    "coding": coding.overview,
    "code": desk.desk,
    "refit": coding.refit_preview,
    "methods": methods.methods,
}


def view_at(reading: Reading, route: str) -> View:
    kind, query = parse(route)
    if kind not in VIEWS:
        raise MetaphorError("This link names no view.")
    return VIEWS[kind](reading, query)


def tabs(reading: Reading) -> list[str]:
    present = {
        "trends": bool(reading.metadata.periods),
        "groups": bool(reading.metadata.group_fields),
        "coding": reading.live,
    }
    names = "findings topics sources trends groups concepts sentences coding methods".split()
    return [name for name in names if present.get(name, True)]

"""report.html: the page with its main views packed in, and the sentences behind their numbers."""

import base64
import gzip
import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from metaphor.analysis.evidence import clarity
from metaphor.arrays import Ints
from metaphor.errors import MetaphorError
from metaphor.report import page
from metaphor.report.lines import HEADS, lines
from metaphor.report.parts import View, many, run, section, view
from metaphor.report.query import Query, parse
from metaphor.report.reading import Reading
from metaphor.report.views import tabs, view_at
from metaphor.report.views.text import heading
from metaphor.text import normalise

# How many views of a kind are packed, and how many of those with their groups and periods.
_VIEWS = {"topic": (100, 8), "mapping": (100, 12), "source": (100, 4)}
_BRIEF = (
    "This report leaves out its rates, groups and periods. The command metaphor explore has them."
)
_SEARCHED_TOPICS = 3000
_LINES = 30_000  # that concordances ask for, in all
_QUOTAS = (200, 50, 20, 10, 5, 3, 2, 1)  # of one concordance
_OF_A_FINDING = 100
_SHELF = 400  # entries that are packed, and so unpacked, together


def packed_page(reading: Reading, stamp: str) -> str:
    views = _views(reading)
    routes = {
        cell["link"] for cell in _links(views) if cell["link"].partition("?")[0] == "sentences"
    }
    findings = {cell["link"] for cell in _links(views["findings"])}
    rows = _shown_rows(reading, sorted(routes | {"sentences"}), findings)
    pool = np.unique(np.concatenate([shown for shown, _ in rows.values()]))
    hits = reading.expressions.reviewed.take(pool)
    order = np.argsort(hits["source"], kind="stable")  # so that a concordance needs few shelves
    number = np.argsort(order)
    for route, (shown, count) in rows.items():
        views[route] = _concordance(route, number[np.searchsorted(pool, shown)].tolist(), count)
    for cell in list(_links(views)):
        cell["link"] = _packed_route(cell["link"], views)

    topics = [parse(route)[1].target for route in views if route.startswith("topic?")]
    entries: dict[str, Any] = {
        f"line/{n:07}": line for n, line in enumerate(lines(reading, hits.take(order)))
    }
    entries |= {"words": _words(reading, views, entries)} | views
    index = {"findings": entries.pop("findings"), "topics": topics, "concordance": _CONCORDANCE}
    keys = sorted(entries)
    shelves = [keys[start : start + _SHELF] for start in range(0, len(keys), _SHELF)]
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode
    return page.render(
        reading,
        index | {"shelves": [shelf[0] for shelf in shelves]},
        stamp=stamp,
        shelves=(
            _packed(encode({key: entries[key] for key in shelf}).encode()) for shelf in shelves
        ),
        charts=_packed(page.chart_library()),
    )


def _packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 4, mtime=0)).decode()


def _links(part: Any) -> Iterator[dict[str, Any]]:
    """Every cell with a link, in the order of the page."""
    waiting = [part]
    while waiting:
        if isinstance(part := waiting.pop(), dict):
            if part.get("link"):
                yield part
            part = [value for key, value in part.items() if key not in ("data", "layout", "pieces")]
        waiting += [each for each in reversed(part) if isinstance(each, dict | list | tuple)]


def _views(reading: Reading) -> dict[str, View]:
    """The tabs, and the first topics, mappings and sources that they link to."""
    views = {tab: _whole(view_at(reading, tab)) for tab in tabs(reading) if tab != "sentences"}
    own = (
        Query(target=name).route("topic") for name in sorted(reading.expressions.targets.own_names)
    )
    linked = dict.fromkeys([*own, *(cell["link"] for cell in _links(views))])
    for kind, (most, whole) in _VIEWS.items():
        for number, route in enumerate([r for r in linked if r.startswith(f"{kind}?")][:most]):
            reading.brief = number >= whole
            with suppress(MetaphorError):  # One of the researcher's names may have no noun here.
                found = view_at(reading, route)
                views[route] = (
                    found | {"later": None, "left_out": _BRIEF} if reading.brief else _whole(found)
                )
    reading.brief = False
    waiting = [cell["link"] for cell in _links(views)]
    for route in waiting:
        kind, query = parse(route) if "by=" in route or route.startswith("concepts") else ("", None)
        other_field = (
            query
            and query.by
            and (
                kind == "groups"
                or (reading.metadata.asked_for and query.but(by="").route(kind) in views)
            )
        )
        if route not in views and (kind == "concepts" or other_field):
            views[route] = _whole(view_at(reading, route))
            waiting += [cell["link"] for cell in _links(views[route]) if kind == "concepts"]
    return views


def _whole(found: View) -> View:
    later = found.pop("later", list)
    return found | {"sections": [*found["sections"], *filter(None, later())]}


def _behind(reading: Reading, routes: list[str]) -> Iterator[tuple[str, Ints]]:
    """One topic's routes come one after another, so that its hits are selected once."""
    queries = ((parse(route)[1], route) for route in routes)
    for query, route in sorted(queries, key=lambda each: (each[0].target, each[0].source)):
        with suppress(MetaphorError):  # A group's name that reads as two conditions gets no link.
            hits, rows = reading.rows(query)
            yield route, hits["row"][rows]


def _of_rarer_topics(reading: Reading) -> Iterator[tuple[str, Ints]]:
    """A topic without a page still has its sentences, for the search to find."""
    hits = reading.hits(Query())
    counts, order = np.bincount(hits["target"]), np.argsort(hits["target"], kind="stable")
    rows = np.split(hits["row"][order], np.cumsum(counts))
    for code in np.argsort(-counts, kind="stable")[:_SEARCHED_TOPICS]:
        if counts[code] and (name := hits.names["target"][code]):
            yield Query(target=name).route("sentences"), rows[code]


def _shown_rows(
    reading: Reading, routes: list[str], findings: set[str]
) -> dict[str, tuple[Ints, int]]:
    """For each concordance: its clearest rows of the reviewed table, and its number of hits."""
    clear, found = clarity(reading.expressions.reviewed), {}
    for route, rows in chain(_of_rarer_topics(reading), _behind(reading, routes)):
        count = len(rows)
        if count > _QUOTAS[0] and len(clear) > _LINES:
            rows = rows[np.argpartition(-clear[rows], _QUOTAS[0])[: _QUOTAS[0]]]
        found[route] = rows[np.argsort(-clear[rows], kind="stable")], count
    if len(reading.hits(Query())) <= _LINES:
        return found

    def chosen(quota: int) -> Any:
        packed = np.zeros(len(clear), bool)
        for route, (rows, _) in found.items():
            packed[
                rows[: max(quota, _OF_A_FINDING * (route in findings and "source=" in route))]
            ] = True
        return packed

    packed = next((mask for mask in map(chosen, _QUOTAS[:-1]) if mask.sum() <= _LINES), chosen(1))
    return {route: (rows[packed[rows]], count) for route, (rows, count) in found.items()}


_CONCORDANCE = view(
    "",
    "sentences",
    section("Concordance", HEADS, [], "lines", always=True, first=50),
    kicker="Sentences",
)


def _concordance(route: str, numbers: list[int], count: int) -> View:
    about = heading(parse(route)[1])
    lacking = (
        f"This report has the clearest {len(numbers):,} of these {many(count, 'hit')}. The "
        "command metaphor explore has them all."
    )
    found = {"title": about["title"], "figures": [("hits", count)], "lines": numbers}
    found |= {"lead": run("See ", about["see"][:2], ".")} if about["see"] else {}
    return found | ({"note": lacking} if len(numbers) < count else {})


def _packed_route(route: str, views: dict[str, View]) -> str | None:
    """A view that was left out gives way to its sentences, or to no link at all."""
    kind, _, rest = route.partition("?")
    instead = f"sentences?{rest}" if kind in _VIEWS else route
    return next((each for each in (route, instead) if each in views), None)


def _words(
    reading: Reading, views: dict[str, View], packed_lines: dict[str, Any]
) -> dict[str, str]:
    """Where the search leads: from names, a topic's nouns, and their written forms."""
    expressions, routes = reading.expressions, dict[str, str]()
    topics = {
        parse(route)[1].target: route
        for kind in ("sentences", "topic")
        for route in views
        if route.startswith(f"{kind}?target=") and "&" not in route
    }
    routes |= topics | {
        noun: route for name, route in topics.items() for noun in expressions.targets.nouns(name)
    }
    for name in expressions.sources.names:
        if (route := Query(name).route("source")) in views:
            routes.setdefault(name, route)
    words = {}
    for line, source, noun, *_ in packed_lines.values():
        for text, *role in line["pieces"]:
            if role == ["target"] and noun in routes:
                routes.setdefault(normalise(text), routes[noun])
            elif role == ["source"] and source.lower() in expressions.sources.names:
                words[normalise(text)] = Query(source.lower()).route("source")
    return routes | {
        word: route for word, route in words.items() if word not in routes and route in views
    }

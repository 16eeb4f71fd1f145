"""The whole corpus over time, and by group."""

from collections.abc import Iterator

from metaphor.analysis.tally import Tally
from metaphor.analysis.trends import Timeline
from metaphor.errors import MetaphorError
from metaphor.report import figures
from metaphor.report.parts import Section, View, columns, leading, remark, run, section, view
from metaphor.report.query import Query
from metaphor.report.reading import Reading
from metaphor.report.views.by_group import differences, side_by_side
from metaphor.report.views.over_time import over_time
from metaphor.report.views.shared import mapping_link, testing_limit

_DRAWN, _MOVERS, _PACKED_MOVERS = 15, 500, 50
_SOURCES = 6


def trends(reading: Reading, query: Query) -> View:
    query = Query(period=query.period, where=query.where, size=query.size)
    tally = Tally(reading.expressions, reading.hits(query), [])

    def later() -> Iterator[Section | None]:
        yield _movers(reading, query)

    return view(
        "Trends",
        "trends",
        over_time(
            reading, query, "trends", tally, tally.mappings(by_source=False, by_target=False)
        ),
        lead=(
            "All metaphors together, and the mappings that change. Every topic, source and "
            "mapping has its own series on its page."
        ),
        later=later,
    )


def _movers(reading: Reading, query: Query) -> Section | None:
    title, top = "What rises and falls most", _MOVERS if reading.live else _PACKED_MOVERS
    most, limited = testing_limit(reading, query, "trends")
    try:
        timeline = Timeline(
            Tally(reading.expressions, reading.hits(query)), query.selection, None, reading.unit
        )
        found = timeline.movers(top=top, commonest=most).to_pylist()
    except MetaphorError as error:
        return remark(title, str(error))
    if not found:
        return remark(title, run("No single mapping rises or falls significantly.", limited))
    rows = []
    for row in found:
        own = Query(row["source"], row["target"], where=(*query.where, *reading.metadata.dated))
        hits, change = leading(row["hits"], own), leading(row["change"], own)
        rows.append(
            [
                mapping_link(reading, row),
                hits,
                change,
                row["low"],
                row["high"],
                row["q"],
                row["top_share"],
            ]
        )
    values = ([row[name] for row in found[:_DRAWN]] for name in ("change", "low", "high"))
    unit = f"factor for each {timeline.periods.step}, with its 95% interval"
    figure = figures.factors([row[0]["text"] for row in rows[:_DRAWN]], *values, unit=unit)
    return section(
        title,
        columns("mapping", "hits", "change", "low~", "high~", "q", "top share~"),
        rows,
        figure=figure | {"links": [[row[1] for row in rows[:_DRAWN]]]},
        note=run(
            f"Rates are per mention of the target, and a step is a {timeline.periods.step}. ",
            "At most 5% of these rows are expected by chance.",
            f" These are the first {top}." * (len(rows) == top),
            limited,
        ),
    )


def groups(reading: Reading, query: Query) -> View:
    query = Query(by=query.by, where=query.where, size=query.size)
    tally = Tally(reading.expressions, reading.hits(query), [])
    sources = sorted(tally.mappings(by_target=False), key=lambda mapping: -len(mapping.hits))
    return view(
        "Groups",
        "groups",
        side_by_side(reading, query, "groups", tally, sources[:_SOURCES]),
        lead=(
            "The commonest sources side by side, and the mappings that set a group apart. Every "
            "topic, source and mapping has its groups on its page."
        ),
        later=lambda: [differences(reading, query)],
    )

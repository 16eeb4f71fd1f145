"""Rates over time, with the figures of `trends`."""

from itertools import groupby
from typing import Any

import numpy as np

from metaphor.analysis.hits import ANY
from metaphor.analysis.tally import Mapping, Tally
from metaphor.analysis.trends import Timeline
from metaphor.errors import MetaphorError
from metaphor.report import figures
from metaphor.report.parts import Section, choice, column, columns, leading, remark, section
from metaphor.report.query import Query
from metaphor.report.reading import Reading

_FEWEST_PERIODS, _MOST_PERIODS, _HITS_OF_A_PERIOD = 12, 30, 20
_SERIES = ("rate", "low", "high", "hits", "mentions", "documents", "tokens", "coverage")
_HEADS = columns("rate", "low", "high", "hits", "mentions", "documents~", "tokens~", "coverage~")


def over_time(
    reading: Reading, query: Query, kind: str, tally: Tally, mappings: list[Mapping]
) -> Section | None:
    """One line for each mapping. `kind` is that of the view, which can be had in other periods."""
    widths = reading.metadata.periods
    if not widths or not mappings:
        return None
    fitting = np.clip(
        max(len(m.hits) for m in mappings) / _HITS_OF_A_PERIOD, _FEWEST_PERIODS, _MOST_PERIODS
    )
    width = query.period or next(
        (w for w, size in widths.items() if size <= fitting), [*widths][-1]
    )
    try:
        timeline = Timeline(tally, query.selection, width, reading.unit)
    except MetaphorError as error:
        return remark("Over time", str(error))
    lines, links, rows, several = {}, [], [], len(mappings) > 1
    for source, points in groupby(timeline.series(mappings).to_pylist(), lambda row: row["source"]):
        lines[source.upper()] = series = list(points)
        own = query.hits if source == ANY else query.hits.but(source=source)
        cells = [_cells(own.within(_condition(width, row["period"])), row) for row in series]
        links.append([rate if isinstance(rate, dict) else None for rate, *_ in cells])
        rows += [
            [*[source.upper()] * several, str(row["period"]), *more]
            for row, more in zip(series, cells, strict=True)
        ]
    per = "nouns" if mappings[0].target == ANY else "mentions"
    note = f"Each point is {_spelled(width)}" + ", shown at its start" * (
        width not in ("1", "month")
    )
    note += ". " if several else ", with its 95% interval. "
    options = [(w, _spelled(w), query.but(period=w).route(kind)) for w in widths]
    return section(
        "Over time",
        [*[column("source")] * several, column("period"), *_HEADS],
        rows,
        figure=figures.series(lines, f"hits per 1,000 {per}", not several) | {"links": links},
        note=note + "Click one for its sentences.",
        choices=reading.live and [choice("Periods of", width, options)],
        folded="As a table, with intervals",
    )


def _cells(query: Query, row: dict[str, Any]) -> list[Any]:
    return [
        leading(row[n], query, row["hits"]) if n in ("rate", "hits") else row[n] for n in _SERIES
    ]


def _condition(width: str, period: Any) -> str:
    if not width.isdigit():
        return f"{width}={period}"
    return f"year={period}" + f"..{period + int(width) - 1}" * (width != "1")


def _spelled(width: str) -> str:
    return {"month": "a month", "1": "a year"}.get(width, f"{width} years")

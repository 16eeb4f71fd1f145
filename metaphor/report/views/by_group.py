"""Rates by group, with the figures of `sources --by` and `compare`."""

from typing import Any

import numpy as np

from metaphor.analysis.comparison import compare_groups
from metaphor.analysis.hits import ANY
from metaphor.analysis.tally import Mapping, Tally, rates
from metaphor.analysis.units import groups_of
from metaphor.errors import MetaphorError
from metaphor.report import figures
from metaphor.report.parts import (
    Section,
    choice,
    column,
    columns,
    leading,
    link,
    many,
    remark,
    run,
    section,
)
from metaphor.report.query import Query
from metaphor.report.reading import Reading
from metaphor.report.views.shared import mapping_link, testing_limit

_PACKED, _PACKED_TESTS = 12, 30  # groups
_PACKED_FIELDS = 2
_DRAWN = 15  # rows of a figure
_DIFFERENCES, _PACKED_DIFFERENCES = 500, 50


def field_of(reading: Reading, query: Query) -> str | None:
    return (
        reading.documents.field(query.by)
        if query.by
        else next(iter(reading.metadata.group_fields), None)
    )


def _choices(reading: Reading, query: Query, kind: str, by: str) -> list[dict[str, Any]]:
    metadata = reading.metadata
    most = None if reading.live or metadata.asked_for else _PACKED_FIELDS
    fields = dict.fromkeys([*metadata.group_fields[:most], by])
    return [choice("By", by, [(name, name, query.but(by=name).route(kind)) for name in fields])]


def side_by_side(
    reading: Reading, query: Query, kind: str, tally: Tally, mappings: list[Mapping]
) -> Section | None:
    """A row for each group, and a column of bars for each mapping. They share their target."""
    if not (by := field_of(reading, query)) or not mappings:
        return None
    title, choices = f"By {by}", _choices(reading, query, kind, by)
    try:
        group, values = groups_of(reading.expressions, by, reading.documents.where(query.where))
    except MetaphorError as error:
        return remark(title, str(error), choices=choices)

    def sums(rows: Any, weights: Any = None) -> Any:
        return np.bincount(group[rows] + 1, weights, len(values) + 1)[1:]

    mentions = sums(..., tally.mentions(mappings[0].target))
    hits = [sums(tally.document[m.hits]) for m in mappings]
    counted = [sums(tally.document[m.hits], tally.hits["weight"][m.hits]) for m in mappings]
    order = [at for at in np.argsort(-mentions, kind="stable").tolist() if mentions[at]]
    listed, per = (
        order if reading.live else order[:_PACKED],
        "nouns" if mappings[0].target == ANY else "mentions",
    )
    rows, grid = [], []
    for at in listed:
        own = query.hits.within(f"{by}={values[at]}")
        grid.append([rates(each[at], mentions[at], 0)["per_thousand_mentions"] for each in counted])
        cells = [
            leading(rate, own.but(source=m.source), int(n[at]), title=many(int(n[at]), "hit"))
            for m, rate, n in zip(mappings, grid[-1], hits, strict=True)
        ]
        name = (
            link(values[at], own.route(kind))
            if reading.live and kind != "groups"
            else str(values[at])
        )
        rows.append([name, int(mentions[at]), *cells])
    names = [m.source.upper() for m in mappings]
    heads = [column(name, kind="rate", bar="source") for name in names]
    if reading.live and query.target:
        heads = [
            h | {"link": query.hits.but(source=m.source, by=by).route("mapping")}
            for h, m in zip(heads, mappings, strict=True)
        ]
    note = f"Hits per 1,000 {per}. A rate that rests on few {per} is a matter of chance"
    note += (
        ": a source's own page has intervals and tests." if reading.live and query.target else "."
    )
    return section(
        title,
        [column(by), column(per, kind="count"), *heads],
        rows,
        figure=figures.grid(
            [values[at] for at in listed[:_DRAWN]], names, grid[:_DRAWN], f"hits per 1,000 {per}"
        ),
        style="grid",
        note=note + _left_out(len(listed), len(order)),
        choices=choices,
        first=10,
    )


def compared(reading: Reading, query: Query, kind: str, tally: Tally) -> Section | None:
    """One mapping, or one source, in every group. A report has no time to test hundreds."""
    if not (by := field_of(reading, query)) or not len(tally.hits):
        return None
    if not reading.live and len(reading.documents.codes(by)[1]) > _PACKED_TESTS:
        return side_by_side(
            reading, query, kind, tally, tally.mappings(by_target=bool(query.target))
        )
    title, choices = f"By {by}", _choices(reading, query, kind, by)
    selection = query.but(target=query.target or ANY).selection
    try:
        top = None if reading.live else _PACKED
        found = compare_groups(
            reading.expressions, selection, by, reading.unit_for(by), top=top
        ).to_pylist()
    except MetaphorError as error:
        return remark(title, str(error), choices=choices)
    found = [row for row in found if row["mentions"]]
    rows = []
    for row in found:
        own = query.hits.within(f"{by}={row['group']}")
        rate, hits, ratio = (
            leading(row[n], own, row["hits"]) for n in ("per_thousand_mentions", "hits", "ratio")
        )
        verdict = ("more" if (row["low"] or 0) > 1 else "less") if row["significant"] else ""
        rows.append(
            [
                str(row["group"]),
                rate,
                hits,
                row["mentions"],
                ratio,
                row["low"],
                row["high"],
                row["q"],
                verdict,
            ]
        )
    differing = sum(row["significant"] for row in found)
    note = "Each group against all the others, with the figures of the command compare. "
    note += (
        "The significant differences come first." if differing else "No difference is significant."
    )
    return section(
        title,
        columns(
            by,
            column("rate", bar="source"),
            "hits",
            "mentions~",
            "ratio",
            "low~",
            "high~",
            "q",
            "differs~",
        ),
        rows,
        "grid",
        figure=_ratios([row[0] for row in rows], found),
        note=note + f" A report has {_PACKED} groups at most." * (len(found) == top),
        choices=choices,
        first=10,
    )


def differences(reading: Reading, query: Query) -> Section | None:
    """What one group uses significantly more than the others."""
    if not (by := field_of(reading, query)):
        return None
    title, top = (
        "What one group uses more than the others",
        _DIFFERENCES if reading.live else _PACKED_DIFFERENCES,
    )
    most, limited = testing_limit(reading, query, "groups")
    try:
        found = compare_groups(
            reading.expressions, query.selection, by, reading.unit_for(by), top=top, commonest=most
        ).to_pylist()
    except MetaphorError as error:
        return remark(title, str(error))
    if not found:
        return remark(
            title, run("No single mapping differs significantly between the groups.", limited)
        )
    rows: list[list[Any]] = []
    for row in found:
        own = Query(row["source"], row["target"], where=(*query.where, f"{by}={row['group']}"))
        ratio, hits = leading(row["ratio"], own), leading(row["hits"], own)
        rows.append(
            [
                str(row["group"]),
                mapping_link(reading, row),
                hits,
                ratio,
                row["low"],
                row["high"],
                row["q"],
                row["top_share"],
            ]
        )
    labels = [f"{row[0]}: {row[1]['text']}" for row in rows]
    return section(
        title,
        columns(by, "mapping", "hits", "ratio", "low~", "high~", "q", "top share~"),
        rows,
        figure=_ratios(labels, found) | {"links": [[row[2] for row in rows[:_DRAWN]]]},
        note=run(
            "Rates are per mention of the target. At most 5% of these rows are expected by chance.",
            f" These are the first {top}." * (len(rows) == top),
            limited,
        ),
    )


def _ratios(labels: list[Any], rows: list[dict[str, Any]]) -> figures.Figure:
    values = [[row[name] for row in rows[:_DRAWN]] for name in ("ratio", "low", "high")]
    return figures.factors(labels[:_DRAWN], *values, unit="rate ratio, with its 95% interval")


def _left_out(listed: int, groups: int) -> str:
    return f" These are the {listed} largest of {groups:,} groups." * (listed < groups)

"""The views that need metadata: trends, and groups side by side."""

from itertools import groupby
from typing import Any

import numpy as np

from metaphor.analysis import statistics
from metaphor.analysis.comparison import FEWEST_HITS, compare_groups
from metaphor.analysis.design import Design
from metaphor.analysis.documents import PERIODS, Documents
from metaphor.analysis.expressions import Selection
from metaphor.analysis.tally import Tally
from metaphor.analysis.trends import Timeline
from metaphor.analysis.units import units_of
from metaphor.report import figures
from metaphor.report.views import Section, Views, link, many, route, section, view

Row = dict[str, Any]
_UNIT = "hits per 1,000 mentions"
_PERIODS, _MOVERS, _SERIES = 24, 20, 40
_HITS_OF_A_PERIOD = 1500
_FIELDS, _GROUPS, _SOURCES = 4, 6, 10
_NO_GROUPS = {
    "id",
    "file",
    "title",
    "year",
    "date",
    "year_as_given",
    "sentences",
    "tokens",
    *PERIODS,
}


def _mapping(row: Row) -> dict[str, str]:
    name = f"{row['target']} as {row['source']}".upper()
    return link(name, "mapping", row["source"], row["target"])


def _over_time(rows: list[Row], title: str, width: int, unit: str) -> Section | None:
    columns = ["rate", "low", "high", "hits", "mentions", "documents", "tokens", "coverage"]
    note = (
        f"Each point is {many(width, 'year')}, shown at its start, with a 95% interval, which "
        f"may run off the top. The unit is the {unit}. The table has the text behind each point, "
        "and its coverage: the share of nouns that the run knows."
    )
    cells = ([str(row["period"]), *(row[name] for name in columns)] for row in rows)
    return section(
        title, ["period", *columns], cells, figures.series({"": rows}, _UNIT), note, "folded"
    )


def add_trends(views: Views, tally: Tally, unit: str | None) -> None:
    """A view of what changes; and a series in the views of sources and of the main mappings."""
    documents = tally.documents
    if "year" not in documents.fields or len(years := documents.codes("year")[1]) < 2:
        return
    periods = np.clip(len(tally.document) // _HITS_OF_A_PERIOD, _PERIODS // 2, _PERIODS)
    widths = (w for w in (1, 2, 5, 10, 25, 50, 100) if years[-1] - years[0] < w * periods)
    if not (width := next(widths, None)):
        return
    timeline = Timeline(tally, Selection(), width, unit)
    unit = units_of(documents, unit).field
    if len(np.unique(timeline.periods.codes[timeline.periods.codes >= 0])) < 2:
        return
    # As `trends` finds them with no options.
    movers = Timeline(tally, Selection(), None, unit).movers().to_pylist()
    wanted = {(row["source"], row["target"]) for row in movers[:_MOVERS]}
    common = sorted(tally.mappings(), key=lambda mapping: -len(mapping.hits))
    chosen = [
        m
        for at, m in enumerate(common)
        if m[:2] in wanted or (at < _SERIES and len(m.hits) >= FEWEST_HITS)
    ]
    for (source, target), rows in groupby(
        timeline.series(chosen).to_pylist(), lambda r: (r["source"], r["target"])
    ):
        if found := views.get(route("mapping", source, target)):
            found["sections"].append(_over_time(list(rows), "Over time", width, unit))

    sources = sorted(tally.mappings(by_target=False), key=lambda mapping: -len(mapping.hits))
    for source, rows in groupby(timeline.series(sources).to_pylist(), lambda row: row["source"]):
        found = views.setdefault(route("source", source), view(source.upper(), ""))
        found["sections"].append(_over_time(list(rows), "Over time", width, unit))
    overall = timeline.series(tally.mappings(by_source=False, by_target=False)).to_pylist()
    columns = ["change", "low", "high", "q", "hits"]
    top = movers[:_MOVERS]
    change, low, high = ([row[key] for row in top] for key in columns[:3])
    figure = figures.intervals(
        [_mapping(row)["text"] for row in top],
        {"": (change, low, high)},
        "factor for each decade",
        True,
    )
    lead: list[object] = [] if movers else ["No single mapping rises or falls significantly. "]
    lead += [
        "Each source has its own series: ",
        [link(m.source.upper(), "source", m.source) for m in sources],
        ".",
    ]
    views["trends"] = view(
        "Trends",
        {"run": lead},
        section(
            "What rises and falls most",
            ["mapping", *columns],
            ([_mapping(row), *(row[name] for name in columns)] for row in movers),
            figure,
            "Rates are per mention of the target. At most 5% of these are expected by chance.",
        ),
        _over_time(overall, "All tagged expressions", width, unit),
    )


def grouping_fields(documents: Documents) -> list[str]:
    """Those whose values recur, the ones with the fewest values first."""
    sizes = {}
    for name in sorted(set(documents.fields) - _NO_GROUPS):
        codes, values = documents.codes(name)
        recurring = np.bincount(codes[codes >= 0], minlength=1) >= 3
        if recurring.sum() >= 2 and isinstance(values[0], str):
            sizes[name] = len(values)
    return sorted(sizes, key=sizes.__getitem__)[:_FIELDS]


def group_views(tally: Tally, fields: list[str], unit: str | None) -> Views:
    views = Views()
    for field in fields:
        others = [link(f, "groups", f) if f != field else f for f in fields]
        lead = {"run": ["Compare by ", others, "."]} if len(fields) > 1 else ""
        same = unit and tally.documents.field(unit) == tally.documents.field(field)
        sections = _groups(tally, field, "document" if same else unit)
        views[route("groups", field)] = view(f"Groups by {field}", lead, *sections)
        views.setdefault("groups", views[route("groups", field)])
    return views


def _groups(tally: Tally, field: str, unit: str | None) -> list[Section | None]:
    codes, values = tally.documents.codes(field)
    sizes = np.bincount(codes[codes >= 0], minlength=len(values))
    amounts = np.bincount(codes + 1, tally.documents.tokens, len(values) + 1)[1:]
    largest = np.argsort(-amounts * (sizes >= min(3, np.sort(sizes)[-2])), kind="stable")[
        : min(_GROUPS, max(2, (sizes >= 3).sum()))
    ]
    names, place = [values[code] for code in largest], np.full(len(values) + 1, -1)
    place[largest] = np.arange(len(largest))
    units = units_of(tally.documents, unit, field)
    design = Design.of(units.codes, place[codes], 0 * codes)

    sources = sorted(tally.mappings(by_target=False), key=lambda m: -len(m.hits))[:_SOURCES]
    rates = [
        [
            [None if v is None else 1e3 * v for v in estimate]
            for estimate in statistics.group_rates(design.cells(tally, m, "mention"), len(names))
        ]
        for m in sources
    ]
    by_group: dict[str, Any] = {
        str(name): tuple(zip(*(row[at] for row in rates), strict=True))
        for at, name in enumerate(names)
    }
    rows = (
        [link(m.source.upper(), "source", m.source), str(name), *estimate]
        for m, row in zip(sources, rates, strict=True)
        for name, estimate in zip(names, row, strict=True)
    )
    scope = f"The {len(names)} of {len(values):,} groups that have the most text. " * (
        len(names) < len(values)
    )
    note = f"{scope}Lines are 95% intervals. The unit is the {units.field}."
    figure = figures.intervals(
        [m.source.upper() for m in sources], by_group, "hits per 1,000 nouns"
    )
    differences = compare_groups(
        tally.expressions, Selection(where={field: names}), field, unit
    ).to_pylist()
    columns = ["ratio", "low", "high", "q", "hits", "top_unit", "top_share"]
    return [
        section(
            "The commonest sources, side by side",
            ["source", field, "rate", "low", "high"],
            rows,
            figure,
            note + " No single mapping differs significantly between them." * (not differences),
            "folded",
        ),
        section(
            "What one group uses more than the others",
            [field, "mapping", *(name.replace("_", " ") for name in columns)],
            (
                [str(row["group"]), _mapping(row), *(row[name] for name in columns)]
                for row in differences
            ),
            note="Rates are per mention of the target. At most 5% of these are expected by chance.",
        ),
    ]

"""Figures as Plotly specifications, for the page and for notebooks alike."""

import html
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

Figure = dict[str, Any]
Numbers = Sequence[float | None]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
SOURCE, TARGET, GREY = "#0072b2", "#c4560a", "#6b7280"
_COLOURS = (SOURCE, TARGET, "#009e73", "#cc79a7", "#000000", "#e69f00")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down")
_LONGEST_LABEL = 38
_MOST_TICKS = 7
_AXIS = {"automargin": True, "fixedrange": True, "gridcolor": "#ebeae6", "zerolinecolor": "#b8b8b4"}
TEMPLATE = {
    "layout": {
        "font": {"family": "Helvetica, Arial, sans-serif", "size": 12, "color": "#1d2026"},
        "paper_bgcolor": "#ffffff",
        "plot_bgcolor": "#ffffff",
        "margin": {"l": 8, "r": 16, "t": 12, "b": 8},
        "xaxis": _AXIS | {"title": {"standoff": 8, "font": {"size": 12}}},
        "yaxis": _AXIS | {"title": {"standoff": 8, "font": {"size": 12}}, "ticklabelstandoff": 6},
        "hoverlabel": {"bgcolor": "#ffffff"},
        "showlegend": False,
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
    }
}


def _label(text: object) -> str:
    """Plotly reads tags in labels, so corpus text must not hold any."""
    text = str(text)
    short = text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
    return html.escape(short, quote=False)


def _named_ticks(labels: Sequence[object]) -> dict[str, Any]:
    """Two labels may be the same."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(map(_label, labels))}
    return ticks | {"showgrid": False, "zeroline": False}


def _rows(labels: Sequence[object]) -> dict[str, Any]:
    return _named_ticks(labels) | {"range": [len(labels) - 0.5, -0.5]}


def bars(labels: Sequence[object], values: Numbers, unit: str, colour: str = SOURCE) -> Figure:
    trace = {"type": "bar", "orientation": "h", "x": list(values), "hoverinfo": "x"}
    whole = all(isinstance(value, int) and value < 6 for value in values)
    return {
        "data": [trace | {"marker": {"color": colour}}],
        "layout": {
            "height": 64 + 22 * len(labels),
            "xaxis": {"title": {"text": unit}, "tickformat": ",~r"}
            | ({"dtick": 1} if whole else {}),
            "yaxis": _rows(labels),
        },
    }


def grid(
    rows: Sequence[object], columns: Sequence[object], values: Sequence[Numbers], unit: str
) -> Figure:
    trace = {"type": "heatmap", "z": values, "zmin": 0, "showscale": False, "xgap": 2, "ygap": 2}
    look = {"colorscale": [[0, "#f4f8fb"], [1, SOURCE]], "texttemplate": "%{z:.3r}"}
    xaxis = _named_ticks(columns) | {"side": "top", "title": {"text": unit}}
    layout = {"height": 90 + 26 * len(rows), "xaxis": xaxis, "yaxis": _rows(rows)}
    return {"data": [trace | look], "layout": layout}


def _errors(values: Numbers, low: Numbers, high: Numbers) -> dict[str, Any]:
    def gaps(ends: Numbers) -> list[float | None]:
        pairs = zip(values, ends, strict=True)
        return [None if a is None or b is None else abs(b - a) for a, b in pairs]

    return {"array": gaps(high), "arrayminus": gaps(low), "width": 0, "thickness": 1.5}


def factors(
    labels: Sequence[object], values: Numbers, low: Numbers, high: Numbers, *, unit: str
) -> Figure:
    """Ratios with their intervals, on a logarithmic axis with a line at 1."""
    ends = [value for value in (*values, *low, *high, 1) if value]
    ticks = logarithmic_ticks(min(ends), max(ends))
    trace = {"type": "scatter", "mode": "markers", "x": list(values), "y": list(range(len(labels)))}
    look = {"marker": {"color": SOURCE, "size": 8}, "hovertemplate": "%{x:.3r}<extra></extra>"}
    xaxis = {
        "type": "log",
        "tickvals": ticks,
        "ticktext": [f"{tick:,g}" for tick in ticks],
        "tickangle": 0,
    }
    at_one = {"type": "line", "x0": 1, "x1": 1, "yref": "paper", "y0": 0, "y1": 1}
    span = math.log10(min(ends)), math.log10(max(ends))
    margin = 0.04 * (span[1] - span[0]) + 0.01
    return {
        "data": [trace | look | {"error_x": _errors(values, low, high)}],
        "layout": {
            "height": 76 + 24 * len(labels),
            "xaxis": xaxis
            | {"title": {"text": unit}, "range": [span[0] - margin, span[1] + margin]},
            "yaxis": _rows(labels),
            "shapes": [at_one | {"line": {"color": GREY, "width": 1}}],
        },
    }


def logarithmic_ticks(low: float, high: float) -> list[float]:
    """Round values, about evenly apart, and few enough for a narrow figure."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    near = [0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.4, 1.6, 1.8], [0.6, 0.7, 0.8, 1, 1.2, 1.5, 1.8]
    scales = [*near] if low > 0.5 and high < 2 else []
    steps = (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3)
    scales += [[float(f"{step}e{power}") for power in powers for step in each] for each in steps]
    scales += [[10.0**power for power in powers if power % every == 0] for every in range(1, 100)]
    fitting = ([tick for tick in scale if low <= tick <= high] for scale in scales)
    return next(ticks for ticks in fitting if len(ticks) <= _MOST_TICKS)


def series(lines: dict[str, list[dict[str, Any]]], unit: str, intervals: bool = True) -> Figure:
    """From the rows of `trends`. A line breaks where a period has no text."""
    data, periods = [], []
    for number, (name, rows) in enumerate(lines.items()):
        periods = [p if isinstance(p := row["period"], int | float) else _label(p) for row in rows]
        rate, low, high = ([row[key] for row in rows] for key in ("rate", "low", "high"))
        colour, style = _COLOURS[number % len(_COLOURS)], _SYMBOLS[number % len(_SYMBOLS)]
        errors = {"error_y": _errors(rate, low, high) | {"color": f"rgba({_rgb(colour)},0.45)"}}
        trace = {
            "type": "scatter",
            "mode": "lines+markers",
            "name": _label(name),
            "x": periods,
            "y": rate,
        }
        look = {"marker": {"color": colour, "symbol": style, "size": 7}, "line": {"width": 1.5}}
        hover = "%{x}: %{y:.3r}" + "<extra></extra>" * (len(lines) == 1)
        data.append(trace | look | {"hovertemplate": hover} | (errors if intervals else {}))
    # One period with next to no text must not flatten all the others.
    top = max((row["rate"] or 0 for rows in lines.values() for row in rows), default=0)
    highest = max((row["high"] or 0 for rows in lines.values() for row in rows), default=0)
    limit = 1.05 * (min(highest, 2 * top or highest) if intervals else top) or 1
    yaxis = {"title": {"text": unit}, "range": [-0.03 * limit, limit]}
    layout = {
        "height": 330,
        "showlegend": len(lines) > 1,
        "xaxis": _time_axis(periods),
        "yaxis": yaxis,
    }
    return {"data": data, "layout": layout}


def _time_axis(periods: Sequence[Any]) -> dict[str, Any]:
    """Where one gap would take up most of the axis, the periods stand side by side."""
    numeric = not any(isinstance(period, str) for period in periods)
    gaps = [b - a for a, b in pairwise(periods)] if numeric else []
    if numeric and (len(gaps) < 3 or 2 * max(gaps) <= sum(gaps)):
        few = {"tickvals": periods} if len(periods) <= _MOST_TICKS else {}
        return {"showgrid": False, "tickformat": "d"} | few
    return {"showgrid": False, "type": "category", "nticks": 12}


def _rgb(colour: str) -> str:
    return ",".join(map(str, bytes.fromhex(colour[1:])))


def flow(links: Sequence[tuple[str, str, float]]) -> Figure:
    """Sources on the left and targets on the right. One word may stand on both sides."""
    sources = list(dict.fromkeys(source for source, _, _ in links))
    targets = list(dict.fromkeys(target for _, target, _ in links))
    trace = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": ",d",
        "textfont": {"shadow": "none", "size": 13},
        "node": {
            "label": [_label(name.upper()) for name in (*sources, *targets)],
            "color": [SOURCE] * len(sources) + [TARGET] * len(targets),
            "line": {"width": 0},
            "thickness": 12,
            "pad": 14,
        },
        "link": {
            "source": [sources.index(link[0]) for link in links],
            "target": [len(sources) + targets.index(link[1]) for link in links],
            "value": [link[2] for link in links],
            "color": "rgba(0,114,178,0.14)",
            "hovercolor": "rgba(0,114,178,0.5)",
        },
    }
    return {"data": [trace], "layout": {"height": 80 + 34 * max(len(sources), len(targets))}}

"""Figures as Plotly specifications, for the report and for notebooks alike."""

import html
from collections.abc import Sequence
from typing import Any

Figure = dict[str, Any]
Numbers = Sequence[float | None]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
SOURCE, TARGET, GREY = "#0072b2", "#c4560a", "#6b7280"
_COLOURS = (SOURCE, TARGET, "#009e73", "#cc79a7", "#000000", "#e69f00")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down")
_LONGEST_LABEL = 30
_AXIS = {"automargin": True, "fixedrange": True, "gridcolor": "#e8e8e6", "zerolinecolor": "#b8b8b4"}
TEMPLATE = {
    "layout": {
        "font": {"family": "Helvetica, Arial, sans-serif", "size": 13, "color": "#1c1f24"},
        "paper_bgcolor": "#ffffff",
        "plot_bgcolor": "#ffffff",
        "margin": {"l": 8, "r": 12, "t": 12, "b": 8},
        "xaxis": _AXIS | {"title": {"standoff": 8}},
        "yaxis": _AXIS | {"title": {"standoff": 8}, "ticklabelstandoff": 6},
        "showlegend": False,
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
    }
}


def _label(text: object) -> str:
    """Plotly reads tags in labels, so corpus text must not hold any."""
    text = str(text)
    short = text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
    return html.escape(short, quote=False)


def _categories(labels: Sequence[object]) -> dict[str, Any]:
    """An axis with the first label at its top. Two labels may be the same."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": list(map(_label, labels)),
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


def bars(labels: Sequence[object], values: Numbers, unit: str, colour: str = SOURCE) -> Figure:
    trace = {"type": "bar", "orientation": "h", "x": list(values), "hoverinfo": "x"}
    whole = all(isinstance(value, int) and value < 6 for value in values)
    return {
        "data": [trace | {"marker": {"color": colour}}],
        "layout": {
            "height": 64 + 24 * len(labels),
            "xaxis": {"title": {"text": unit}} | ({"dtick": 1} if whole else {}),
            "yaxis": _categories(labels),
        },
    }


def _errors(values: Numbers, low: Numbers, high: Numbers) -> dict[str, Any]:
    def gaps(ends: Numbers) -> list[float | None]:
        pairs = zip(values, ends, strict=True)
        return [None if a is None or b is None else round(abs(b - a), 5) for a, b in pairs]

    return {"array": gaps(high), "arrayminus": gaps(low), "width": 0, "thickness": 1.5}


def intervals(
    labels: Sequence[object],
    groups: dict[str, tuple[Numbers, Numbers, Numbers]],
    unit: str,
    ratio: bool = False,
) -> Figure:
    """For each label, every group's value with its interval. A `ratio` gets a line at 1."""
    data = []
    for number, (name, (values, low, high)) in enumerate(groups.items()):
        shift, style = 0.7 * ((number + 0.5) / len(groups) - 0.5), number % len(_COLOURS)
        data.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": _label(name),
                "x": list(values),
                "y": [round(row + shift, 3) for row in range(len(labels))],
                "error_x": _errors(values, low, high),
                "marker": {"color": _COLOURS[style], "symbol": _SYMBOLS[style], "size": 8},
                "hoverinfo": "x+name" if len(groups) > 1 else "x",
            }
        )
    scale = {"type": "log", "tickformat": "~g"} if ratio else {"rangemode": "tozero"}
    at_one = {"type": "line", "x0": 1, "x1": 1, "yref": "paper", "y0": 0, "y1": 1}
    between = [
        {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": row - 0.5, "y1": row - 0.5}
        for row in range(1, len(labels) if len(groups) > 1 else 0)
    ]
    return {
        "data": data,
        "layout": {
            "height": 100 + len(labels) * (15 + 11 * len(groups)),
            "showlegend": len(groups) > 1,
            "xaxis": {"title": {"text": unit}} | scale,
            "yaxis": _categories(labels),
            "shapes": [at_one | {"line": {"color": GREY, "width": 1}}] * ratio
            + [line | {"line": {"color": "#d8d8d4", "width": 1}} for line in between],
        },
    }


def series(lines: dict[str, list[dict[str, Any]]], unit: str) -> Figure:
    """From the rows of `trends`. A line breaks where a period has no text."""
    data = []
    for number, (name, rows) in enumerate(lines.items()):
        periods = [p if isinstance(p := row["period"], int | float) else _label(p) for row in rows]
        rate, low, high = ([row[key] for row in rows] for key in ("rate", "low", "high"))
        colour, style = _COLOURS[number % len(_COLOURS)], _SYMBOLS[number % len(_SYMBOLS)]
        data.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": _label(name),
                "x": periods,
                "y": rate,
                "error_y": _errors(rate, low, high) | {"color": colour},
                "marker": {"color": colour, "symbol": style, "size": 7},
                "line": {"width": 1.5},
                "hoverinfo": "x+y",
            }
        )
    # One period with next to no text must not flatten all the others.
    top = max((row["rate"] or 0 for rows in lines.values() for row in rows), default=0)
    highest = max((row["high"] or 0 for rows in lines.values() for row in rows), default=0)
    limit = 1.05 * min(highest, 2 * top or highest) or 1
    yaxis = {"title": {"text": unit}, "range": [-0.02 * limit, limit]}
    xaxis = {"showgrid": False, "tickformat": "d"}
    layout = {"height": 340, "showlegend": len(lines) > 1, "xaxis": xaxis, "yaxis": yaxis}
    return {"data": data, "layout": layout}


def flow(links: Sequence[tuple[str, str, float]]) -> Figure:
    """Sources on the left and targets on the right. One word may stand on both sides."""
    sources = list(dict.fromkeys(source for source, _, _ in links))
    targets = list(dict.fromkeys(target for _, target, _ in links))
    trace = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": ",d",
        "textfont": {"shadow": "none", "size": 14},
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
            "color": "rgba(0,114,178,0.16)",
            "hovercolor": "rgba(0,114,178,0.5)",
        },
    }
    return {"data": [trace], "layout": {"height": 80 + 34 * max(len(sources), len(targets))}}

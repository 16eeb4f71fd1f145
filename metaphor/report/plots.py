"""A question's result as a figure, for notebooks."""

from itertools import groupby
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure

from metaphor.errors import MetaphorError
from metaphor.report import figures

_ROWS, _SERIES, _LINKS = 25, 4, 50


def plot(result: pd.DataFrame) -> Figure:
    """A Plotly figure of what mappings, targets, sources, concepts, tag, compare or trends gave."""
    if result.empty:
        raise MetaphorError("The result has no rows, so there is nothing to plot.")
    rows = result.astype(object).where(result.notna(), None).to_dict("records")
    return Figure(_figure(result, rows)).update_layout(template=figures.TEMPLATE)


def _name(row: dict[str, Any]) -> str:
    return f"{row['target']} as {row['source']}".upper()


def _figure(result: pd.DataFrame, rows: list[dict[str, Any]]) -> figures.Figure:
    columns, top = set(result.columns), rows[:_ROWS]
    if {"period", "rate"} <= columns:
        lines = [(name, list(points)) for name, points in groupby(rows, _name)]
        return figures.series(dict(lines[:_SERIES]), "rate, with its 95% interval")
    if key := next((key for key in ("ratio", "change") if {key, "low"} <= columns), None):
        labels = [f"{row['group']}: {_name(row)}" if "group" in row else _name(row) for row in top]
        values, low, high = ([row[name] for row in top] for name in (key, "low", "high"))
        return figures.factors(labels, values, low, high, unit=key)
    if {"source", "target", "marked"} <= columns:
        ends = result.value_counts(["source", "target"])[:_LINKS]
        if len(ends) > 1:  # One mapping is shown by its words.
            return figures.flow([(s, t or "no target", int(n)) for (s, t), n in ends.items()])
    if {"rank", "score"} <= columns:
        labels = [row.get("name") or row["label"].upper() for row in top]
        return figures.bars(labels, [row["score"] for row in top], "score")
    if {"concept", "noun", "frequency"} <= columns:
        by = "noun" if result["concept"].nunique() == 1 else "label"
        counts = result.groupby(by)["frequency"].sum().nlargest(_ROWS)
        return figures.bars(counts.index, counts.tolist(), "mentions", figures.TARGET)
    if {"predicate", "marked"} <= columns:
        counts = result["predicate"].value_counts()[:_ROWS]
        return figures.bars(counts.index, counts.tolist(), "hits")
    raise MetaphorError("This is not a result that can be plotted. Keep its columns as they came.")

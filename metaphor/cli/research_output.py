"""Tagged expressions, comparisons and trends, printed for people."""

from __future__ import annotations

import shlex
from itertools import groupby
from typing import Any

from metaphor.cli import output
from metaphor.cli.output import note, plain

Row = dict[str, Any]
_SERIES = 4
_RATE = {"mention": "per_thousand_mentions", "token": "per_million_tokens"}
_UNIT = {"mention": "per 1,000 mentions", "token": "per million tokens"}
_BAR = 24  # characters


def _name(row: Row) -> str:
    ends = ("anything" if row[end] == "any" else row[end] for end in ("target", "source"))
    return " as ".join(filter(None, ends)).upper()


def _number(value: float | None) -> str:
    if value is None:
        return "∞"
    return f"{value:,.0f}" if value >= 100 else f"{round(value, 4):.3g}"


def _interval(row: Row, key: str) -> str:
    if row["low"] is None:
        return "no estimate"
    return f"×{_number(row[key])} ({_number(row['low'])} to {_number(row['high'])})"


def _test(row: Row) -> str:
    return f"q {row['q']:.1g}" + ", not significant" * (not row["significant"])


def _hits(row: Row, side: str = "") -> str:
    text = f"{row[f'hits{side}']:,} hit{'s' * (row[f'hits{side}'] != 1)}"
    if row.get("precision") is not None:
        text += f" ({row['precision']:.0%} count, as judged)"
    if top := row[f"top_unit{side}"]:
        text += f", {row[f'top_share{side}']:.0%} from {top}"
    return text


def _evidence(row: Row, side: str = "") -> list[Any]:
    if not row[f"example{side}"]:
        return []
    words = f"{plain(row[f'nouns{side}'][:4])} through {plain(row[f'predicates{side}'][:5])}"
    example = output.sentence(row[f"example{side}"], True)
    return [words, example.append(f" ({plain(row[f'document{side}'])})", "dim")]


def show_tagged(rows: list[Row]) -> None:
    for row in rows:
        flags = [flag for flag in ("negated", "quoted") if row[flag]]
        facts = [f"{row['score'] or 0:.2f}", row["document"], f"sentence {row['sentence']}", *flags]
        text = output.sentence(row["marked"], "before" not in row)
        output.entry(_name(row), plain(facts), [row.get("before"), text, row.get("after")])


def show_groups(rows: list[Row], per: str, run: str, by: str, asked: Row) -> None:
    for row in rows:
        own, others = (row[f"{side}{_RATE[per]}"] or 0 for side in ("", "others_"))
        rates = f"{_number(own)} against the others' {_number(others)} {_UNIT[per]}; {_hits(row)}"
        facts = f"{_interval(row, 'ratio')}, {_test(row)}"
        output.entry(f"{row['group']}: {_name(row)}", facts, [rates, *_evidence(row)])
    if rows:
        row = rows[0]
        words = ["metaphor", "tag", run, "--source", row["source"], "--target", row["target"]]
        words += ["--concept"] * bool(asked["concept"] or not asked["target"])
        words += ["--min-score", str(asked["min_score"])] * bool(asked["min_score"])
        for condition in *asked["where"], f"{by}={row['group']}":
            words += ["--where", condition]
        note(f"\nThe first row's sentences: {plain(shlex.join(words))}")


def show_two_runs(rows: list[Row], per: str) -> None:
    for row in rows:
        lines = []
        for side in "_a", "_b":
            rate = _number(row[_RATE[per] + side] or 0)
            lines += [f"{side[1].upper()}: {rate} {_UNIT[per]}; {_hits(row, side)}"]
            lines += _evidence(row, side)[1:]
        facts = f"{row['status']}; A against B {_interval(row, 'ratio')}, {_test(row)}"
        output.entry(_name(row), facts, lines)


def show_movers(rows: list[Row]) -> None:
    for row in rows:
        facts = f"{row['direction']} {_interval(row, 'change')}, {_test(row)}"
        output.entry(_name(row), facts, [_hits(row), *_evidence(row)])


def show_series(rows: list[Row], per: str) -> None:
    if not rows:
        note("No expression fits, so there is no series.")
    series = [list(points) for _, points in groupby(rows, _name)]
    for points in series[:_SERIES]:
        most = max(point["rate"] or 0 for point in points) or 1
        output.console().print(f"\n{plain(_name(points[0]))}, {_UNIT[per]}", style="bold")
        names = ["period", "rate", "", "95% interval", "hits", "mentions", "tokens", "coverage"]
        output.grid(names, [_point(point, most) for point in points])
    if len(series) > _SERIES:
        others = ", ".join(points[0]["source"] for points in series[_SERIES:])
        note(f"\n--source or --format csv gives the other sources: {plain(others)}.")


def _point(row: Row, most: float) -> list[object]:
    if not row["documents"]:
        return [row["period"], None, "no text", *[None] * 5]
    amounts = [row["hits"], row["mentions"], row["tokens"], f"{row['coverage'] or 0:.0%}"]
    if row["rate"] is None:
        return [row["period"], None, "no mention", None, *amounts]
    bar, interval = "█" * round(_BAR * row["rate"] / most), map(_number, (row["low"], row["high"]))
    return [row["period"], row["rate"], bar, " to ".join(interval), *amounts]

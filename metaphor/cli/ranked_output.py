"""Mappings, targets and a topic's profile, printed for people."""

from itertools import groupby
from typing import Any

from metaphor.cli import output
from metaphor.cli.output import note, plain

Row = dict[str, Any]
_WORDS = 6
_GROUPS = 6  # that fit side by side


def show_ranked(rows: list[Row], heading: str) -> None:
    from rich.text import Text

    if not rows:
        return
    output.console().print(f"{plain(heading)} (method: {rows[0]['method']})\n", style="bold")
    for row in (row for row in rows if row.get("group") is None):
        lines = [
            row["nouns"],
            Text.assemble(("through ", "dim"), plain(row["predicates"][:_WORDS])),
            output.sentence(row["example"], True).append(f" ({plain(row['document'])})", "dim"),
        ]
        output.entry(f"{row['rank']:>2}. {_title(row, rows)}", _facts(row), lines)
    if "group" in rows[0]:
        _show_groups([row for row in rows if row["group"] is not None])


def _title(row: Row, rows: list[Row]) -> str:
    pooled = "share" not in row and len({other["source"] for other in rows}) > 1
    return str(row.get("name") or row["label"] + f" as {row['source']}" * pooled).upper()


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _facts(row: Row) -> str:
    facts = f"{_many(row['count'], 'hit')} in {_many(row['documents'], 'document')}"
    if "share" in row:
        facts += f", {row['share'] or 0:.0%}, {row['per_thousand_mentions']:.3g} per 1,000 mentions"
    else:
        facts += f", score {row['score']:.3g}"
    if "stability" in row:
        facts += f", stability {row['stability']:.2f}"
    if row["thin"]:
        return f"{facts}; thin evidence"
    return facts + "; literal, or one fixed phrase" * bool(row.get("doubtful"))


def _show_groups(rows: list[Row]) -> None:
    by_source = [list(group) for _, group in groupby(rows, lambda row: row["source"])]
    sizes = [row["mentions"] for row in by_source[0]]
    shown = sorted(sorted(range(len(sizes)), key=lambda at: -sizes[at])[:_GROUPS])
    output.console().print("\nBy group: hits per 1,000 mentions (hits, share)\n", style="bold")
    table: list[list[object]] = [
        [own[0]["source"], *(_cell(own[at]) for at in shown)] for own in by_source
    ]
    table.append(["(mentions)", *(f"{sizes[at]:,}" for at in shown)])
    output.grid(["source", *(str(by_source[0][at]["group"]) for at in shown)], table)
    left = f" These are the {_GROUPS} of {len(sizes):,} groups with the most mentions." * (
        len(sizes) > _GROUPS
    )
    note(f"\n~ marks thin evidence. `metaphor compare` tests the differences.{left}")


def _cell(row: Row) -> str:
    if not row["count"]:
        return "0" if row["mentions"] else ""
    rate = f"{'~' * row['thin']}{row['per_thousand_mentions']:.3g}"
    return f"{rate} ({row['count']:,}, {row['share'] or 0:.0%})"

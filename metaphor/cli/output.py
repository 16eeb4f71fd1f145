"""Printing rows: a table for people, CSV and JSON for programs."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import pyarrow as pa
    from rich.console import Console
    from rich.text import Text

_MOST_ROWS = 50
_CELLS_AT_ONCE = 1 << 20
_AROUND = 45  # characters of a sentence on each side of its marked words
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print.")
]


def note(message: str) -> None:
    print(message, file=sys.stderr)


def console() -> Console:
    from rich.console import Console

    return Console(
        highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else 110
    )


def export(tables: Iterable[pa.Table], form: Format) -> bool:
    """Write CSV or JSON if that was asked for; return whether it was."""
    if form is Format.table:
        return False
    from metaphor.store.export import csv_lines, json_lines

    sys.stdout.flush()
    for text in (csv_lines if form is Format.csv else json_lines)(tables):
        sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
    return True


def in_pieces(table: pa.Table) -> Iterable[pa.Table]:
    """Text is made a piece at a time, so that a large table is never all Python objects."""
    rows = max(1, _CELLS_AT_ONCE // table.num_columns)
    return (table[start : start + rows] for start in range(0, max(1, len(table)), rows))


def show(tables: Iterable[pa.Table], form: Format, most: int | None = _MOST_ROWS) -> None:
    if export(tables, form):
        return
    rows: list[dict[str, Any]] = []
    for table in tables:
        names = table.column_names
        rows += table[: most and most + 1 - len(rows)].to_pylist()
        if most and len(rows) > most:
            note(f"The first {most} rows; --format csv or json gives all.")
            break
    grid(names, [list(row.values()) for row in rows[:most]])


def grid(names: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(names):
        numeric = any(type(row[index]) in (int, float) for row in rows)
        table.add_column(Text(plain(name)), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(value)) for value in row))
    console().print(table)


def plain(value: object) -> str:
    """A value as text that cannot steer the terminal."""
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 1 else f"{value:.2f}"
    if isinstance(value, bytes):
        return f"({len(value)} bytes)"
    return "" if value is None else _CONTROLS.sub(" ", str(value))


def sentence(marked: str, shorten: bool = False) -> Text:
    """A sentence with its **marked** words in colour or, off a terminal, still marked."""
    from rich.text import Text

    marked = plain(marked)
    if shorten:
        start, end = max(0, marked.find("**") - _AROUND), marked.rfind("**") + _AROUND
        before = "…" + marked[start:].partition(" ")[2] if start else marked
        cut = len(marked) - end
        marked = before[:-cut].rpartition(" ")[0] + "…" if cut > 0 else before
    if not sys.stdout.isatty():
        return Text(marked)
    return Text.assemble(
        *((s, "bold cyan" if n % 2 else "") for n, s in enumerate(marked.split("**")))
    )


def entry(title: str, facts: str, lines: Sequence[object]) -> None:
    """A heading, with lines indented below it."""
    from rich.text import Text

    out = console()
    out.print(Text.assemble((plain(title), "bold"), (f"  {facts}", "dim")))
    for line in filter(None, lines):
        for wrapped in (line if isinstance(line, Text) else Text(plain(line))).wrap(
            out, out.width - 4
        ):
            wrapped.rstrip()
            out.print(Text("    ") + wrapped)

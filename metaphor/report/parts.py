"""The parts that views are made of. assets/script/ shows them, and works nothing out."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from metaphor.report.query import Query

Cell = Any  # text, a number, a list of cells, or what the functions below return
Column = dict[str, Any]
Section = dict[str, Any]
View = dict[str, Any]
Later = Callable[[], Iterable[Section | None]]  # sections that take a while, and so follow

_INTERVAL = "are the ends of a 95% interval."
# How each column's numbers are rounded, and what its name means.
_TERMS = {
    "hits": ("count", None),
    "documents": ("count", None),
    "tokens": ("count", None),
    "items": ("count", None),
    "mentions": ("count", "counts the target's nouns, in metaphors or not."),
    "share": ("share", "is the part of all these hits."),
    "rate": ("rate", "is hits per 1,000 mentions, corrected by any coded sample."),
    "low": ("rate", None),
    "high": ("rate", None),
    "ratio": ("rate", "is the group's rate over that of all the others; blank is infinite."),
    "change": ("rate", "is the factor by which the rate grows in one step; under 1 it falls."),
    "q": (
        "chance",
        "is the false discovery rate at which the row is reported; under 0.05 counts as "
        "significant.",
    ),
    "coverage": (
        "share",
        "is the share of nouns that the run knows; distrust a rate that moves with it.",
    ),
    "top share": ("share", "is the part of the hits that the one most prolific unit has."),
}


def column(name: str, term: str = "", **more: Any) -> Column:
    """A `minor` one is hidden on a narrow screen. `bar` names the colour of its bars."""
    kind, meaning = _TERMS.get(term or name, (None, None))
    if name == "high":
        more["label"], meaning = "low, high", _INTERVAL
    return {"name": name} | {k: v for k, v in ({"kind": kind, "help": meaning} | more).items() if v}


def columns(*names: str | Column) -> list[Column]:
    """A name that ends in ~ is of a minor column."""
    return [column(n.rstrip("~"), minor=n[-1] == "~") if isinstance(n, str) else n for n in names]


def link(text: object, route: str | None, role: str = "") -> Cell:
    return {"text": str(text), "link": route} | ({"role": role} if role else {})


def leading(value: float | None, query: Query, hits: int | None = 1, **more: Any) -> Cell:
    """A number that leads to the sentences behind it, if there are any."""
    return (
        {"value": value, "link": query.route("sentences"), **more}
        if hits and value is not None
        else value
    )


def run(*cells: Cell) -> Cell:
    return {"run": [cell for cell in cells if cell]}


def topic_link(name: str, only: bool = False) -> Cell:
    return link(name, Query(target=name, only="1" * only).route("topic"), "target")


def source_link(name: str) -> Cell:
    return link(name.upper(), Query(source=name).route("source"), "source")


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def choice(
    label: str, chosen: object, options: Iterable[tuple[object, str, str]]
) -> dict[str, Any]:
    """Other forms of a view: each option is a value, its text and its route."""
    listed = [{"text": text, "link": route, "chosen": v == chosen} for v, text, route in options]
    return {"label": label, "options": listed}


def field(name: str, label: str, value: str, about: str | Sequence[Sequence[str]] = "") -> Cell:
    """Of a form. `about` is a hint for typing, or pairs of a value and its text to choose from."""
    return {
        "name": name,
        "label": label,
        "value": value,
        "hint" if isinstance(about, str) else "options": about,
    }


def section(
    title: str,
    heads: Sequence[Column],
    rows: Iterable[Sequence[Cell]],
    style: str = "table",
    always: bool = False,
    **more: Any,
) -> Section | None:
    """None if there are no rows, unless it is to be there `always`."""
    found = {"title": title, "columns": heads, "rows": list(rows), "style": style}
    return found | {k: v for k, v in more.items() if v} if found["rows"] or always else None


def remark(title: str, note: Cell, **more: Any) -> Section | None:
    return section(title, [], [], always=True, note=note, **more)


def view(title: str, tab: str, *sections: Section | None, **more: Any) -> View:
    found = {"title": title, "tab": tab, "sections": list(filter(None, sections))}
    return found | {key: value for key, value in more.items() if value}

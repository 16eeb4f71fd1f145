"""Arguments and options that several commands share, and opening a run."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from metaphor.api.results import Tables

RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run folder.")]
Source = Annotated[list[str] | None, typer.Option(help="A source domain, or one of its words.")]
Target = Annotated[
    list[str] | None,
    typer.Option(help="A noun, a name or a phrase; several with commas; or `any`."),
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="CONDITION", help='Such as country=FRA,ITA or "year>=1990". Repeatable.'),
]
Concept = Annotated[bool, typer.Option("--concept", help="Take the target's whole concept.")]
LeastScore = Annotated[
    float | None,
    typer.Option(
        "--min-score", help="Count expressions from this score up, not from the usual cut."
    ),
]
Unit = Annotated[
    str | None,
    typer.Option(metavar="FIELD", help="What is independent, such as the author."),
]
Context = Annotated[int, typer.Option(min=0, max=100, help="Sentences on each side.")]


def opened(run: str) -> Tables:
    from metaphor.api.results import Tables

    return Tables.open(run)


def selection(
    source: list[str] | None,
    target: list[str] | None,
    where: list[str] | None,
    concept: bool,
    min_score: float | None,
) -> dict[str, Any]:
    """The options that choose expressions, as the API takes them."""
    ends = {"source": source or (), "target": target or (), "where": where or ()}
    return ends | {"concept": concept, "min_score": min_score}

"""Arguments and options that several commands share, and opening a run."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from metaphor.cli.output import note

if TYPE_CHECKING:
    from metaphor.analysis.expressions import Selection
    from metaphor.mappings.questions import Questions

RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run folder.")]
Source = Annotated[list[str] | None, typer.Option(help="A source domain, or one of its words.")]
Target = Annotated[list[str] | None, typer.Option(help="A noun, several with commas, or `any`.")]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="CONDITION", help='Such as country=FRA,ITA or "year>=1990". Repeatable.'),
]
Concept = Annotated[bool, typer.Option("--concept", help="Take the target's whole concept.")]
LeastScore = Annotated[
    float | None, typer.Option("--min-score", help="The least score of an expression: 0.9.")
]
Unit = Annotated[
    str | None,
    typer.Option(metavar="FIELD", help="What is independent: the author, else the document."),
]
Context = Annotated[int, typer.Option(min=0, max=100, help="Sentences on each side.")]


def questions(run: str) -> Questions:
    from metaphor.mappings.questions import Questions
    from metaphor.store.reader import StoredRun

    return Questions(StoredRun.open(run), note)


def selection(
    source: list[str] | None,
    target: list[str] | None,
    where: list[str] | None,
    concept: bool,
    min_score: float | None,
) -> Selection:
    from metaphor.analysis.expressions import Selection

    least = Selection.min_score if min_score is None else min_score
    return Selection(source or (), target or (), where or (), concept, least)

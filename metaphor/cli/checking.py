"""The commands that measure how good a run's answers are."""

from typing import Annotated

import typer

from metaphor.cli import output
from metaphor.cli.options import (
    Concept,
    LeastScore,
    RunArgument,
    Target,
    Where,
    opened,
    selection,
)
from metaphor.cli.output import Format, FormatOption, note
from metaphor.errors import MetaphorError

Methods = Annotated[
    list[str] | None, typer.Option("--method", help="Repeat for several. All three by default.")
]


def evaluate(
    run: RunArgument,
    gold: Annotated[
        list[str],
        typer.Argument(
            help="Association lists, MetaNet folders, labelled pairs, or a folder of them."
        ),
    ],
    methods: Methods = None,
    form: FormatOption = Format.table,
) -> None:
    """Recall with its control, and F1, against known metaphors."""
    output.show([opened(run).evaluate(gold, methods)], form, None)


def judge(
    run: RunArgument,
    sheets: Annotated[list[str] | None, typer.Argument(help="Filled sheets, one a judge.")] = None,
    out: Annotated[
        str | None, typer.Option(help="Write a blank sheet here (.csv or .tsv).")
    ] = None,
    sources: Annotated[
        list[str] | None,
        typer.Option("--source", help="Sources to ask about; without any, the strongest mappings."),
    ] = None,
    methods: Methods = None,
    expressions: Annotated[
        bool, typer.Option("--expressions", help="Sample tagged expressions, not mappings.")
    ] = False,
    by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Sample expressions from each group.")
    ] = None,
    target: Target = None,
    where: Where = None,
    concept: Concept = False,
    min_score: LeastScore = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, help="Rows: 5 a source or 20 mappings; 30 a group or 100 expressions."),
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Write a blind sheet for judges, or read filled ones into precision and kappa."""
    if bool(sheets) == bool(out):
        raise MetaphorError(
            "Give --out SHEET to write a blank sheet, or filled sheets to read them."
        )
    if out and (expressions or by or target or where):
        asked = selection(sources, target, where, concept, min_score)
        count = opened(run).expression_sheet(out, by=by, top=top, **asked)
        note(
            f"Wrote {count} expressions to {out}. Each "
            "judge fills a copy: 1 under `accept` if the marked words are a metaphor from that "
            "source; else 0."
        )
    elif out:
        count = opened(run).judging_sheet(out, sources or [], methods, top)
        note(
            f"Wrote {count} mappings to {out}. Each judge fills a copy: 1 under `accept` if the "
            "nouns form a recognisable concept, in a different domain from the source, with a "
            "natural metaphorical expression to show for it; else 0."
        )
    else:
        output.show([opened(run).judge(sheets or [])], form, None)

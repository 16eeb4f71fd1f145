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
    sample: Annotated[
        str | None, typer.Option(metavar="NAME", help="Write a sample that was drawn before.")
    ] = None,
    coder: Annotated[
        str,
        typer.Option(metavar="NAME", help="Whose sheet it is. By default, the file's name says."),
    ] = "",
    decisions: Annotated[
        bool, typer.Option("--decisions", help="List every coder's decisions.")
    ] = False,
    drop: Annotated[
        str | None, typer.Option(metavar="NAME", help="Take back a sample, or a coder's decisions.")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Write a blind sheet or read filled ones; with neither, show precision and agreement."""
    if sum(map(bool, (sheets, out, decisions, drop))) > 1:
        raise MetaphorError("Give one of: --out SHEET, filled sheets to read, --decisions, --drop.")
    answers = opened(run)
    if out and (expressions or by or target or where or sample or coder):
        asked = selection(sources, target, where, concept, min_score)
        count = answers.expression_sheet(out, by=by, top=top, sample=sample, coder=coder, **asked)
        note(
            f"Wrote {count} expressions to {out}. Each judge fills a copy: 1 under `accept` if the "
            "word is a metaphor, 0 if not, and ? if it is borderline. They may correct `source` "
            "and `target`, and add a missed word in a copy of its sentence's row."
        )
    elif out:
        count = answers.judging_sheet(out, sources or [], methods, top)
        note(
            f"Wrote {count} mappings to {out}. Each judge fills a copy: 1 under `accept` if the "
            "nouns form a recognisable concept, in a different domain from the source, with a "
            "natural metaphorical expression to show for it; else 0."
        )
    elif drop:
        answers.drop(drop)
    else:
        table = answers.decisions() if decisions else answers.judge(sheets or [], coder=coder)
        if not table and not decisions:
            raise MetaphorError(
                "No sample is coded yet. Give --out SHEET to write a blank sheet, or filled sheets "
                "to read them; or code in the browser, with `metaphor explore`."
            )
        output.show([table], form, None)


def refit(
    run: RunArgument,
    use: Annotated[
        bool | None,
        typer.Option("--use/--drop", help="Let it score the uncoded hits from now on, or stop."),
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Learn from your decisions which uncoded hits to trust, and show what that gains."""
    gain = opened(run).refit(use)
    if use is not False:
        output.show([gain], form, None)

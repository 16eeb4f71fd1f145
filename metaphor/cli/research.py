"""The commands that count metaphorical expressions: who uses which, and when."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from metaphor.cli import output, research_output
from metaphor.cli.options import (
    Concept,
    Context,
    LeastScore,
    RunArgument,
    Source,
    Target,
    Unit,
    Where,
    opened,
    selection,
)
from metaphor.cli.output import Format, FormatOption, note

_ROWS = 20
Within = Annotated[
    str | None, typer.Option(metavar="FIELD", help="Compare only texts that share this field.")
]
Per = Annotated[str, typer.Option(help="Test rates per `mention` of the target, or per `token`.")]
Every = Annotated[bool, typer.Option("--all", help="Also the rows that are not significant.")]
Top = Annotated[
    int | None, typer.Option(min=1, help=f"The most rows: {_ROWS} in a table, else all.")
]


class TagFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    conllu = "conllu"


def _most(top: int | None, form: str) -> int | None:
    return top or (_ROWS if form == Format.table else None)


def tag(
    run: RunArgument,
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT]...", help="New text, raw or parsed.")
    ] = None,
    source: Source = None,
    target: Target = None,
    where: Where = None,
    concept: Concept = False,
    min_score: LeastScore = None,
    context: Context = 0,
    all_words: Annotated[
        bool, typer.Option("--all-words", help="Every content word with its scores, literal too.")
    ] = False,
    metadata: Annotated[str | None, typer.Option(help="A table for the new text.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of the new text, if not UTF-8.")] = None,
    top: Top = None,
    form: Annotated[
        TagFormat, typer.Option("--format", case_sensitive=False, help="How to print.")
    ] = TagFormat.table,
) -> None:
    """Every metaphorical expression, in the corpus or in new text."""
    options = selection(source, target, where, concept, min_score)
    options |= {"all_words": all_words, "metadata": metadata, "encoding": encoding}
    if form is TagFormat.conllu:
        for text in opened(run).conllu(inputs or [], top=top, **options):
            sys.stdout.buffer.write(text.encode())
        return
    table = opened(run).tag(inputs or [], context=context, top=_most(top, form), **options)
    if not len(table):
        note("No expression fits. A lower --min-score takes in less sure ones.")
    if not output.export(output.in_pieces(table), Format(form)):
        research_output.show_tagged(table.to_pylist())


def compare(
    run: RunArgument,
    other: Annotated[
        str | None, typer.Argument(metavar="[RUN_B]", help="Another corpus or language.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="FIELD", help="What makes the groups.")] = None,
    source: Source = None,
    target: Target = None,
    where: Where = None,
    concept: Concept = False,
    unit: Unit = None,
    within: Within = None,
    per: Per = "mention",
    dictionary: Annotated[
        str | None, typer.Option(metavar="FILE", help="Word pairs, to match two runs' nouns.")
    ] = None,
    min_score: LeastScore = None,
    every: Every = False,
    top: Top = None,
    form: FormatOption = Format.table,
) -> None:
    """Which mappings one group uses more than the others, or one run more than another."""
    asked = selection(source, target, where, concept, min_score)
    asked |= {"by": by, "unit": unit, "within": within, "per": per, "dictionary": dictionary}
    table = opened(run).compare(other, all=every, top=_most(top, form), **asked)
    if output.export([table], form):
        return
    if other:
        research_output.show_two_runs(table.to_pylist(), per)
    else:
        research_output.show_groups(table.to_pylist(), per, run, by or "", asked)


def trends(
    run: RunArgument,
    source: Source = None,
    target: Target = None,
    where: Where = None,
    concept: Concept = False,
    by: Annotated[
        str | None, typer.Option(help="week, month, year, decade, a number of years, or a field.")
    ] = None,
    unit: Unit = None,
    within: Within = None,
    per: Per = "mention",
    movers: Annotated[
        bool, typer.Option("--movers", help="What rises and falls, in place of the series.")
    ] = False,
    min_score: LeastScore = None,
    every: Every = False,
    top: Top = None,
    form: FormatOption = Format.table,
) -> None:
    """A source's or a target's rate by period; with neither, what rises and falls most."""
    asked = selection(source, target, where, concept, min_score)
    asked |= {"by": by, "unit": unit, "within": within, "per": per}
    series = not movers and (source or target)
    table = opened(run).trends(
        movers=movers, all=every, top=top if series else _most(top, form), **asked
    )
    if output.export([table], form):
        return
    if series:
        research_output.show_series(table.to_pylist(), per)
    else:
        research_output.show_movers(table.to_pylist())


def features(
    run: RunArgument,
    source: Source = None,
    target: Target = None,
    where: Where = None,
    concept: Concept = False,
    per: Annotated[
        str | None, typer.Option(help="Rates per million `token`s or thousand `mention`s.")
    ] = None,
    min_documents: Annotated[int, typer.Option(min=1, help="Leave out rarer mappings.")] = 2,
    min_score: LeastScore = None,
    form: FormatOption = Format.table,
) -> None:
    """A matrix of documents by mappings, for scikit-learn and R."""
    asked = selection(source, target, where, concept, min_score)
    table = opened(run).features(per=per, min_documents=min_documents, **asked)
    if not output.export(output.in_pieces(table), form):
        note(
            f"{len(table):,} documents by {table.num_columns - 1:,} mappings. This is one corner; "
            "--format csv gives all."
        )
        output.show([table.select(range(min(5, table.num_columns)))[:10]], form)

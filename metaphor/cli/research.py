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
    questions,
    selection,
)
from metaphor.cli.output import Format, FormatOption, note
from metaphor.errors import MetaphorError

Within = Annotated[
    str | None, typer.Option(metavar="FIELD", help="Compare only texts that share this field.")
]
Per = Annotated[str, typer.Option(help="Test rates per `mention` of the target, or per `token`.")]
Every = Annotated[bool, typer.Option("--all", help="Also the rows that are not significant.")]
Top = Annotated[int | None, typer.Option(min=1, help="The most rows: 20 in a table, else all.")]


class TagFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    conllu = "conllu"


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
    metadata: Annotated[str | None, typer.Option(help="A table for the new text.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of the new text, if not UTF-8.")] = None,
    top: Top = None,
    form: Annotated[
        TagFormat, typer.Option("--format", case_sensitive=False, help="How to print.")
    ] = TagFormat.table,
) -> None:
    """Every metaphorical expression, in the corpus or in new text."""
    from metaphor.analysis import tagging
    from metaphor.pipeline.new_text import expressions_in

    asked = selection(source, target, where, concept, min_score)
    options = {"metadata": metadata, "encoding": encoding}
    with expressions_in(questions(run), inputs or [], **options) as expressions:
        found = tagging.find_tagged(expressions, asked)
        most = top or (research_output.ROWS if form is TagFormat.table else None)
        note(research_output.counted(len(found.hits), "expression", most))
        found = found._replace(hits=found.hits[:most])
        if form is TagFormat.conllu:
            for text in tagging.as_conllu(expressions, found, asked):
                sys.stdout.buffer.write(text.encode())
            return
        table = tagging.tagged_table(expressions, found, context)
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
    from metaphor.analysis.comparison import compare_groups
    from metaphor.analysis.expressions import Expressions
    from metaphor.analysis.two_runs import compare_runs

    if bool(other) == bool(by) or (within if other else dictionary):
        raise MetaphorError(
            "Compare groups with `compare RUN --by FIELD [--within FIELD]`, or two runs with "
            "`compare RUN_A RUN_B [--dictionary FILE]`."
        )
    asked, first = selection(source, target, where, concept, min_score), Expressions(questions(run))
    if other:
        second = Expressions(questions(other))
        table = compare_runs(first, second, asked, unit, per, dictionary, every)
    else:
        table = compare_groups(first, asked, by or "", unit, within, per, every)
    if other and not len(table):
        note("No mapping has hits enough in these runs. --all shows the rare ones.")
    if not output.export([table[:top]], form):
        rows = research_output.first_rows(table, top)
        if other:
            research_output.show_two_runs(rows, per)
        else:
            research_output.show_groups(rows, per, run, by or "", bool(concept or not target))


def trends(
    run: RunArgument,
    source: Source = None,
    target: Target = None,
    where: Where = None,
    concept: Concept = False,
    by: Annotated[
        str | None, typer.Option(help="year, decade, century, a number of years, or a field.")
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
    from metaphor.analysis.expressions import Expressions
    from metaphor.analysis.trends import trends

    asked = selection(source, target, where, concept, min_score)
    options = {"by": by, "unit": unit, "within": within, "per": per}
    table = trends(Expressions(questions(run)), asked, movers, every, **options)
    series = "period" in table.column_names
    if output.export([table[:top]], form):
        return
    if series:
        research_output.show_series(table[:top].to_pylist(), per)
    else:
        research_output.show_movers(research_output.first_rows(table, top))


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
    from metaphor.analysis.expressions import Expressions
    from metaphor.analysis.features import feature_table

    asked = selection(source, target, where, concept, min_score)
    table = feature_table(Expressions(questions(run)), asked, per, min_documents)
    if not output.export(output.in_pieces(table), form):
        note(
            f"{len(table):,} documents by {table.num_columns - 1:,} mappings. This is one corner; "
            "--format csv gives all."
        )
        output.show([table.select(range(min(5, table.num_columns)))[:10]], form)

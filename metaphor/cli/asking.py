"""The commands that ask a finished run."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from metaphor.cli import output
from metaphor.cli.options import Concept, Context, RunArgument, Unit, Where, questions
from metaphor.cli.output import Format, FormatOption, note
from metaphor.errors import MetaphorError

if TYPE_CHECKING:
    import pyarrow as pa

Words = Annotated[list[str], typer.Argument(metavar="WORD...", help="Several words pool into one.")]
Method = Annotated[str | None, typer.Option(help="transfer (the default), hgfc or ward.")]
Top = Annotated[int, typer.Option(min=1, help="The most rows to give.")]
MinScore = Annotated[float | None, typer.Option(help="Leave out weaker rows: 0.35 for transfer.")]


def mappings(run: RunArgument, top: Top = 20, form: FormatOption = Format.table) -> None:
    """The corpus's strongest metaphors."""
    found = questions(run).mappings()[:top]
    _show_ranked(found, form, "The strongest metaphors", found["name"].to_pylist())


def targets(
    run: RunArgument,
    words: Words,
    method: Method = None,
    top: Top = 5,
    min_score: MinScore = None,
    form: FormatOption = Format.table,
) -> None:
    """What is spoken of in terms of this source."""
    found = questions(run).targets(words, method, top, min_score)
    _show_ranked(found, form, f"Spoken of in terms of {' + '.join(words).upper()}")


def sources(
    run: RunArgument,
    words: Words,
    method: Method = None,
    top: Top = 5,
    min_score: MinScore = None,
    form: FormatOption = Format.table,
) -> None:
    """In whose terms this target is spoken of."""
    found = questions(run).sources(words, method, top, min_score)
    _show_ranked(found, form, f"{' + '.join(words).upper()} is spoken of in terms of")


def _show_ranked(
    found: pa.Table, form: Format, heading: str, titles: list[str] | None = None
) -> None:
    rows = found.to_pylist()
    if not rows:
        note(
            "No mapping is strong enough to show."
            + ("" if titles is not None else " --min-score 0 shows the weak ones.")
        )
    if not output.export([found], form) and rows:
        output.console().print(f"{heading} (method: {rows[0]['method']})\n", style="bold")
        output.show_mappings(rows, titles or [row["label"].upper() for row in rows])


def examples(
    run: RunArgument,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="SOURCE TARGET", help="Each a word, or several with commas."),
    ] = None,
    source: Annotated[str | None, typer.Option(help="In place of SOURCE.")] = None,
    target: Annotated[str | None, typer.Option(help="In place of TARGET.")] = None,
    where: Where = None,
    top: Top = 10,
    every: Annotated[
        bool, typer.Option("--all", help="Every hit, in the order of the text.")
    ] = False,
    context: Context = 0,
    concept: Concept = False,
    method: Method = None,
    form: FormatOption = Format.table,
) -> None:
    """The sentences behind a mapping."""
    from rich.text import Text

    given = iter(words or [])
    source, target = source or next(given, None), target or next(given, None)
    if not source or not target or next(given, None):
        raise MetaphorError("Give one source and one target: metaphor examples RUN disease poverty")
    found = questions(run).examples(
        source, target, None if every else top, context, concept, method, where
    )
    if not len(found):
        note(f"'{target}' takes none of the predicates of '{source}' in these documents.")
    if output.export([found], form):
        return
    out, metadata = (
        output.console(),
        found.column_names[found.column_names.index("predicate_end") + 1 :],
    )
    for row in found.to_pylist():
        facts = [row[name] for name in metadata if name != "file" and row[name] is not None]
        out.print(
            output.plain([row["document"], f"sentence {row['sentence']}", *facts]), style="dim"
        )
        before, after = (Text(output.plain(row.get(side)), "dim") for side in ("before", "after"))
        out.print(
            Text(" ").join(filter(None, [before, output.sentence(row["marked"]), after])),
            end="\n\n",
        )


def concepts(
    run: RunArgument,
    word: Annotated[str | None, typer.Argument(help="Show only this noun's concept.")] = None,
    level: Annotated[int | None, typer.Option(help="1 is the finest.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Clusters of nouns, with each noun's top features."""
    found = questions(run).concepts(word, level)
    if output.export([found], form):
        return
    rows = found.to_pylist()
    note(f"Level {rows[0]['level']}; --level chooses another.")
    if word:
        members = [
            (row["label"].upper(), row["noun"], row["frequency"], row["features"][:6])
            for row in rows
        ]
        output.grid(["concept", "noun", "frequency", "top features"], members)
        return
    groups = [list(group) for _, group in groupby(rows, lambda row: row["concept"])]
    listed = [
        (g[0]["label"].upper(), [row["noun"] for row in g], g[0]["features"][:3]) for g in groups
    ]
    output.grid(["concept", "nouns", "top features of the first"], listed)


def score(
    run: RunArgument,
    pairs: Annotated[str, typer.Argument(help="A table with relation, predicate and noun.")],
    encoding: Annotated[str, typer.Option(help="The file's encoding.")] = "utf-8",
    form: FormatOption = Format.table,
) -> None:
    """Whether each verb-noun or adjective-noun pair is metaphorical."""
    from metaphor.mappings.pairs import read_pairs, score_pairs

    if encoding != "utf-8":
        from metaphor.settings import known_encoding

        try:
            encoding = known_encoding(encoding)
        except ValueError as error:
            raise MetaphorError(f"--encoding {encoding}: {error}.") from None
    output.show([score_pairs(questions(run), read_pairs(pairs, encoding))], form, None)


def table(
    run: RunArgument,
    name: Annotated[str, typer.Argument(help="Such as counts, documents or mappings.")],
    form: FormatOption = Format.table,
) -> None:
    """Any stored table."""
    output.show(questions(run).table(name), form)


def report(
    run: RunArgument,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="By default RUN/report.html.")
    ] = None,
    sentences: Annotated[
        bool, typer.Option(help="Leave them out if the corpus's licence forbids passing them on.")
    ] = True,
    by: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="Groups to compare. Repeatable.")
    ] = None,
    unit: Unit = None,
) -> None:
    """One web page to explore and to send on. It works offline."""
    from metaphor.pipeline.reporting import write_report
    from metaphor.store.reader import StoredRun

    note(f"Wrote {write_report(StoredRun.open(run), out, sentences, by or [], unit)}")

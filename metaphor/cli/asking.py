"""The commands that ask a finished run."""

from __future__ import annotations

from itertools import groupby
from typing import Annotated, Any

import typer

from metaphor.cli import output, ranked_output
from metaphor.cli.options import Concept, Context, RunArgument, Unit, Where, opened
from metaphor.cli.output import Format, FormatOption, note
from metaphor.errors import MetaphorError

Method = Annotated[str | None, typer.Option(help="transfer (the default), hgfc or ward.")]
Top = Annotated[int, typer.Option(min=1, help="The most rows to give.")]
MinScore = Annotated[
    float | None, typer.Option(help="Leave out weaker rows. 0 also shows the doubtful ones.")
]


def mappings(run: RunArgument, top: Top = 20, form: FormatOption = Format.table) -> None:
    """The corpus's strongest metaphors."""
    found = opened(run).mappings(top)
    if not len(found):
        note("No mapping has evidence enough to be listed. `metaphor tag` shows every expression.")
    if not output.export([found], form):
        ranked_output.show_ranked(found.to_pylist(), "The strongest metaphors")


def targets(
    run: RunArgument,
    words: Annotated[
        list[str], typer.Argument(metavar="WORD...", help="A source domain, or any word of one.")
    ],
    method: Method = None,
    top: Top = 5,
    min_score: MinScore = None,
    form: FormatOption = Format.table,
) -> None:
    """What is spoken of in terms of this source."""
    found = opened(run).targets(words, method=method, top=top, min_score=min_score)
    if not len(found):
        note("No mapping is strong enough to show. --min-score 0 shows the weak ones.")
    if not output.export([found], form):
        rows = found.to_pylist()
        domains = dict.fromkeys(filter(None, (row["source"] for row in rows))) or words
        ranked_output.show_ranked(rows, f"Spoken of in terms of {' + '.join(domains).upper()}")


def sources(
    run: RunArgument,
    words: Annotated[
        list[str],
        typer.Argument(metavar="TOPIC...", help="Nouns, names or quoted phrases, pooled."),
    ],
    by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Each group's profile beside the whole.")
    ] = None,
    where: Where = None,
    concept: Annotated[bool, typer.Option(help="Take each noun's whole concept.")] = True,
    method: Method = None,
    top: Annotated[int | None, typer.Option(min=1, help="The most sources to give.")] = None,
    min_score: Annotated[float | None, typer.Option(help="Leave out weaker rows.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """A topic's profile: in whose terms it is spoken of, and how often."""
    options: dict[str, Any] = {"by": by, "where": where or (), "concept": concept}
    found = opened(run).sources(words, method=method, top=top, min_score=min_score, **options)
    if not len(found):
        note("No metaphor was found for this topic.")
    if not output.export([found], form):
        heading = f"{' + '.join(words).upper()} is spoken of in terms of"
        ranked_output.show_ranked(found.to_pylist(), heading)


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
    found = opened(run).examples(
        source,
        target,
        top=None if every else top,
        context=context,
        concept=concept,
        method=method,
        where=where or (),
    )
    if not len(found):
        note(f"No hit speaks of '{target}' in terms of '{source}' in these documents.")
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
    found = opened(run).concepts(word, level=level)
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
    if encoding != "utf-8":
        from metaphor.settings import known_encoding

        try:
            encoding = known_encoding(encoding)
        except ValueError as error:
            raise MetaphorError(f"--encoding {encoding}: {error}.") from None
    output.show([opened(run).score(pairs, encoding)], form, None)


def table(
    run: RunArgument,
    name: Annotated[str, typer.Argument(help="Such as counts, documents or mappings.")],
    form: FormatOption = Format.table,
) -> None:
    """Any stored table."""
    output.show(opened(run).table_pieces(name), form)


def report(
    run: RunArgument,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="By default RUN/report.html.")
    ] = None,
    sentences: Annotated[
        bool | None,
        typer.Option(
            "--sentences/--no-sentences",
            help="Leave them out if the corpus's licence forbids passing them on. They stay out.",
        ),
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="Groups to compare. Repeatable.")
    ] = None,
    unit: Unit = None,
) -> None:
    """One web page to read and to send on. It works offline."""
    note(f"Wrote {opened(run).report(out, sentences=sentences, by=by or [], unit=unit)}")


def explore(
    run: RunArgument,
    browser: Annotated[bool, typer.Option(help="Open it, or only print its address.")] = True,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8437, or else a free one.")
    ] = None,
    coder: Annotated[
        str, typer.Option(metavar="NAME", help="For this coder alone, who sees no one else's work.")
    ] = "",
    unit: Unit = None,
) -> None:
    """Read and code the run in your browser."""
    opened(run).explore(browser=browser, port=port, coder=coder, unit=unit)

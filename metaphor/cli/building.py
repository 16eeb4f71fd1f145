"""The commands that read a corpus."""

import os
import shlex
import tomllib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from metaphor.cli import asking
from metaphor.cli.output import Format, FormatOption, export, note, plain
from metaphor.errors import MetaphorError
from metaphor.store.paths import PathLike, is_remote, shown

if TYPE_CHECKING:
    from metaphor.settings import Settings

Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files or folders.")]
RunInputs = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[INPUT]...", help="Files or folders. With none, the run's own, and its settings."
    ),
]
Out = Annotated[str, typer.Option(metavar="RUN", help="The run folder.")]
Lang = Annotated[str | None, typer.Option(help="The corpus's language: en, de, es, ru, ...")]
Config = Annotated[str | None, typer.Option(metavar="FILE", help="Settings in TOML.")]
Metadata = Annotated[str | None, typer.Option(metavar="FILE", help="A table with an id column.")]
Encoding = Annotated[str | None, typer.Option(help="Of the input files that are not UTF-8.")]
Text = Annotated[str | None, typer.Option(metavar="COLUMN", help="The text, in a table or JSON.")]
Id = Annotated[str | None, typer.Option("--id", metavar="COLUMN", help="The id, likewise.")]
Date = Annotated[str | None, typer.Option(metavar="COLUMN", help="The date, likewise.")]
Layout = Annotated[str | None, typer.Option(help="A column layout's name, or its columns.")]
Model = Annotated[str | None, typer.Option(help="The spaCy model for raw text.")]
Word = Annotated[list[str] | None, typer.Option(help="A noun or term to add. Repeat for several.")]
Names = Annotated[bool | None, typer.Option("--proper-names", help="Count names as nouns.")]
Vectors = Annotated[str | None, typer.Option(help="`corpus` for no model, or your own vectors.")]
SpellingMode = Annotated[str | None, typer.Option(help="modern (the default), stem or keep.")]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Any setting: nouns.count=500"),
]


def demo(out: Out = "demo-run", vectors: Vectors = None, changes: Set = None) -> None:
    """The whole job on the State of the Union addresses."""
    from metaphor.pipeline.demo import write_demo_corpus

    settings = _settings(None, changes, lang="en", vectors=vectors)
    _run([write_demo_corpus(out)], settings, out)
    print()
    asking.mappings(out, 10)
    command = "pixi run metaphor" if "PIXI_PROJECT_ROOT" in os.environ else "metaphor"
    if settings.report.write:
        verb = "Download and open" if is_remote(out) else "Open"
        print(f"\n{verb} {shown(out)}/report.html in a browser to explore them.")
    print("\nTry next:")
    for question in (
        "targets {} fire",
        "sources {} poverty",
        "examples {} disease poverty",
        "concepts {} war",
    ):
        print(f"  {command} {question.format(shlex.quote(out))}")


def run(
    out: Out,
    inputs: RunInputs = None,
    lang: Lang = None,
    metadata: Metadata = None,
    config: Config = None,
    encoding: Encoding = None,
    text: Text = None,
    id: Id = None,
    date: Date = None,
    layout: Layout = None,
    model: Model = None,
    nouns: Annotated[int | None, typer.Option(help="How many nouns to cluster: 2000.")] = None,
    nouns_from: Annotated[str | None, typer.Option(help="A word list, or another run.")] = None,
    word: Word = None,
    proper_names: Names = None,
    vectors: Vectors = None,
    balance: Annotated[
        str | None, typer.Option(metavar="RUN", help="A general corpus's run.")
    ] = None,
    spelling: SpellingMode = None,
    clusterer: Annotated[str | None, typer.Option(help="hgfc, ward, spectral, ...")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same result.")] = None,
    no_sentences: Annotated[
        bool, typer.Option("--no-sentences", help="Leave the sentences out of the report.")
    ] = False,
    until: Annotated[
        str,
        typer.Option(
            metavar="STAGE", help="Stop after extract, similarity, concepts or expressions."
        ),
    ] = "mappings",
    changes: Set = None,
) -> None:
    """The whole job. Run again, it does only what is new."""
    request = _request(
        inputs,
        out,
        config,
        changes,
        lang=lang,
        metadata=metadata,
        encoding=encoding,
        text=text,
        id=id,
        date=date,
        layout=layout,
        model=model,
        nouns=nouns,
        nouns_from=nouns_from,
        words=word,
        proper_names=proper_names,
        vectors=vectors,
        balance=balance,
        spelling=spelling,
        clusterer=clusterer,
        sentences=False if no_sentences else None,
        seed=seed,
    )
    _run(*request, out, until)
    if until == "mappings":
        note(f"Next     metaphor mappings {shlex.quote(shown(out))}")


def extract(
    out: Out,
    inputs: RunInputs = None,
    lang: Lang = None,
    metadata: Metadata = None,
    config: Config = None,
    encoding: Encoding = None,
    text: Text = None,
    id: Id = None,
    date: Date = None,
    layout: Layout = None,
    model: Model = None,
    word: Word = None,
    proper_names: Names = None,
    spelling: SpellingMode = None,
    changes: Set = None,
) -> None:
    """Only count which predicates take which nouns."""
    options = {"metadata": metadata, "encoding": encoding, "model": model, "words": word}
    request = _request(
        inputs,
        out,
        config,
        changes,
        lang=lang,
        text=text,
        id=id,
        date=date,
        proper_names=proper_names,
        layout=layout,
        spelling=spelling,
        **options,
    )
    _run(*request, out, "extract")


def parse(
    inputs: Inputs,
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder for the CoNLL-U files.")],
    lang: Lang = None,
    config: Config = None,
    encoding: Encoding = None,
    text: Text = None,
    id: Id = None,
    date: Date = None,
    model: Model = None,
    changes: Set = None,
) -> None:
    """Raw text to CoNLL-U. Run again, it parses only new documents."""
    from metaphor.pipeline import jobs, summary

    columns = {"text": text, "id": id, "date": date}
    settings = _settings(config, changes, lang=lang, encoding=encoding, model=model, **columns)
    note(summary.parse_summary(jobs.parse(inputs, out, settings), out))


def inspect(
    inputs: Inputs,
    lang: Annotated[
        str | None, typer.Option(help="For particles and genitives; en by default.")
    ] = None,
    config: Config = None,
    encoding: Encoding = None,
    text: Text = None,
    id: Id = None,
    date: Date = None,
    layout: Layout = None,
    sentences: Annotated[int, typer.Option(min=0, help="How many to show of each file.")] = 3,
    changes: Set = None,
    form: FormatOption = Format.table,
) -> None:
    """Show how the input would be read: its format, documents, fields and first text."""
    import pyarrow as pa

    from metaphor.pipeline import inspection

    options = {"encoding": encoding, "text": text, "id": id, "date": date, "layout": layout}
    settings = _settings(config, changes, lang=lang or (None if config else "en"), **options)
    rows = inspection.inspect(inputs, settings, sentences)
    if export([pa.Table.from_pylist(rows)], form):
        return
    for row in rows:
        print(plain(row["file"]))
        others = f" ({row['files']:,} files like it)" if row["files"] > 1 else ""
        print(f"  format    {row['format']}{others}")
        if row["documents"] is not None:
            print(f"  documents {row['documents']:,}{_in_all(row)}")
        for name in "columns", "scheme", "fields", "document", "metadata", "broken", "skipped":
            if row[name]:
                print(f"  {name:<10}{plain(row[name])}")
        for sentence in row["sentences"]:
            print(
                f"\n  {plain(sentence['text'])}", *map(plain, sentence["relations"]), sep="\n      "
            )
        print()


def install(
    lang: Annotated[str, typer.Argument(metavar="LANG", help="en, de, es, ru, fr, it, nl or pt.")],
    channel: Annotated[str, typer.Option(help="The conda channel, or a mirror.")] = "conda-forge",
) -> None:
    """Download the parser for a language's raw text, into this Python environment."""
    from metaphor.corpus.raw.parser.models import install_model
    from metaphor.runtime.progress import progress

    with progress("Installing the parser"):
        installed = install_model(lang.lower(), channel)
    note(f"{installed} is installed.")


def _in_all(row: dict[str, Any]) -> str:
    more = "" if row["read_whole"] else " or more"
    if row["files"] == 1:
        return more
    return f" ({row['documents_in_all']:,}{more} in all {row['files']:,} files)"


def _run(
    inputs: Sequence[PathLike], settings: "Settings", out: str, until: str = "mappings"
) -> None:
    from metaphor.pipeline import jobs, summary

    note(summary.run_summary(jobs.run(inputs, out, settings, until, say=note)))


def _request(
    inputs: list[str] | None,
    out: str,
    config: str | None,
    changes: list[str] | None,
    **options: Any,
) -> tuple[Sequence[PathLike], "Settings"]:
    from metaphor.pipeline.rerun import requested

    return requested(inputs or None, out, config, dict(map(_change, changes or [])), **options)


def _settings(config: str | None, changes: list[str] | None, **options: Any) -> "Settings":
    from metaphor.settings import load_settings

    return load_settings(config, dict(map(_change, changes or [])), **options)


def _change(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise MetaphorError(f"--set takes KEY=VALUE, such as nouns.count=500, not '{text}'.")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value.strip()  # Text needs no quotation marks.

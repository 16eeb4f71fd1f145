"""The commands that look after a run that is updated again and again."""

import shlex
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from metaphor.cli import output
from metaphor.cli.options import RunArgument, opened
from metaphor.cli.output import Format, FormatOption, note, plain

Name = Annotated[str, typer.Argument(help="The snapshot's name, such as paper-2027.")]
_SHOWN = 8


def status(run: RunArgument, form: FormatOption = Format.table) -> None:
    """The run's state, and what its last update changed."""
    from metaphor.pipeline.status import status

    table = status(run)
    if not output.export([table], form):
        for title, text in _lines(table.to_pylist()[0]):
            print(f"{title:<11}{plain(text)}")


def _lines(row: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Run", row["run"] + (f"@{row['snapshot']}" if row["snapshot"] else "")
    if row["number"] is None:
        yield "State", "no result yet"
    else:
        yield "State", f"{row['state']}: result {row['number']}, published {row['published']}"
        mappings = "" if row["mappings"] is None else f", {row['mappings']} mappings"
        yield "Holds", f"{row['documents']:,} documents, {row['tokens']:,} tokens{mappings}"
    if row["update"]:
        cause = f": {row['update_error']}" if row["update_error"] else ""
        yield "Update", f"{row['update']} (started {row['update_started']}){cause}"
    if row["stages_redone"] is not None:
        sizes = f"{row['documents_change']:+,} documents, {row['tokens_change']:+,} tokens"
        yield "Changes", f"{sizes}; redone: {', '.join(row['stages_redone']) or 'nothing'}"
        for change in "added", "changed", "removed":
            if count := row[f"{change}_files"]:
                yield f"  {change}", _some(row[f"{change}_files_listed"], count, "file")
        for change in "new", "vanished":
            if names := row[f"{change}_mappings"]:
                yield f"  {change}", _some(names, len(names), "mapping")
    if row["snapshots"]:
        yield "Snapshots", ", ".join(row["snapshots"])
    if row["frozen_at"]:
        yield "Frozen", f"concepts and mappings are those of {row['frozen_at']}"


def _some(names: list[str], count: int, noun: str) -> str:
    listed = "; ".join([*names[:_SHOWN], *["..."] * (count > _SHOWN)])
    return f"{count:,} {noun}{'s' * (count > 1)}: {listed}"


def snapshot(run: RunArgument, name: Name) -> None:
    """Keep the current result under a name, to cite. Ask it as RUN@NAME."""
    stored = opened(run).snapshot(name).stored
    note(f"Saved. Ask it with: metaphor mappings {shlex.quote(f'{stored.folder}@{name}')}")


def restore(
    run: RunArgument,
    name: Annotated[str | None, typer.Argument(help="A snapshot; else the result before.")] = None,
) -> None:
    """Make an earlier result the current one, with its inputs and settings."""
    from metaphor.pipeline.restoring import restore

    restored = restore(run, name)
    read = restored.counters("extract")
    note(f"Restored {read['documents']:,} documents and {read['tokens']:,} tokens.")
    note(f"To undo that: metaphor restore {shlex.quote(str(restored.folder))}")


def freeze(run: RunArgument, name: Name) -> None:
    """From now on, count new text under a snapshot's concepts. A new name saves one first."""
    opened(run).freeze(name)
    note(f"Updates now keep the nouns, concepts and mappings of the snapshot '{name}'.")


def unfreeze(run: RunArgument) -> None:
    """Let the next update find concepts and mappings anew."""
    opened(run).unfreeze()
    note("The next update finds concepts and mappings anew. Snapshots stay.")

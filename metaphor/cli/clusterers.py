"""The command that compares the clusterers."""

from collections.abc import Iterable
from typing import Annotated

import typer

from metaphor.cli import output
from metaphor.cli.options import RunArgument, opened
from metaphor.cli.output import Format, FormatOption


def clusterers(
    run: RunArgument,
    gold: Annotated[
        list[str] | None,
        typer.Argument(help="Association lists, MetaNet folders, or a folder of them."),
    ] = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            help="hgfc, average, complete, ward, dbscan, hdbscan, spectral, bicluster or "
            "cocluster. Repeat for several. All by default.",
        ),
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Compare the clusterers on a run's nouns, by silhouette and by recall."""
    from metaphor.evaluation.clusterers import CLUSTERS, RECALL

    table = opened(run).clusterers(gold or [], methods)
    if output.export([table], form):
        return
    # One table of all the columns would be too wide for a terminal.
    rows = table.to_pylist()
    output.grid(list(CLUSTERS), list(dict.fromkeys(_values(row, CLUSTERS) for row in rows)))
    for name in dict.fromkeys(row["gold"] for row in rows) if gold else ():
        output.console().print(f"\n{output.plain(name)}", style="bold")
        columns = ["clusterer", *RECALL]
        titles = [c.replace("_", " ") if "recall" in c else c.split("_")[-1] for c in columns]
        output.grid(titles, [_values(row, columns) for row in rows if row["gold"] == name])


def _values(row: dict[str, object], names: Iterable[str]) -> tuple[object, ...]:
    return tuple(row[name] for name in names)

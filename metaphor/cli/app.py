"""The list of commands, in the order in which the help shows them."""

from typing import Annotated

import typer

from metaphor import __version__
from metaphor.cli import asking, building, checking, clusterers, keeping, research, study

app = typer.Typer(
    help="Find conceptual metaphors, such as POVERTY IS A DISEASE, in a corpus.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for panel, commands in {
    "Make a run": (
        building.demo,
        building.run,
        building.parse,
        building.extract,
        building.inspect,
        building.install,
    ),
    "Ask it": (
        asking.explore,
        asking.report,
        asking.mappings,
        asking.targets,
        asking.sources,
        asking.examples,
        asking.concepts,
        asking.score,
        asking.table,
    ),
    "Compare and count": (research.tag, research.compare, research.trends, research.features),
    "Check it": (checking.evaluate, checking.judge, checking.refit, clusterers.clusterers),
    "Keep it": (
        keeping.status,
        keeping.snapshot,
        keeping.restore,
        keeping.freeze,
        keeping.unfreeze,
    ),
}.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.add_typer(study.app, name="study", rich_help_panel="Check it")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"metaphor {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass

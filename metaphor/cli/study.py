"""The commands of the behavioural study."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from metaphor.cli import output
from metaphor.cli.output import Format, FormatOption, note
from metaphor.errors import MetaphorError

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer(help="Test a finding on people.", no_args_is_help=True)
Out = Annotated[str, typer.Option(metavar="DIR", help="The folder to write in.")]
Model = Annotated[str, typer.Option(help="clustered, or the paper's random intercepts: paper.")]
_SIMULATED = "SIMULATED answers: no person gave them."


@app.command()
def build(
    out: Out,
    settings: Annotated[
        str | None, typer.Argument(help="A TOML file: topic, wording, languages, address.")
    ] = None,
) -> None:
    """Write the study as one static web page."""
    from metaphor.study.page import build

    note(f"Wrote {build(settings, out=out)}. Put it on a web server, or open it in a lab.")


@app.command()
def analyse(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="The participants' files.")],
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="By default DIR/conflict-trials.svg.")
    ] = None,
    reference: Annotated[
        str | None, typer.Option(help="The language to set others against.")
    ] = None,
    model: Model = "clustered",
    pool: Annotated[
        bool, typer.Option("--pool", help="Take in answers to other wordings of the question.")
    ] = False,
    form: FormatOption = Format.table,
) -> None:
    """Exclusions, the conflict trials, odds ratios and Type II Wald tests."""
    from metaphor.study import analyse

    found = analyse(folder, reference, model, pool)
    if found.passed_over:
        note(f"Passed over {len(found.passed_over)} other files, such as {found.passed_over[0]}.")
    parts = {
        "participants": found.participants,
        "conflict trials": found.conflict_trials,
        "odds ratios": found.odds_ratios,
        "Type II Wald tests": found.wald_tests,
    }
    _show({name: part for name, part in parts.items() if len(part)}, found.simulated, form)
    note("")
    if found.unworded:
        note(f"{found.unworded} participants' files record no topic. Check that it was the same.")
    for language, reason in found.left_out.items():
        note(f"The model leaves out '{language}': {reason}.")
    if found.unfitted:
        note(f"No model was fitted. {found.unfitted}")
    elif found.participant_deviation is None:
        note("Standard errors are clustered by participant.")
    else:
        note(f"Participants' intercepts have a deviation of {found.participant_deviation:.2f}.")
        note("This model finds differences that are not there if people differ in their cue.")
    note(f"Wrote {found.plot(plot or f'{folder}/conflict-trials.svg')}")


@app.command()
def simulate(
    out: Out,
    participants: Annotated[int, typer.Option(help="For each language.")] = 60,
    effect: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LANG=A,B",
            help="Percent judged improved when the sphere moves right and shrinks, and when it "
            "moves left and grows. By default en=66,34 and es=43,55.",
        ),
    ] = None,
    agreement: Annotated[
        float | None, typer.Option(help="The share that follows both cues where they agree: 0.85.")
    ] = None,
    deviation: Annotated[
        float | None, typer.Option(help="Of participants' intercepts, in log odds: 0.5.")
    ] = None,
    consistency: Annotated[
        float | None, typer.Option(help="How often a person follows their own cue: 0.85.")
    ] = None,
    model: Model = "clustered",
    power: Annotated[
        int, typer.Option(min=0, max=10_000, help="Also simulate so many studies, for their power.")
    ] = 0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    form: FormatOption = Format.table,
) -> None:
    """Make up answers with given effects, for choosing a sample size."""
    from metaphor import study

    given = {
        "effects": effect and dict(map(_effect, effect)),
        "agreement": agreement,
        "deviation": deviation,
        "consistency": consistency,
    }
    options: dict[str, Any] = {
        name: value for name, value in given.items() if value not in (None, [])
    }
    note(f"Wrote {study.simulate(out, participants, seed=seed, **options)}. {_SIMULATED}")
    if power:
        table = study.power(power, participants, seed=seed, model=model, **options)
        _show({"power": table}, True, form)


def _effect(text: str) -> tuple[str, tuple[float, float]]:
    language, _, shares = text.partition("=")
    try:
        first, second = (float(share.strip(" %")) for share in shares.split(","))
    except ValueError:
        raise MetaphorError(f"Write --effect like en=66,34, not '{text}'.") from None
    scale = 100 if max(first, second) >= 1 else 1
    return language.strip(), (first / scale, second / scale)


def _show(parts: dict[str, pd.DataFrame], simulated: bool, form: Format) -> None:
    """For programs, the tables become one, with a column that names each row's part."""
    import pyarrow as pa

    tables = {
        name: pa.Table.from_pandas(part, preserve_index=False) for name, part in parts.items()
    }
    named = [table.add_column(0, "part", [[name] * len(table)]) for name, table in tables.items()]
    if output.export([pa.concat_tables(named, promote_options="default")], form):
        return
    for name, table in tables.items():
        print(f"\n{name[0].upper()}{name[1:]}" + " (SIMULATED)" * simulated)
        output.show([table.drop_columns("simulated")], form, None)

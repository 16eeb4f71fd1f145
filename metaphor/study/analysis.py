"""`study analyse`: from participants' files to proportions, odds ratios and tests."""

import io
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import stats

from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.study.model import UnfittableError, check_model, fit, unfit_languages
from metaphor.study.responses import read_responses

CONFLICTS = ("moves right, shrinks", "moves left, grows")
_COLOURS = ("#0072b2", "#c4560a", "#009e73", "#cc79a7", "#6b7280", "#e69f00")


@dataclass
class Analysis:
    """Each table has a column `simulated`."""

    simulated: bool
    passed_over: list[str]
    participants: pd.DataFrame  # how many were analysed or left out, by language
    conflict_trials: pd.DataFrame  # the share judged improved
    trials: pd.DataFrame
    odds_ratios: pd.DataFrame = field(default_factory=pd.DataFrame)
    wald_tests: pd.DataFrame = field(default_factory=pd.DataFrame)
    participant_deviation: float | None = None  # of the paper's random intercepts, in log odds
    unfitted: str | None = None  # why there is no model, if there is none
    left_out: dict[str, str] = field(
        default_factory=dict
    )  # languages that the model lacks, and why
    unworded: int = 0  # participants whose files record no topic, beside others that do

    def plot(self, out: paths.PathLike) -> str:
        """Draw the conflict trials as SVG, PDF or PNG, by the file's ending."""
        try:
            from matplotlib.figure import Figure
        except ImportError:
            raise MetaphorError(
                "The plot needs Matplotlib. In the project's folder, run: pip install '.[study]'"
            ) from None
        url = paths.absolute(out)
        if (kind := url.rpartition(".")[2].lower()) not in ("svg", "pdf", "png"):
            raise MetaphorError("Give the plot a name that ends in .svg, .pdf or .png.")
        figure = Figure((6, 3.8), layout="constrained")
        axes, groups = figure.subplots(), self.conflict_trials.groupby("language", sort=False)
        for number, (language, rows) in enumerate(groups):
            share, width = 100 * rows["improved"], 0.7 / groups.ngroups
            places = np.arange(len(rows)) + width * (number + 0.5) - 0.35
            errors = [share - 100 * rows["low"], 100 * rows["high"] - share]
            label = f"{language} (n = {rows['participants'].iloc[0]})".replace("$", r"\$")
            colour = _COLOURS[number % len(_COLOURS)]
            axes.bar(places, share, 0.92 * width, yerr=errors, color=colour, label=label)
        axes.axhline(50, color="#6b7280", linewidth=0.8, linestyle=":", zorder=0)
        axes.set_xticks(range(len(CONFLICTS)), CONFLICTS)
        axes.set(ylim=(0, 100), ylabel="judged improved (%)")
        axes.set_title("Conflict trials" + ": SIMULATED answers" * self.simulated, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, ncols=3)
        figure.savefig(content := io.BytesIO(), format=kind, dpi=200)
        paths.replace_bytes(url, content.getvalue())
        return paths.shown(url)


def analyse(
    folder: paths.PathLike,
    reference: str | None = None,
    model: str = "clustered",
    pool: bool = False,
) -> Analysis:
    """`reference` is the language that others are set against; by default the first by its code.

    `model` is "clustered" or "paper". `pool` takes in answers to other wordings of the question.
    """
    check_model(model)
    sample = read_responses(folder, pool)
    trials = sample.trials
    if trials.empty:
        found = "; ".join(f"{n} {status}" for _, status, n in sample.participants.to_numpy() if n)
        raise MetaphorError(f"Nobody in {paths.shown(str(folder))} can be analysed: {found}.")
    if reference and reference not in set(trials["language"]):
        raise MetaphorError(f"No participant's language is '{reference}'.")
    languages = sorted(set(trials["language"]), key=lambda code: (code != reference, code))

    def marked(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(simulated=sample.simulated)

    tables = map(marked, (sample.participants, conflict_trials(trials, languages), trials))
    result = Analysis(sample.simulated, sample.passed_over, *tables)
    result.left_out, result.unworded = unfit_languages(trials), sample.unworded
    try:
        fitted = fit(trials, [code for code in languages if code not in result.left_out], model)
    except UnfittableError as error:  # A pilot still gets its proportions.
        result.unfitted = str(error)
    else:
        result.odds_ratios = marked(fitted.odds_ratios())
        result.wald_tests = marked(fitted.wald_tests())
        result.participant_deviation = fitted.participant_deviation
    return result


def conflict_trials(trials: pd.DataFrame, languages: list[str]) -> pd.DataFrame:
    """The 95% intervals are over participants, since one person's answers hang together."""
    rows = []
    for language in languages:
        own = trials[
            (trials["language"] == language) & (trials["displacement"] * trials["size"] < 0)
        ]
        for name, rightward in zip(CONFLICTS, (True, False), strict=True):
            chosen = own[(own["displacement"] > 0) == rightward]
            shares = chosen.groupby("participant")["improved"].mean()
            mean = shares.mean()
            margin = stats.t.ppf(0.975, len(shares) - 1) * shares.sem() if len(shares) > 1 else 1
            ends = max(0.0, mean - margin), min(1.0, mean + margin)
            rows.append((language, name, mean, *ends, len(shares), len(chosen)))
    names = ["language", "sphere", "improved", "low", "high", "participants", "trials"]
    return pd.DataFrame(rows, columns=names)

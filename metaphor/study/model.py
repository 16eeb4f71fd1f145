"""improved ~ language * displacement * size, as a binary logit. Changes count in steps of 10%.

Two models allow for one person's answers hanging together. `clustered` takes its errors from how
participants differ, in whatever way they do. `paper` gives each a random intercept, and so supposes
that all speakers of a language weigh the two cues alike.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import linalg, optimize, special, stats

from metaphor.arrays import Floats
from metaphor.errors import MetaphorError
from metaphor.study.mixed import fit_random_intercepts

MODELS = ("clustered", "paper")
FEWEST = 3  # participants of a language
STEP = 10  # percent
FACTORS = ("language", "displacement", "size")
TERMS = [term for count in (1, 2, 3) for term in combinations(FACTORS, count)]
_CUE_TERMS = [(), ("displacement",), ("size",), ("displacement", "size")]
_WIDEST_ERROR = 10  # in log odds; more means that the data do not bound an effect
_UNBOUNDED = "the answers do not bound the effects, as when people always answer alike"

Column = tuple[tuple[str, ...], str]  # a coefficient's term and, if it has one, its language


class UnfittableError(MetaphorError):
    """The answers are too few, or too much alike."""


@dataclass
class Fit:
    languages: list[str]  # The first is the reference.
    coefficients: Floats
    supposed: Floats  # their covariance if the model holds in full
    # The independent parts of the covariance that is used, each with its degrees of freedom.
    parts: list[tuple[Floats, float]]
    participant_deviation: float | None = None

    def odds_ratios(self) -> pd.DataFrame:
        """Of each coefficient; then of 10% more displacement or size, within each language."""
        columns = _columns(self.languages)
        unit = np.eye(len(columns))
        contrasts = {
            ":".join(f"language[{language}]" if f == "language" else f for f in term)
            or "intercept": row
            for (term, language), row in zip(columns, unit, strict=True)
        }
        for language in self.languages:
            for factor in FACTORS[1:]:
                own = ((factor,), ""), (("language", factor), language)
                contrasts[f"{factor} in {language}"] = unit[[c in own for c in columns]].sum(axis=0)
        rows = []
        for name, weights in contrasts.items():
            estimate = weights @ self.coefficients
            error = np.sqrt(sum(weights @ part @ weights for part, _ in self.parts))
            _, freedom, p = self._test(weights[None])
            ends = estimate + error * stats.t.ppf([0.025, 0.975], freedom)
            rows.append((name, np.exp(estimate), *np.exp(ends), estimate, error, p))
        names = ["term", "odds_ratio", "low", "high", "estimate", "standard_error", "p"]
        return pd.DataFrame(rows, columns=names)

    def wald_tests(self) -> pd.DataFrame:
        """Type II: each term after all others, but leaving aside those that contain it."""
        terms, rows = [set(term) for term, _ in _columns(self.languages)], []
        for term in TERMS:
            own = np.eye(len(terms))[[set(term) == each for each in terms]]
            above = np.eye(len(terms))[[set(term) < each for each in terms]]
            shared = np.linalg.solve(above @ self.supposed @ above.T, above @ self.supposed @ own.T)
            value, freedom, p = self._test(own - shared.T @ above)
            rows.append((":".join(term), value, len(own), freedom, p))
        table = pd.DataFrame(rows, columns=["term", "chi_squared", "df", "residual_df", "p"])
        return (
            table if np.isfinite(table["residual_df"]).all() else table.drop(columns="residual_df")
        )

    def _test(self, contrasts: Floats) -> tuple[float, float, float]:
        """Wald's statistic, its residual degrees of freedom and p, by Welch and Johansen's test."""
        estimate, count = contrasts @ self.coefficients, len(contrasts)
        parts = [(contrasts @ part @ contrasts.T, freedom) for part, freedom in self.parts]
        inverse = np.linalg.inv(np.sum([part for part, _ in parts], axis=0))
        value = float(estimate @ inverse @ estimate)
        doubt = sum(
            (np.trace(inverse @ part @ inverse @ part) + np.trace(inverse @ part) ** 2)
            / freedom
            / 2
            for part, freedom in parts
        )
        if not doubt:
            return value, np.inf, stats.chi2.sf(value, count)
        freedom = count * (count + 2) / (3 * doubt)
        scale = count + 2 * doubt - 6 * doubt / (count + 2)
        return value, freedom, stats.f.sf(value / scale, count, freedom)


def unfit_languages(trials: pd.DataFrame) -> dict[str, str]:
    """Those that no model can take in, each with the reason."""
    reasons = {}
    for language, own in trials.groupby("language"):
        try:
            _fit_language(own)
        except UnfittableError as error:
            reasons[str(language)] = str(error)
    return reasons


def check_model(model: str) -> None:
    if model not in MODELS:
        raise MetaphorError(f"There is no model '{model}'. Choose from {', '.join(MODELS)}.")


def fit(trials: pd.DataFrame, languages: list[str], model: str) -> Fit:
    if len(languages) < 2:
        raise UnfittableError(f"The model needs two languages, with {FEWEST} participants in each.")
    trials = trials[trials["language"].isin(languages)]
    return _clustered(trials, languages) if model == "clustered" else _mixed(trials, languages)


def _columns(languages: list[str]) -> list[Column]:
    return [
        (term, code)
        for term in [(), *TERMS]
        for code in (languages[1:] if "language" in term else [""])
    ]


def _design(trials: pd.DataFrame, columns: list[Column]) -> Floats:
    design = np.ones((len(trials), len(columns)))
    for column, (term, language) in zip(design.T, columns, strict=True):
        for factor in term:
            values = trials[factor].to_numpy()
            column *= values == language if factor == "language" else values / STEP
    return design


def _mixed(trials: pd.DataFrame, languages: list[str]) -> Fit:
    design, people = _design(trials, _columns(languages)), pd.factorize(trials["participant"])[0]
    found = fit_random_intercepts(design, trials["improved"].to_numpy(float), people)
    if not found or not _is_bounded(found.covariance):
        raise UnfittableError(f"It needs more participants: {_UNBOUNDED}.")
    parts = [(found.covariance, np.inf)]
    return Fit(languages, found.coefficients, found.covariance, parts, found.deviation)


def _clustered(trials: pd.DataFrame, languages: list[str]) -> Fit:
    """Each language has all four coefficients to itself, so it is fitted apart from the others."""
    columns, coefficients, supposed = _columns(languages), [], []
    parts: list[tuple[Floats, float]] = []
    for language in languages:
        own = trials[trials["language"] == language]
        values, covariance, robust = _fit_language(own)
        # From each language's own coefficients to the reference's and the differences from them.
        weights = np.zeros((len(columns), len(_CUE_TERMS)))
        for row, (term, code) in zip(weights, columns, strict=True):
            cues = _CUE_TERMS.index(tuple(factor for factor in term if factor != "language"))
            row[cues] = (-1 if code else 1) if language == languages[0] else code == language
        coefficients.append(weights @ values)
        supposed.append(weights @ covariance @ weights.T)
        parts.append((weights @ robust @ weights.T, own["participant"].nunique() - 1.0))
    return Fit(languages, np.sum(coefficients, axis=0), np.sum(supposed, axis=0), parts)


def _fit_language(trials: pd.DataFrame) -> tuple[Floats, Floats, Floats]:
    """Coefficients; their covariance if trials were independent; and that as people vary."""
    people, names = pd.factorize(trials["participant"])
    if len(names) < FEWEST:
        raise UnfittableError(f"it has fewer than {FEWEST} participants")
    design = _design(trials, [(term, "") for term in _CUE_TERMS])
    answers = trials["improved"].to_numpy(float)

    def scores(values: Floats) -> Floats:
        return design * (answers - special.expit(design @ values))[:, None]

    def information(values: Floats) -> Floats:
        chance = special.expit(design @ values)
        return (design.T * chance * (1 - chance)) @ design

    best = optimize.minimize(
        lambda values: -special.log_expit((2 * answers - 1) * (design @ values)).sum(),
        np.zeros(len(_CUE_TERMS)),
        method="trust-exact",
        jac=lambda values: -scores(values).sum(axis=0),
        hess=information,
        options={"gtol": 1e-6},
    ).x
    covariance = linalg.pinvh(information(best), rtol=0)
    influences = pd.DataFrame(scores(best)).groupby(people).sum().to_numpy() @ covariance
    # Everyone has the same trials, so this factor is all of Bell and McCaffrey's correction.
    robust = influences.T @ influences * len(names) / (len(names) - 1)
    if not _is_bounded(covariance) or not _is_bounded(robust):
        raise UnfittableError(_UNBOUNDED)
    return best, covariance, robust


def _is_bounded(covariance: Floats) -> bool:
    variances = np.diag(covariance)
    return bool(((variances > 1e-12) & (variances < _WIDEST_ERROR**2)).all())

"""improved ~ language * displacement * size + (1 | participant), as a binary logit.

GPBoost fits it by the Laplace approximation, as lme4 does. Changes count in steps of 10%.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import optimize, stats

from metaphor.arrays import Floats
from metaphor.errors import MetaphorError

FEWEST = 3  # participants of a language
STEP = 10  # percent
FACTORS = ("language", "displacement", "size")
TERMS = [term for count in (1, 2, 3) for term in combinations(FACTORS, count)]
_Z = stats.norm.ppf(0.975)
_WIDEST_ERROR = 10  # in log odds; more means that the data do not bound an effect
_DELTA = 1e-3


class UnfittableError(MetaphorError):
    """The answers are too few, or too much alike."""


@dataclass
class Fit:
    languages: list[str]  # The first is the reference.
    columns: list[tuple[tuple[str, ...], str]]  # each coefficient's term and, if any, language
    coefficients: Floats
    covariance: Floats
    participant_deviation: float

    def odds_ratios(self) -> pd.DataFrame:
        """Of each coefficient; then of 10% more displacement or size, within each language."""
        unit = np.eye(len(self.columns))
        contrasts = {
            ":".join(f"language[{language}]" if f == "language" else f for f in term)
            or "intercept": row
            for (term, language), row in zip(self.columns, unit, strict=True)
        }
        for language in self.languages:
            for factor in FACTORS[1:]:
                own = ((factor,), ""), (("language", factor), language)
                contrasts[f"{factor} in {language}"] = unit[[c in own for c in self.columns]].sum(
                    axis=0
                )
        weights = np.array(list(contrasts.values()))
        estimate = weights @ self.coefficients
        error = np.sqrt(np.diag(weights @ self.covariance @ weights.T))
        return pd.DataFrame(
            {
                "term": list(contrasts),
                "odds_ratio": np.exp(estimate),
                "low": np.exp(estimate - _Z * error),
                "high": np.exp(estimate + _Z * error),
                "estimate": estimate,
                "standard_error": error,
                "p": 2 * stats.norm.sf(np.abs(estimate) / error),
            }
        )

    def wald_tests(self) -> pd.DataFrame:
        """Type II: each term after all others, but leaving aside those that contain it."""

        def wald(kept: list[bool]) -> float:
            values = self.coefficients[kept]
            return float(values @ np.linalg.solve(self.covariance[np.ix_(kept, kept)], values))

        rows = []
        for term in TERMS:
            containing = [set(term) < set(own) for own, _ in self.columns]
            with_it = [set(term) <= set(own) for own, _ in self.columns]
            value, degrees = wald(with_it) - wald(containing), sum(with_it) - sum(containing)
            rows.append((":".join(term), value, degrees, stats.chi2.sf(value, degrees)))
        return pd.DataFrame(rows, columns=["term", "chi_squared", "df", "p"])


def fit(trials: pd.DataFrame, languages: list[str]) -> Fit:
    if len(languages) < 2 or trials.groupby("language")["participant"].nunique().min() < FEWEST:
        raise UnfittableError(f"The model needs two languages, with {FEWEST} participants in each.")
    try:
        from gpboost import GPModel
    except ImportError:
        raise MetaphorError(
            "The model needs GPBoost. In the project's folder, run: pip install '.[study]'"
        ) from None
    columns = [
        (term, code)
        for term in [(), *TERMS]
        for code in (languages[1:] if "language" in term else [""])
    ]
    design = np.ones((len(trials), len(columns)))
    for column, (term, language) in zip(design.T, columns, strict=True):
        for factor in term:
            column *= (
                trials[factor] == language if factor == "language" else trials[factor] / STEP
            ).to_numpy()
    answers, people = trials["improved"].to_numpy(float), pd.factorize(trials["participant"])[0]
    unbounded = UnfittableError(
        "The answers do not bound the model's effects, as when a group always answers alike. "
        "It needs more participants."
    )
    if answers.min() == answers.max():
        raise unbounded
    model = GPModel(group_data=people, likelihood="bernoulli_logit", num_parallel_threads=1)
    model.fit(answers, design, {"delta_rel_conv": 1e-12})

    def loss(values: Floats) -> float:
        variance = np.array([values[0] ** 2 + 1e-10])
        return float(model.neg_log_likelihood(variance, answers, design @ values[1:]))

    # GPBoost gives no covariances, which the tests need. They come from the curvature here.
    best = np.append(np.sqrt(np.ravel(model.get_cov_pars())), np.ravel(model.get_coef()))
    curvature = optimize.approx_fprime(best - _DELTA, optimize.approx_fprime, _DELTA, loss, _DELTA)
    flat = curvature[0, 0] <= 1e-6  # People differ no more than chance.
    kept = slice(int(flat), None)
    covariance = np.linalg.pinv((curvature + curvature.T)[kept, kept] / 2, 0)[
        -len(columns) :, -len(columns) :
    ]
    variances = np.diag(covariance)
    if not ((variances > 0) & (variances < _WIDEST_ERROR**2)).all():
        raise unbounded
    return Fit(languages, columns, best[1:], covariance, float(best[0]))

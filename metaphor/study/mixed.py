"""A binary logit with a random intercept, by GPBoost's Laplace approximation, as lme4 fits it."""

import logging
from typing import NamedTuple

import numpy as np
from scipy import optimize

from metaphor.arrays import Floats, Ints
from metaphor.errors import MetaphorError

_DELTA = 1e-3
_LEFT_TO_GAIN = 0.01  # in log likelihood, at a fit that has converged


class MixedFit(NamedTuple):
    coefficients: Floats
    covariance: Floats
    deviation: float  # of the intercepts


def fit_random_intercepts(design: Floats, answers: Floats, people: Ints) -> MixedFit | None:
    """None if the fit does not converge."""
    try:
        import gpboost
    except ModuleNotFoundError:
        raise MetaphorError(
            "The paper's model needs GPBoost. In the project's folder, run: pip install '.[study]'"
        ) from None
    # It would print among the results. What it warns of, an early stop, is checked below.
    gpboost.register_logger(logging.getLogger("gpboost"))
    model = gpboost.GPModel(group_data=people, likelihood="bernoulli_logit", num_parallel_threads=1)
    model.fit(answers, design, {"delta_rel_conv": 1e-12})

    def loss(values: Floats) -> float:
        variance = np.array([values[0] ** 2 + 1e-10])
        return float(model.neg_log_likelihood(variance, answers, design @ values[1:]))

    # GPBoost gives no covariances, which the tests need. They come from the curvature here.
    best = np.append(np.sqrt(np.ravel(model.get_cov_pars())), np.ravel(model.get_coef()))
    curvature = optimize.approx_fprime(best - _DELTA, optimize.approx_fprime, _DELTA, loss, _DELTA)
    flat = curvature[0, 0] <= 1e-6  # People differ no more than chance.
    kept, size = slice(int(flat), None), design.shape[1]
    covariance = np.linalg.pinv((curvature + curvature.T)[kept, kept] / 2, 0)[-size:, -size:]
    steps = _DELTA * np.eye(len(best))[1:]
    slope = np.array([loss(best + step) - loss(best - step) for step in steps]) / (2 * _DELTA)
    if slope @ covariance @ slope / 2 > _LEFT_TO_GAIN:
        return None
    return MixedFit(best[1:], covariance, float(best[0]))

"""P-values for differences and trends, and the control of false discoveries."""

import numpy as np
from scipy import sparse, special

from metaphor.analysis.statistics.cells import (
    FEW_UNITS,
    Cells,
    blocks,
    centred_within,
    expected_hits,
    pooled_variance,
    unit_variation,
)
from metaphor.arrays import Floats

_FEWEST_HITS = 3  # seen or expected; with fewer, no test could succeed


def _score_tests(cells: Cells, covariates: Floats) -> tuple[Floats, Floats]:
    """P-values and pooled variances, for cells x covariates that are centred in every stratum.

    Each takes the larger of two variances. The units' own residuals guard against one prolific
    unit; the pooled spread guards against a few units that agree by chance.
    """
    expected, size = expected_hits(cells), len(cells.hits)
    residual = cells.hits - expected
    by_unit = sparse.csr_array((residual, (cells.unit, np.arange(size)))) @ covariates
    own = np.einsum("ij,ij->j", by_unit, by_unit)
    pooled = pooled_variance(cells, expected, covariates, unit_variation(cells))
    doubt = np.sum((cells.doubt @ covariates) ** 2, axis=0) + 1e-9
    z = np.abs(residual @ covariates) / np.sqrt(np.maximum(own, pooled) + doubt)
    return 2 * special.ndtr(-z), pooled + doubt


def _chance_of_drawing(residuals: Floats, count: int, total: float, variance: float) -> float:
    """That `count` units, drawn at random, have residuals that sum to `total` or more.

    It is the saddlepoint approximation, which holds far into a skewed tail. `variance` is used
    where it exceeds the draw's own, as it does for a group of long texts.
    """
    share = count / len(residuals)
    total *= min(1.0, np.sqrt(share * (1 - share) * np.sum(residuals**2) / variance))
    low, high, odds = 0.0, 50 / float(residuals.max()), special.logit(share)
    for _ in range(25):
        tilt = (low + high) / 2
        drawn = special.expit(odds + tilt * residuals)
        low, high = (tilt, high) if drawn @ residuals < total else (low, tilt)
    cumulant = np.sum(np.logaddexp(np.log1p(-share), np.log(share) + tilt * residuals))
    root = np.sqrt(max(2 * (tilt * total - cumulant), 1e-9))
    spread = tilt * np.sqrt((drawn * (1 - drawn)) @ residuals**2)
    # Half the usual correction: counts come in whole numbers, which thickens the tail.
    return float(special.ndtr(-root - np.log(spread / root) / root / 2))


def group_p_values(cells: Cells, groups: int) -> Floats:
    """Whether each group's rate differs from that of the others in its strata."""
    found, expected = np.ones(groups), np.bincount(cells.group, expected_hits(cells), groups)
    tested = np.flatnonzero(
        np.maximum(expected, np.bincount(cells.group, cells.hits, groups)) >= _FEWEST_HITS
    )
    if len(tested):
        shape = cells.stratum.max() + 1, groups
        exposure = sparse.csr_array((cells.exposure, (cells.stratum, cells.group)), shape)
        share = exposure[:, tested].toarray() / np.maximum(exposure.sum(axis=1), 1e-9)[:, None]
        covariates = (cells.group[:, None] == tested) - share[cells.stratum]
        found[tested], variance = _score_tests(cells, covariates)
        # The test above cannot show how striking the excess of one small group among many is.
        block, unit, group = blocks(cells)
        residuals = np.bincount(block, cells.hits - expected_hits(cells))
        sizes, excess = np.bincount(group, None, groups), np.bincount(group, residuals, groups)
        small = (sizes[tested] >= FEW_UNITS) & (sizes[tested] * FEW_UNITS <= len(unit))
        if np.diff(unit).all():  # No unit is in two groups.
            for at in np.flatnonzero(small & (excess[tested] > 3 * np.sqrt(variance))).tolist():
                own = tested[at]
                found[own] = 2 * _chance_of_drawing(
                    residuals, sizes[own], excess[own], variance[at]
                )
    return np.minimum(found, 1)


def trend_p_value(cells: Cells, time: Floats) -> float:
    """Whether the rate moves with time within the strata. `time` is each group's."""
    when = centred_within(time[cells.group], cells.exposure, cells)
    return float(_score_tests(cells, when[:, None])[0][0])


def false_discovery_rates(p: Floats) -> Floats:
    """Benjamini and Hochberg's adjusted p-values, for an array of any shape."""
    order = np.argsort(p, axis=None)[::-1]
    adjusted = np.empty(p.size)
    adjusted[order] = np.minimum.accumulate(p.ravel()[order] * p.size / np.arange(p.size, 0, -1))
    return adjusted.reshape(p.shape)

"""P-values for differences and trends, and the control of false discoveries."""

from collections.abc import Callable

import numpy as np
from scipy import sparse, special

from metaphor.analysis.statistics.cells import (
    FEW_UNITS,
    Cells,
    blocks,
    centred_within,
    expected_hits,
    informative,
    unit_variation,
)
from metaphor.arrays import Floats, Ints

_FEWEST_HITS = 3  # seen or expected; with fewer, no test could succeed


def _score_tests(
    cells: Cells, scores: Floats, chance: Floats, squares: Callable[[Floats, Ints, Ints], Floats]
) -> tuple[Floats, Floats]:
    """P-values and pooled variances, for covariates that are centred in every stratum.

    `scores` are their sums over the hits, and `chance` the variances of those among independent
    hits. `squares(values, rows, cells)` sums values x covariates by row, and adds up the squares.

    Each test takes the larger of two variances. The units' own residuals guard against one
    prolific unit; the pooled spread guards against a few units that agree by chance.
    """
    expected, every = expected_hits(cells), np.arange(len(cells.hits))
    own = squares(cells.hits - expected, cells.unit, every)
    pooled = chance + unit_variation(cells) * squares(expected, blocks(cells)[0], every)
    doubt = cells.doubt.tocoo()
    errors = (squares(doubt.data, doubt.row, doubt.col) if doubt.nnz else 0) + 1e-9
    z = np.abs(scores) / np.sqrt(np.maximum(own, pooled) + errors)
    return 2 * special.ndtr(-z), pooled + errors


def _group_tests(cells: Cells, groups: int) -> tuple[Floats, Floats]:
    """A group's covariate is 1 inside it, less its share of the stratum.

    With many groups, cells x groups would be large, so the squares are multiplied out.
    """
    strata, expected = cells.stratum.max() + 1, expected_hits(cells)
    share = np.bincount(cells.stratum * groups + cells.group, cells.exposure, strata * groups)
    share = share.reshape(strata, groups)
    share /= np.maximum(share.sum(axis=1, keepdims=True), 1e-9)

    def squares(values: Floats, rows: Ints, at: Ints) -> Floats:
        size = rows.max() + 1
        inside = sparse.csr_array((values, (rows, cells.group[at])), (size, groups))
        by_stratum = sparse.csr_array((values, (rows, cells.stratum[at])), (size, strata))
        crossed = (by_stratum.T @ by_stratum) @ share - 2 * (by_stratum.T @ inside).toarray()
        own = np.bincount(inside.indices, inside.data**2, groups)
        return np.asarray(np.maximum(0, own + np.sum(share * crossed, axis=0)))

    scores = np.bincount(cells.group, cells.hits - expected, groups)
    chance = np.bincount(cells.stratum, expected) @ (share * (1 - share))
    return _score_tests(cells, scores, chance, squares)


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
    cells = informative(cells)
    if not len(cells.hits):
        return np.ones(groups)
    expected = expected_hits(cells)
    seen, due = (np.bincount(cells.group, values, groups) for values in (cells.hits, expected))
    found, variance = _group_tests(cells, groups)
    # The test above cannot show how striking the excess of one small group among many is.
    block, unit, group = blocks(cells)
    sizes, excess = np.bincount(group, None, groups), seen - due
    small = (sizes >= FEW_UNITS) & (sizes * FEW_UNITS <= len(unit)) & (seen >= _FEWEST_HITS)
    if np.diff(unit).all():  # No unit is in two groups.
        residuals = np.bincount(block, cells.hits - expected)
        for at in np.flatnonzero(small & (excess > 3 * np.sqrt(variance))).tolist():
            found[at] = 2 * _chance_of_drawing(residuals, sizes[at], excess[at], variance[at])
    return np.where(np.maximum(seen, due) >= _FEWEST_HITS, np.minimum(found, 1), 1)


def trend_p_value(cells: Cells, time: Floats) -> float:
    """Whether the rate moves with time within the strata. `time` is each group's."""
    cells = informative(cells)
    if not len(cells.hits):
        return 1.0
    when = centred_within(time[cells.group], cells.exposure, cells)

    def squares(values: Floats, rows: Ints, at: Ints) -> Floats:
        return np.asarray(np.sum(np.bincount(rows, values * when[at]) ** 2))

    return float(_score_tests(cells, cells.hits @ when, expected_hits(cells) @ when**2, squares)[0])


def false_discovery_rates(p: Floats) -> Floats:
    """Benjamini and Hochberg's adjusted p-values, for an array of any shape."""
    order = np.argsort(p, axis=None)[::-1]
    adjusted = np.empty(p.size)
    adjusted[order] = np.minimum.accumulate(p.ravel()[order] * p.size / np.arange(p.size, 0, -1))
    return adjusted.reshape(p.shape)

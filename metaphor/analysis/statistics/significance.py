"""P-values for differences and trends, and the control of false discoveries."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse, special

from metaphor.analysis.statistics.cells import (
    FEW_UNITS,
    Cells,
    blocks,
    centred_within,
    expected_hits,
    informative,
    variation,
)
from metaphor.arrays import Floats, Ints

_FEWEST_HITS = 3  # seen or expected; with fewer, no test could succeed
_STEPS = 1000  # into which the range of the units' residuals is cut
_SMALL_TABLE = 200_000  # entries

# From values, their rows and their cells: sums values x covariates by row, and adds the squares.
_Squares = Callable[[Floats, Ints, Ints | slice], Floats]


class _Null:
    """Cells with what would be expected of them if nothing differed."""

    def __init__(self, cells: Cells) -> None:
        self.cells, self.expected = cells, expected_hits(cells)
        self.residuals = cells.hits - self.expected
        self.block, self.block_unit, self.block_group = blocks(cells)

    def test(self, scores: Floats, chance: Floats, squares: _Squares) -> tuple[Floats, Floats]:
        """P-values and pooled variances, for covariates that are centred in every stratum.

        `scores` are their sums over the hits, and `chance` the variances of those among
        independent hits. Each test takes the larger of two variances. The units' own residuals
        guard against one prolific unit; the pooled spread, against a few that agree by chance.
        """
        cells, every, errors = self.cells, slice(None), np.full(np.shape(scores), 1e-9)
        own = squares(self.residuals, cells.unit, every)
        if spread := variation(*(np.bincount(self.block, v) for v in (cells.hits, self.expected))):
            chance = chance + spread * squares(self.expected, self.block, every)
        if cells.doubt.shape[0] and (doubt := sparse.coo_array(cells.doubt)).nnz:
            errors += squares(doubt.data, doubt.row, doubt.col)
        z = np.abs(scores) / np.sqrt(np.maximum(own, chance) + errors)
        return 2 * special.ndtr(-z), chance + errors


def _group_tests(null: _Null, groups: int) -> tuple[Floats, Floats]:
    """A group's covariate is 1 inside it, less its share of the stratum.

    With many groups, cells x groups would be large, so the squares are multiplied out.
    """
    cells, strata = null.cells, null.cells.stratum.max() + 1
    sums = np.bincount(cells.stratum * groups + cells.group, cells.exposure, strata * groups)
    share = sums.reshape(strata, groups)
    share /= np.maximum(share.sum(axis=1, keepdims=True), 1e-9)

    def squares(values: Floats, rows: Ints, at: Ints | slice) -> Floats:
        inside = _table(values, rows, cells.group[at], groups)
        by_stratum = _table(values, rows, cells.stratum[at], strata)
        crossed = (by_stratum.T @ by_stratum) @ share - 2 * (by_stratum.T @ inside)
        return np.asarray(
            np.maximum(0, (inside * inside).sum(axis=0) + (share * crossed).sum(axis=0))
        )

    chance = np.bincount(cells.stratum, null.expected) @ (share * (1 - share))
    return null.test(np.bincount(cells.group, null.residuals, groups), chance, squares)


def _table(values: Floats, rows: Ints, columns: Ints, width: int) -> Any:
    """Sums by row and column: an array if it is small, since a sparse one is slow to set up."""
    height = int(rows.max()) + 1
    if height * width > _SMALL_TABLE:
        return sparse.csr_array((values, (rows, columns)), (height, width))
    return np.bincount(rows * width + columns, values, height * width).reshape(height, width)


def _chance_of_drawing(residuals: Floats, count: int, total: float, variance: float) -> float:
    """That `count` units, drawn at random, have residuals that sum to `total` or more.

    It is the saddlepoint approximation, which holds far into a skewed tail. `variance` is used
    where it exceeds the draw's own, as it does for a group of long texts.
    """
    share = count / len(residuals)
    total *= min(1.0, np.sqrt(share * (1 - share) * np.sum(residuals**2) / variance))
    # Most units have nearly the same residual as others, and are taken together.
    steps = np.rint((residuals - residuals.min()) * _STEPS / np.ptp(residuals)).astype(np.int64)
    units, sums = np.bincount(steps), np.bincount(steps, residuals)
    residuals, units = sums[units > 0] / units[units > 0], units[units > 0]
    low, high, odds = 0.0, 50 / float(residuals.max()), special.logit(share)
    for _ in range(25):
        tilt = (low + high) / 2
        drawn = special.expit(odds + tilt * residuals)
        low, high = (tilt, high) if drawn @ (units * residuals) < total else (low, tilt)
    cumulant = units @ np.logaddexp(np.log1p(-share), np.log(share) + tilt * residuals)
    root = np.sqrt(max(2 * (tilt * total - cumulant), 1e-9))
    spread = tilt * np.sqrt((units * drawn * (1 - drawn)) @ residuals**2)
    # Half the usual correction: counts come in whole numbers, which thickens the tail.
    return float(special.ndtr(-root - np.log(spread / root) / root / 2))


def group_p_values(cells: Cells, groups: int) -> Floats:
    """Whether each group's rate differs from that of the others in its strata."""
    cells = informative(cells)
    if not len(cells.hits):
        return np.ones(groups)
    null = _Null(cells)
    seen, due = (np.bincount(cells.group, values, groups) for values in (cells.hits, null.expected))
    found, variance = _group_tests(null, groups)
    # The test above cannot show how striking the excess of one small group among many is.
    if np.diff(null.block_unit).all():  # No unit is in two groups.
        sizes, excess = np.bincount(null.block_group, None, groups), seen - due
        small = (sizes >= FEW_UNITS) & (sizes * FEW_UNITS <= sizes.sum()) & (seen >= _FEWEST_HITS)
        residuals = np.bincount(null.block, null.residuals)
        for at in np.flatnonzero(small & (excess > 3 * np.sqrt(variance))).tolist():
            found[at] = 2 * _chance_of_drawing(residuals, sizes[at], excess[at], variance[at])
    return np.where(np.maximum(seen, due) >= _FEWEST_HITS, np.minimum(found, 1), 1)


def trend_p_value(cells: Cells, time: Floats) -> float:
    """Whether the rate moves with time within the strata. `time` is each group's."""
    cells = informative(cells)
    if not len(cells.hits):
        return 1.0
    when = centred_within(time[cells.group], cells.exposure, cells)

    def squares(values: Floats, rows: Ints, at: Ints | slice) -> Floats:
        return np.asarray(np.sum(np.bincount(rows, values * when[at]) ** 2))

    null = _Null(cells)
    return float(null.test(cells.hits @ when, null.expected @ when**2, squares)[0])


def false_discovery_rates(p: Floats) -> Floats:
    """Benjamini and Hochberg's adjusted p-values, for an array of any shape."""
    order = np.argsort(p, axis=None)[::-1]
    adjusted = np.empty(p.size)
    adjusted[order] = np.minimum.accumulate(p.ravel()[order] * p.size / np.arange(p.size, 0, -1))
    return adjusted.reshape(p.shape)

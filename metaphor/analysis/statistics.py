"""Tests and intervals for rates, where the text of one unit (an author, say) hangs together.

A cell is the text of one unit in one group and one stratum. It has some hits, and an exposure:
its tokens, or its mentions of the target. docs/method.md gives the reasoning.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from metaphor.arrays import Floats, Ints, Mask

LEVEL = 0.05
_Z = special.ndtri(1 - LEVEL / 2)
_FEW_UNITS = 5  # Fewer say too little about their own spread.
_FEWEST_HITS = 3  # seen or expected; with fewer, no test could succeed


class Cells(NamedTuple):
    hits: Floats
    exposure: Floats  # positive
    unit: Ints
    group: Ints
    stratum: Ints
    # Errors x cells: how far each cell's hits move with one standard error of a judged precision.
    doubt: sparse.csr_array

    def take(self, kept: Mask) -> "Cells":
        rows = np.flatnonzero(kept)
        doubt = self.doubt[:, rows] if self.doubt.shape[0] else sparse.csr_array((0, len(rows)))
        return Cells._make([*(values[rows] for values in self[:-1]), doubt])


class Estimate(NamedTuple):
    value: float | None  # None where it is infinite or undefined
    low: float | None
    high: float | None


def _sums(values: Floats, by: Ints) -> Floats:
    """For each cell, the sum over the cells that share its code."""
    return np.bincount(by, values)[by]


def _expected(cells: Cells) -> Floats:
    """If the rate differed only between strata."""
    return cells.exposure * _sums(cells.hits, cells.stratum) / _sums(cells.exposure, cells.stratum)


def _blocks(cells: Cells) -> tuple[Ints, Ints, Ints]:
    """A block is one unit's text in one group. Each cell's block; each block's unit and group."""
    groups = cells.group.max() + 1
    keys, block = np.unique(cells.unit * groups + cells.group, return_inverse=True)
    return block, keys // groups, keys % groups


def _variation(cells: Cells) -> float:
    """The squared coefficient of variation of the units' own rates, beyond chance."""
    block = _blocks(cells)[0]
    hits, expected = np.bincount(block, cells.hits), np.bincount(block, _expected(cells))
    excess = np.sum(((hits - expected) ** 2 - expected) / (1 + expected))
    return max(0.0, float(excess) / max(float(np.sum(expected**2 / (1 + expected))), 1e-9))


def _pooled_variance(cells: Cells, expected: Floats, weights: Floats, variation: float) -> Floats:
    """Of weighted sums of hits (cells x sums), if every unit varies as much as they all do."""
    by_block = sparse.csr_array((expected, (_blocks(cells)[0], np.arange(len(expected))))) @ weights
    return np.asarray(expected @ weights**2 + variation * np.sum(by_block**2, axis=0))


def _score_tests(cells: Cells, covariates: Floats) -> tuple[Floats, Floats]:
    """P-values and pooled variances, for cells x covariates that are centred in every stratum.

    Each takes the larger of two variances. The units' own residuals guard against one prolific
    unit; the pooled spread guards against a few units that agree by chance.
    """
    expected, size = _expected(cells), len(cells.hits)
    residual = cells.hits - expected
    by_unit = sparse.csr_array((residual, (cells.unit, np.arange(size)))) @ covariates
    own = np.einsum("ij,ij->j", by_unit, by_unit)
    pooled = _pooled_variance(cells, expected, covariates, _variation(cells))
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
    found, expected = np.ones(groups), np.bincount(cells.group, _expected(cells), groups)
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
        block, unit, group = _blocks(cells)
        residuals = np.bincount(block, cells.hits - _expected(cells))
        sizes, excess = np.bincount(group, None, groups), np.bincount(group, residuals, groups)
        small = (sizes[tested] >= _FEW_UNITS) & (sizes[tested] * _FEW_UNITS <= len(unit))
        if np.diff(unit).all():  # No unit is in two groups.
            for at in np.flatnonzero(small & (excess[tested] > 3 * np.sqrt(variance))).tolist():
                own = tested[at]
                found[own] = 2 * _chance_of_drawing(
                    residuals, sizes[own], excess[own], variance[at]
                )
    return np.minimum(found, 1)


def false_discovery_rates(p: Floats) -> Floats:
    """Benjamini and Hochberg's adjusted p-values, for an array of any shape."""
    order = np.argsort(p, axis=None)[::-1]
    adjusted = np.empty(p.size)
    adjusted[order] = np.minimum.accumulate(p.ravel()[order] * p.size / np.arange(p.size, 0, -1))
    return adjusted.reshape(p.shape)


def _leverage(cells: Cells, side: Ints) -> tuple[Floats, float]:
    """Each cell's unit's share of its side's exposure; and the fewest units that a side has."""
    block = np.unique(cells.unit * 2 + side, return_inverse=True)[1]
    share = _sums(cells.exposure, block) / _sums(cells.exposure, side)
    # Units of unequal size count as fewer.
    sizes = np.bincount(side, cells.exposure)[side]
    return share, float(1 / np.bincount(side, share * cells.exposure / sizes).max())


def _spread(cells: Cells, terms: Floats, side: Ints, chance: float) -> float:
    """The variance of a sum of terms by a jackknife over units, as a multiple of `chance`.

    It is widened as Student's t would be, and is never less than 1.
    """
    leverage, units = _leverage(cells, side)
    squares = np.sum(np.bincount(cells.unit, terms / np.sqrt(np.maximum(1 - leverage, 1e-9))) ** 2)
    widening = (special.stdtrit(max(units - 1, _FEW_UNITS - 1), 1 - LEVEL / 2) / _Z) ** 2
    return float(max(1, squares / chance * widening)) if chance > 0 else 1.0


def rate_ratio(cells: Cells, group: int) -> Estimate:
    """The group's rate against the others', by Mantel and Haenszel, with a score interval."""
    inside = cells.group == group
    share = _sums(cells.exposure * inside, cells.stratum) / _sums(cells.exposure, cells.stratum)
    if not (mixed := (share > 0) & (share < 1 - 1e-12)).any() or not cells.hits[mixed].any():
        return Estimate(None, None, None)
    cells, inside, share = cells.take(mixed), inside[mixed], share[mixed]
    ours, theirs = cells.hits @ (inside * (1 - share)), cells.hits @ (~inside * share)
    chance = cells.hits @ (share * (1 - share))
    spread, side = 1.0, inside.astype(np.int64)
    if ours and theirs:
        ratio = ours / theirs
        fitted = _expected(cells._replace(exposure=cells.exposure * np.where(inside, ratio, 1)))
        weight = np.where(inside, 1 - share, -ratio * share)
        spread = _spread(cells, weight * (cells.hits - fitted), side, ratio * chance)
        spread += np.sum((cells.doubt @ weight) ** 2) / (ratio * chance)
    if not (ours and theirs) or _leverage(cells, side)[1] < _FEW_UNITS:
        weights = (inside - share)[:, None]
        pooled = _pooled_variance(cells, _expected(cells), weights, _variation(cells))[0]
        spread = max(spread, pooled / chance)
    # The ratios R for which (ours - R theirs)² <= Z² spread R chance.
    middle = ours * theirs + _Z**2 * spread * chance / 2
    far = middle + np.sqrt(middle**2 - (ours * theirs) ** 2)
    if not theirs:
        return Estimate(None, ours**2 / far, None)
    return Estimate(ours / theirs, ours**2 / far, far / theirs**2)


def group_rates(cells: Cells, groups: int) -> list[Estimate]:
    """Each group's rate, as it would be with the whole text's mix of strata."""
    if not len(cells.hits):
        return [Estimate(None, None, None)] * groups
    variation, cells = _variation(cells), _standardised(cells)
    usual = cells.hits.sum() / cells.exposure.sum()
    found = []
    for group in range(groups):
        own = cells.take(cells.group == group)
        hits, exposure, side = float(own.hits.sum()), float(own.exposure.sum()), 0 * own.unit
        if not exposure:
            found.append(Estimate(None, None, None))
            continue
        spread = _spread(own, own.hits - own.exposure * hits / exposure, side, hits)
        if not hits or _leverage(own, side)[1] < _FEW_UNITS:
            expected = own.exposure * max(hits / exposure if hits else usual, 1e-12)
            pooled = _pooled_variance(own, expected, np.ones((len(expected), 1)), variation)
            spread = max(spread, float(pooled[0] / expected.sum()))
        spread += np.sum(own.doubt.sum(axis=1) ** 2) / max(hits, 1)
        low = special.gammaincinv(hits / spread, LEVEL / 2) if hits else 0.0
        high = special.gammaincinv(hits / spread + 1, 1 - LEVEL / 2)
        found.append(Estimate(hits / exposure, low * spread / exposure, high * spread / exposure))
    return found


def _standardised(cells: Cells) -> Cells:
    """Exposures weighted by their stratum's own level, from a fit of group x stratum."""
    level = np.ones(len(cells.hits))
    for _ in range(500 if cells.stratum.any() and cells.hits.any() else 0):
        rate = _sums(cells.hits, cells.group) / np.maximum(
            _sums(cells.exposure * level, cells.group), 1e-12
        )
        before, fitted = level, _sums(cells.exposure * rate, cells.stratum)
        level = np.where(
            fitted > 0, _sums(cells.hits, cells.stratum) / np.maximum(fitted, 1e-12), 1
        )
        level /= np.average(level, weights=cells.exposure)
        if np.allclose(level, before, 1e-6):
            break
    return cells._replace(exposure=cells.exposure * level).take(level > 0)


def trend_p_value(cells: Cells, time: Floats) -> float:
    """Whether the rate moves with time within the strata. `time` is each group's."""
    when = _centred(time[cells.group], cells.exposure, cells)
    return float(_score_tests(cells, when[:, None])[0][0])


def _centred(values: Floats, weights: Floats, cells: Cells) -> Floats:
    total = np.maximum(_sums(weights, cells.stratum), 1e-300)
    return values - _sums(values * weights, cells.stratum) / total


def trend(cells: Cells, time: Floats) -> Estimate:
    """The factor by which the rate grows in one unit of time, by Poisson regression."""
    when = _centred(time[cells.group], cells.exposure, cells)
    slope, reach = 0.0, max(float(np.abs(when).max()), 1e-9)
    for _ in range(30):
        fitted = _expected(cells._replace(exposure=cells.exposure * np.exp(slope * when)))
        centred = _centred(when, fitted, cells)
        if (information := float(fitted @ centred**2)) < 1e-6:
            break
        step = (cells.hits - fitted) @ centred / information
        slope += float(np.clip(step, -1 / reach, 1 / reach))
        if abs(step) * reach < 1e-6:
            terms, side = (cells.hits - fitted) * centred, np.zeros_like(cells.unit)
            variance = _spread(cells, terms, side, information) * information
            error = np.sqrt(variance + np.sum((cells.doubt @ centred) ** 2)) / information
            return Estimate(*np.exp(np.clip(slope + _Z * error * np.array([0, -1, 1]), -50, 50)))
    return Estimate(None, None, None)  # All the hits lie at one end.

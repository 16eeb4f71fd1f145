"""Rates, ratios and trends, each with its 95% interval."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from metaphor.analysis.statistics.cells import (
    FEW_UNITS,
    LEVEL,
    Cells,
    centred_within,
    expected_hits,
    informative,
    pooled_variance,
    sums_by,
    unit_variation,
)
from metaphor.arrays import Floats, Ints, numbered

_Z = special.ndtri(1 - LEVEL / 2)


class Estimate(NamedTuple):
    value: float | None  # None where it is infinite or undefined
    low: float | None
    high: float | None


def _leverage(cells: Cells, side: Ints) -> tuple[Floats, float]:
    """Each cell's unit's share of its side's exposure; and the fewest units that a side has."""
    block = numbered(cells.unit, side)[2]
    share = sums_by(cells.exposure, block) / sums_by(cells.exposure, side)
    # Units of unequal size count as fewer.
    sizes = np.bincount(side, cells.exposure)[side]
    return share, float(1 / np.bincount(side, share * cells.exposure / sizes).max())


def _spread(cells: Cells, terms: Floats, side: Ints, chance: float) -> float:
    """The variance of a sum of terms by a jackknife over units, as a multiple of `chance`.

    It is widened as Student's t would be, and is never less than 1.
    """
    leverage, units = _leverage(cells, side)
    squares = np.sum(np.bincount(cells.unit, terms / np.sqrt(np.maximum(1 - leverage, 1e-9))) ** 2)
    widening = (special.stdtrit(max(units - 1, FEW_UNITS - 1), 1 - LEVEL / 2) / _Z) ** 2
    return float(max(1, squares / chance * widening)) if chance > 0 else 1.0


def rate_ratio(cells: Cells, group: int) -> Estimate:
    """The group's rate against the others', by Mantel and Haenszel, with a score interval."""
    cells = informative(cells)
    inside = cells.group == group
    share = sums_by(cells.exposure * inside, cells.stratum) / sums_by(cells.exposure, cells.stratum)
    if not (mixed := (share > 0) & (share < 1 - 1e-12)).any() or not cells.hits[mixed].any():
        return Estimate(None, None, None)
    cells, inside, share = cells.take(mixed), inside[mixed], share[mixed]
    ours, theirs = cells.hits @ (inside * (1 - share)), cells.hits @ (~inside * share)
    chance = cells.hits @ (share * (1 - share))
    spread, side = 1.0, inside.astype(np.int64)
    if ours and theirs:
        ratio = ours / theirs
        fitted = expected_hits(cells._replace(exposure=cells.exposure * np.where(inside, ratio, 1)))
        weight = np.where(inside, 1 - share, -ratio * share)
        spread = _spread(cells, weight * (cells.hits - fitted), side, ratio * chance)
        spread += np.sum((cells.doubt @ weight) ** 2) / (ratio * chance)
    if not (ours and theirs) or _leverage(cells, side)[1] < FEW_UNITS:
        pooled = pooled_variance(cells, expected_hits(cells), inside - share, unit_variation(cells))
        spread = max(spread, float(pooled / chance))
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
    variation, cells = unit_variation(cells), _standardised(cells)
    usual = cells.hits.sum() / cells.exposure.sum()
    found = []
    for group in range(groups):
        own = cells.take(cells.group == group)
        hits, exposure, side = float(own.hits.sum()), float(own.exposure.sum()), 0 * own.unit
        if not exposure:
            found.append(Estimate(None, None, None))
            continue
        spread = _spread(own, own.hits - own.exposure * hits / exposure, side, hits)
        if not hits or _leverage(own, side)[1] < FEW_UNITS:
            expected = own.exposure * max(hits / exposure if hits else usual, 1e-12)
            pooled = pooled_variance(own, expected, np.ones(len(expected)), variation)
            spread = max(spread, float(pooled / expected.sum()))
        spread += float(np.sum(own.doubt.sum(axis=1) ** 2)) / max(hits, 1)
        low = special.gammaincinv(hits / spread, LEVEL / 2) if hits else 0.0
        high = special.gammaincinv(hits / spread + 1, 1 - LEVEL / 2)
        found.append(Estimate(hits / exposure, low * spread / exposure, high * spread / exposure))
    return found


def _standardised(cells: Cells) -> Cells:
    """Exposures weighted by their stratum's own level, from a fit of group x stratum."""
    if not cells.stratum.any() or not cells.hits.any():
        return cells
    exposure = sparse.csr_array((cells.exposure, (cells.group, cells.stratum)))
    by_group, by_stratum = (
        np.bincount(codes, cells.hits) for codes in (cells.group, cells.stratum)
    )
    size, transposed = exposure.sum(axis=0), exposure.T.tocsr()
    level, usual = np.ones(len(size)), cells.hits.sum() / size.sum()
    for _ in range(500):
        # Each group gets one more hit at the usual rate, or thin data would have no finite fit.
        rate = (by_group + 1) / (exposure @ level + 1 / usual)
        before, level = level, by_stratum / np.maximum(transposed @ rate, 1e-12)
        level /= np.average(level, weights=size)
        if np.allclose(level, before, 1e-6):
            break
    level = level[cells.stratum]
    return cells._replace(exposure=cells.exposure * level).take(level > 0)


def trend(cells: Cells, time: Floats) -> Estimate:
    """The factor by which the rate grows in one unit of time, by Poisson regression."""
    cells = informative(cells)
    when = centred_within(time[cells.group], cells.exposure, cells)
    slope, reach = 0.0, float(np.abs(when).max(initial=1e-9))
    for _ in range(30):
        fitted = expected_hits(cells._replace(exposure=cells.exposure * np.exp(slope * when)))
        centred = centred_within(when, fitted, cells)
        if (information := float(fitted @ centred**2)) < 1e-6:
            break
        step = (cells.hits - fitted) @ centred / information
        slope += float(np.clip(step, -1 / reach, 1 / reach))
        if abs(step) * reach < 1e-4:
            terms, side = (cells.hits - fitted) * centred, np.zeros_like(cells.unit)
            variance = _spread(cells, terms, side, information) * information
            error = np.sqrt(variance + np.sum((cells.doubt @ centred) ** 2)) / information
            return Estimate(*np.exp(np.clip(slope + _Z * error * np.array([0, -1, 1]), -50, 50)))
    return Estimate(None, None, None)  # All the hits lie at one end.

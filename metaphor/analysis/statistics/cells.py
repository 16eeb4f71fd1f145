"""Hits and exposures by unit, group and stratum, and how much chance would make them vary."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from metaphor.arrays import Floats, Ints, Mask, numbered

LEVEL = 0.05
FEW_UNITS = 5  # Fewer say too little about their own spread.


class Cells(NamedTuple):
    hits: Floats
    exposure: Floats  # positive
    unit: Ints
    group: Ints
    stratum: Ints
    # Errors x cells: how far each cell's hits move with one standard error of a judged precision.
    doubt: sparse.csr_array | Floats

    def take(self, kept: Mask) -> "Cells":
        rows = np.flatnonzero(kept)
        return Cells._make([*(values[rows] for values in self[:-1]), self.doubt[:, rows]])


def sums_by(values: Floats, by: Ints) -> Floats:
    """For each cell, the sum over the cells that share its code."""
    return np.bincount(by, values)[by]


def informative(cells: Cells) -> Cells:
    """A stratum with no hit says nothing about how rates differ."""
    kept = sums_by(cells.hits, cells.stratum) > 0
    return cells if kept.all() else cells.take(kept)


def expected_hits(cells: Cells) -> Floats:
    """If the rate differed only between strata."""
    hits, exposure = (np.bincount(cells.stratum, values) for values in cells[:2])
    return cells.exposure * (hits / np.maximum(exposure, 1e-300))[cells.stratum]


def blocks(cells: Cells) -> tuple[Ints, Ints, Ints]:
    """A block is one unit's text in one group. Each cell's block; each block's unit and group."""
    # Counted from one of the unit's own, groups stay few where each unit is in only one.
    groups, own = cells.group.max() + 1, np.zeros(cells.unit.max() + 1, np.int64)
    own[cells.unit] = cells.group
    apart = cells.group - own[cells.unit]
    unit, shift, block = numbered(cells.unit, apart + groups * (apart < 0))
    return block, unit, (own[unit] + shift) % groups


def unit_variation(cells: Cells) -> float:
    block = blocks(cells)[0]
    return variation(np.bincount(block, cells.hits), np.bincount(block, expected_hits(cells)))


def variation(hits: Floats, expected: Floats) -> float:
    """The squared coefficient of variation of the blocks' own rates, beyond chance."""
    weight = 1 / (1 + expected)
    excess = float(((hits - expected) ** 2 - expected) @ weight)
    return max(0.0, excess / max(float(expected**2 @ weight), 1e-9))


def pooled_variance(cells: Cells, expected: Floats, weights: Floats, spread: float) -> float:
    """Of a weighted sum of hits, if every unit varies as much as they all do."""
    by_block = np.bincount(blocks(cells)[0], expected * weights)
    return float(expected @ weights**2 + spread * by_block @ by_block)


def centred_within(values: Floats, weights: Floats, cells: Cells) -> Floats:
    total = np.maximum(np.bincount(cells.stratum, weights), 1e-300)
    return values - (np.bincount(cells.stratum, values * weights) / total)[cells.stratum]

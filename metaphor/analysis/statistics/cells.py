"""Hits and exposures by unit, group and stratum, and how much chance would make them vary."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from metaphor.arrays import Floats, Ints, Mask

LEVEL = 0.05
FEW_UNITS = 5  # Fewer say too little about their own spread.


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


def sums_by(values: Floats, by: Ints) -> Floats:
    """For each cell, the sum over the cells that share its code."""
    return np.bincount(by, values)[by]


def informative(cells: Cells) -> Cells:
    """A stratum with no hit says nothing about how rates differ."""
    kept = sums_by(cells.hits, cells.stratum) > 0
    return cells if kept.all() else cells.take(kept)


def expected_hits(cells: Cells) -> Floats:
    """If the rate differed only between strata."""
    return (
        cells.exposure * sums_by(cells.hits, cells.stratum) / sums_by(cells.exposure, cells.stratum)
    )


def blocks(cells: Cells) -> tuple[Ints, Ints, Ints]:
    """A block is one unit's text in one group. Each cell's block; each block's unit and group."""
    groups = cells.group.max() + 1
    keys, block = np.unique(cells.unit * groups + cells.group, return_inverse=True)
    return block, keys // groups, keys % groups


def unit_variation(cells: Cells) -> float:
    """The squared coefficient of variation of the units' own rates, beyond chance."""
    block = blocks(cells)[0]
    hits, expected = np.bincount(block, cells.hits), np.bincount(block, expected_hits(cells))
    excess = np.sum(((hits - expected) ** 2 - expected) / (1 + expected))
    return max(0.0, float(excess) / max(float(np.sum(expected**2 / (1 + expected))), 1e-9))


def pooled_variance(cells: Cells, expected: Floats, weights: Floats, variation: float) -> Floats:
    """Of weighted sums of hits (cells x sums), if every unit varies as much as they all do."""
    by_block = sparse.csr_array((expected, (blocks(cells)[0], np.arange(len(expected))))) @ weights
    return np.asarray(expected @ weights**2 + variation * np.sum(by_block**2, axis=0))


def centred_within(values: Floats, weights: Floats, cells: Cells) -> Floats:
    total = np.maximum(sums_by(weights, cells.stratum), 1e-300)
    return values - sums_by(values * weights, cells.stratum) / total

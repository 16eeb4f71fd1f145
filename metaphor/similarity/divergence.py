"""Jensen-Shannon divergence between the rows of a sparse matrix, in blocks on Dask.

For distributions p and q, JSD = ln 2 + 1/2 sum(p ln p + q ln q - (p + q) ln(p + q)), and the
sum runs only over the features that both have. An index by feature finds just those.
"""

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from dask import threaded
from dask.base import compute
from dask.delayed import delayed
from scipy import sparse

from metaphor.arrays import Floats, Ints
from metaphor.runtime.compiled import float_kernel
from metaphor.runtime.machine import cores

_BLOCK = 64  # rows
_LN2 = math.log(2)
_SERIES = tuple(2 / power for power in range(19, 0, -2))
_ROOT_HALF, _ONE, _TWO_TO_52 = np.array([0.5**0.5, 1.0, 2.0**52]).view(np.uint64)


class _Index(NamedTuple):
    """Each row's features, and each feature's rows with their probabilities."""

    row_start: Ints
    feature: Ints
    place: Ints  # where the same entry stands among its feature's
    feature_start: Ints
    row: Ints
    p: Floats
    p_log_p: Floats


def jensen_shannon(counts: Any) -> Floats:
    """The square array of divergences, in nats, between the rows of a matrix of counts.

    A row of zeros shares nothing with any other, so it lies at ln 2 from them all.
    """
    index = _index(counts)
    size = len(index.row_start) - 1
    upper = np.concatenate([np.zeros((0, size)), *_in_blocks(_upper_rows, index)])
    return upper + upper.T


def nearest_neighbours(counts: Any, count: int) -> tuple[Ints, Floats]:
    """Each row's nearest other rows, nearest first, and their divergences."""
    blocks = _in_blocks(_nearest_rows, _index(counts), count)
    rows, divergences = map(np.concatenate, zip(*blocks, strict=True))
    return rows, divergences


def _in_blocks(work: Callable[..., Any], index: _Index, *arguments: Any) -> tuple[Any, ...]:
    size = len(index.row_start) - 1
    shared = delayed(index, traverse=False)
    blocks = [
        delayed(work)(shared, start, min(size, start + _BLOCK), *arguments)
        for start in range(0, size, _BLOCK)
    ]
    # A Dask client takes over if the caller has made one. To ask would import all of `distributed`.
    scheduler = None if "distributed" in sys.modules else threaded.get
    return tuple(compute(*blocks, scheduler=scheduler, num_workers=cores()))


def _index(counts: Any) -> _Index:
    rows = sparse.csr_array(counts, dtype=np.float64, copy=True)
    rows.sum_duplicates()
    if rows.ndim != 2 or not np.isfinite(rows.data).all() or (rows.data < 0).any():
        raise ValueError("counts must be a matrix of finite numbers, none of them negative")
    rows.eliminate_zeros()
    p = rows.data / np.repeat(rows.sum(axis=1), np.diff(rows.indptr))
    p = np.maximum(p, np.finfo(float).tiny)
    columns = sparse.csr_array((np.arange(rows.nnz), rows.indices, rows.indptr), rows.shape).tocsc()
    place = np.empty(rows.nnz, np.int64)
    place[columns.data] = np.arange(rows.nnz)
    p = p[columns.data]
    integers = rows.indptr, rows.indices, place, columns.indptr, columns.indices
    # Unsigned, so that Numba need not check for negative positions.
    return _Index._make([*(array.astype(np.uint32) for array in integers), p, p * np.log(p)])


def _upper_rows(index: _Index, start: int, end: int) -> Floats:
    return np.triu(_rows(*index, start, end, True), start + 1)


def _nearest_rows(index: _Index, start: int, end: int, count: int) -> tuple[Ints, Floats]:
    block = _rows(*index, start, end, False)
    block[np.arange(end - start), np.arange(start, end)] = 1  # farther than any other
    # Rounded, so that ties fall to the earlier row on every processor.
    keys = np.rint(block * 2**38).astype(np.int64) << 24 | np.arange(block.shape[1])
    nearest = np.sort(np.partition(keys, count)[:, :count]) & 0xFFFFFF
    return nearest.astype(np.int32), np.take_along_axis(block, nearest, axis=1)


@float_kernel
def _log(x: float) -> float:
    """ln x to double precision, in arithmetic that vectorises, which a call to libm does not."""
    bits = np.float64(x).view(np.uint64)
    exponent = (bits + (_ONE - _ROOT_HALF)) >> np.uint64(52)
    mantissa = np.uint64(bits + _ONE - (exponent << np.uint64(52))).view(np.float64)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    series = 0.0
    for coefficient in _SERIES:
        series = series * (s * s) + coefficient
    power = np.uint64(exponent | _TWO_TO_52).view(np.float64) - (2.0**52 + 1023)
    return float(s * series + power * _LN2)


@float_kernel
def _rows(
    row_start: Ints,
    feature: Ints,
    place: Ints,
    feature_start: Ints,
    row: Ints,
    p: Floats,
    p_log_p: Floats,
    start: int,
    end: int,
    later_only: bool,
) -> Floats:
    size = len(row_start) - 1
    block, terms = np.zeros((end - start, size)), np.empty(size)
    for this in range(start, end):
        sums = block[this - start]
        for entry in range(row_start[this], row_start[this + 1]):
            own = place[entry]
            low = own + 1 if later_only else feature_start[feature[entry]]
            high = feature_start[feature[entry] + 1]
            mine, mine_log = p[own], p_log_p[own]
            theirs, theirs_log, others = p[low:high], p_log_p[low:high], row[low:high]
            for at in range(len(theirs)):
                both = mine + theirs[at]
                terms[at] = mine_log + theirs_log[at] - both * _log(both)
            for at in range(len(theirs)):
                sums[others[at]] += terms[at]
        for other in range(size):
            sums[other] = min(_LN2, max(0.0, _LN2 + 0.5 * sums[other]))
    return block

"""Names for the kinds of NumPy array, and small operations that several stages need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

_DENSE = 8  # Up to so many possible values for each row, to count is quicker than to sort.


def spans(starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """The entries of some rows of a compressed sparse matrix, and each one's place in `chosen`."""
    ends = starts[chosen + 1]
    lengths = ends - starts[chosen]
    owner = np.repeat(np.arange(len(chosen)), lengths)
    return np.arange(len(owner)) + (ends - np.cumsum(lengths))[owner], owner


def numbered(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct pairs of two codes, in order; and each row's place among them."""
    size = int(second.max(initial=0)) + 1
    pairs = first.astype(np.int64) * size + second
    if pairs.max(initial=0) < _DENSE * len(pairs):
        present = np.bincount(pairs) > 0
        keys, place = np.flatnonzero(present), (np.cumsum(present) - 1)[pairs]
    else:
        keys, place = np.unique(pairs, return_inverse=True)
    return keys // size, keys % size, place


def distinct(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """The distinct pairs alone, which is several times quicker."""
    keys = np.sort(first.astype(np.int64) << 32 | second)
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return keys >> 32, keys & 0xFFFFFFFF


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, np.float32(1e-9))

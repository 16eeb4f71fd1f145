"""Names for the kinds of NumPy array, and small operations that several stages need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def spans(starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """The entries of some rows of a compressed sparse matrix, and each one's place in `chosen`."""
    ends = starts[chosen + 1]
    lengths = ends - starts[chosen]
    owner = np.repeat(np.arange(len(chosen)), lengths)
    return np.arange(len(owner)) + (ends - np.cumsum(lengths))[owner], owner


def largest(values: Floats, count: int) -> Ints:
    """The places of the `count` largest values, if they are positive; ties all stay."""
    least = np.partition(values, -count)[-count] if len(values) > count else 0
    return np.flatnonzero(values >= least if least > 0 else values > 0)


def sigmoid(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(x / 2)


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, np.float32(1e-9))

"""spaCy's MaxoutWindowEncoder, with half the multiplications.

Each layer is a convolution over three tokens. Winograd's F(4, 3) gets a tile of four outputs from
six products in place of twelve (Lavin and Gray, "Fast Algorithms for Convolutional Neural
Networks", 2015).
"""

from typing import Any

import numpy as np

from metaphor.arrays import Floats, Ints, Mask
from metaphor.runtime.compiled import float_kernel, summing_kernel

_TILE, _PRODUCTS = 4, 6
_BLOCK = 144  # tiles at once, so that their products stay in the processor's cache
_TO_PRODUCTS = np.array(
    [[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]
) / 24  # fmt: skip
_TWO, _FOUR, _FIVE, _EIGHT = map(np.float32, (2, 4, 5, 8))


class Encoder:
    def __init__(self, model: Any) -> None:
        layers = list(model.walk(order="dfs_pre"))
        maxouts, norms = ([n for n in layers if n.name == kind] for kind in ("maxout", "layernorm"))
        self._layers = []
        for maxout, norm in zip(maxouts, norms, strict=True):
            width, pieces, _ = (weights := maxout.get_param("W")).shape
            by_neighbour = weights.reshape(width, pieces, 3, width)
            filters = np.einsum("kn,opni->kipo", _TO_PRODUCTS, by_neighbour)
            arrays = [filters.reshape(_PRODUCTS, width, -1), maxout.get_param("b").T]
            arrays += norm.get_param("G"), norm.get_param("b")
            self._layers.append([np.ascontiguousarray(array, np.float32) for array in arrays])

    def encode(self, vectors: Floats, lengths: Ints) -> Floats:
        """Each token's vector in its context, for passages of these lengths."""
        # spaCy puts a row of zeros for each layer around a passage. No tile is shared by two
        # passages, so that not even the rounding depends on which are parsed together.
        margin, width = len(self._layers), vectors.shape[1]
        tiles = -(-(lengths + 2 * margin) // _TILE)
        first_tile, count = np.cumsum(tiles) - tiles, int(tiles.sum())
        begins = np.zeros(count + 1, bool)
        begins[first_tile] = begins[count] = True
        shifts = _TILE * first_tile + margin - (np.cumsum(lengths) - lengths)
        rows = np.arange(len(vectors)) + np.repeat(shifts, lengths)
        x = np.zeros((count * _TILE, width), np.float32)
        x[rows] = vectors
        y = np.empty_like(x)
        for filters, bias, gain, shift in self._layers:
            for first in range(0, count, _BLOCK):
                mixed = _mix(x, begins, first, min(_BLOCK, count - first))
                _finish(mixed @ filters, bias, gain, shift, x, y, first)
            x, y = y, x
        return x[rows]


@float_kernel
def _mix(x: Floats, begins: Mask, first: int, count: int) -> Floats:
    """Each tile's six factors, from its rows and the one on either side."""
    width = x.shape[1]
    mixed, zeros = np.empty((_PRODUCTS, count, width), np.float32), np.zeros(width, np.float32)
    for tile in range(count):
        row = (first + tile) * _TILE
        a = zeros if begins[first + tile] else x[row - 1]
        f = zeros if begins[first + tile + 1] else x[row + _TILE]
        b, c, d, e = x[row], x[row + 1], x[row + 2], x[row + 3]
        # A loop for each, since the compiler vectorises none that writes to many arrays.
        for i in range(width):
            mixed[0, tile, i] = _FOUR * a[i] - _FIVE * c[i] + e[i]
        for i in range(width):
            mixed[1, tile, i] = d[i] + e[i] - _FOUR * (b[i] + c[i])
        for i in range(width):
            mixed[2, tile, i] = e[i] - d[i] + _FOUR * (b[i] - c[i])
        for i in range(width):
            mixed[3, tile, i] = e[i] - c[i] + _TWO * (d[i] - b[i])
        for i in range(width):
            mixed[4, tile, i] = e[i] - c[i] + _TWO * (b[i] - d[i])
        for i in range(width):
            mixed[5, tile, i] = _FOUR * b[i] - _FIVE * d[i] + f[i]
    return mixed


@summing_kernel
def _finish(
    products: Floats, bias: Floats, gain: Floats, shift: Floats, x: Floats, y: Floats, first: int
) -> None:
    """From the products to the convolution; then maxout, layer norm and the residual, into y."""
    pieces, width = bias.shape
    sums, best = np.empty((_TILE, pieces * width), np.float32), np.empty(width, np.float32)
    for tile in range(products.shape[1]):
        a, b, c = products[0, tile], products[1, tile], products[2, tile]
        d, e, f = products[3, tile], products[4, tile], products[5, tile]
        for i in range(pieces * width):
            sums[0, i] = a[i] + b[i] + c[i] + d[i] + e[i]
        for i in range(pieces * width):
            sums[1, i] = b[i] - c[i] + _TWO * (d[i] - e[i])
        for i in range(pieces * width):
            sums[2, i] = b[i] + c[i] + _FOUR * (d[i] + e[i])
        for i in range(pieces * width):
            sums[3, i] = b[i] - c[i] + _EIGHT * (d[i] - e[i]) + f[i]
        for place in range(_TILE):
            own = sums[place].reshape(pieces, width)
            for i in range(width):
                best[i] = own[0, i] + bias[0, i]
            for piece in range(1, pieces):
                for i in range(width):
                    best[i] = max(best[i], own[piece, i] + bias[piece, i])
            mean = variance = np.float32(0)
            for i in range(width):
                mean += best[i]
            mean /= np.float32(width)
            for i in range(width):
                variance += (best[i] - mean) * (best[i] - mean)
            scale, row = (
                np.float32((variance / width + 1e-8) ** -0.5),
                (first + tile) * _TILE + place,
            )
            for i in range(width):
                y[row, i] = x[row, i] + (best[i] - mean) * scale * gain[i] + shift[i]

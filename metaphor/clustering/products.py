"""The costly step of HGFC, (W / G Gᵀ) G, for a dense and for a sparse W.

Each function returns another, which takes G and whether to also work out the objective.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from metaphor.arrays import Floats, Ints
from metaphor.runtime.compiled import summing_kernel
from metaphor.runtime.machine import cores

Product = Callable[[Floats, bool], tuple[Floats, float]]

# Weights stop here: products of smaller ones are denormal numbers, which are very slow.
FLOOR = np.float32(1e-9)


def _objective(w: Floats, ratio: Floats, g: Floats) -> float:
    logs = np.log(np.maximum(ratio, FLOOR))
    logs *= w
    model_sum = np.square(g.sum(axis=0, dtype=np.float64)).sum()
    return float(logs.sum(dtype=np.float64) - w.sum(dtype=np.float64) + model_sum)


def dense_product(graph: Floats) -> Product:
    graph = np.where(graph < FLOOR, np.float32(0), graph)
    ratio = np.empty_like(graph)

    def product(g: Floats, with_objective: bool) -> tuple[Floats, float]:
        np.matmul(g, g.T, out=ratio)
        np.divide(graph, ratio, out=ratio)
        return ratio @ g, _objective(graph, ratio, g) if with_objective else np.nan

    return product


def sparse_product(graph: sparse.csr_array) -> Product:
    ratio = np.empty_like(graph.data)
    cuts = np.linspace(0, graph.shape[0], cores() + 1).astype(int)

    def product(g: Floats, with_objective: bool) -> tuple[Floats, float]:
        pull = np.zeros_like(g)
        arrays = graph.indptr, graph.indices, graph.data, g, ratio, pull
        with ThreadPoolExecutor(len(cuts) - 1) as pool:
            list(pool.map(lambda start, end: _sparse_rows(*arrays, start, end), cuts, cuts[1:]))
        return pull, _objective(graph.data, ratio, g) if with_objective else np.nan

    return product


@summing_kernel
def _sparse_rows(
    row_start: Ints,
    column: Ints,
    w: Floats,
    g: Floats,
    ratio: Floats,
    pull: Floats,
    start: int,
    end: int,
) -> None:
    for item in range(start, end):
        mine, pulled = g[item], pull[item]
        for entry in range(row_start[item], row_start[item + 1]):
            theirs = g[column[entry]]
            model = np.float32(0)
            for cluster in range(len(mine)):
                model += mine[cluster] * theirs[cluster]
            ratio[entry] = share = w[entry] / model
            for cluster in range(len(mine)):
                pulled[cluster] += share * theirs[cluster]

"""One level of HGFC: W ~ H Λ Hᵀ, by the generalised Kullback-Leibler divergence.

With G = H √Λ the model is G Gᵀ, and the papers' updates (4) and (5), made together, are
B = G ∘ ((W / G Gᵀ) G), λ = the column sums of B, G = B / √λ. Momentum on the logarithm of that
update reaches the same objective in far fewer steps. Only the product (W / G Gᵀ) G knows
whether W is dense or sparse.
"""

import heapq
from typing import Any

import numpy as np
from scipy import sparse

from metaphor.arrays import Floats
from metaphor.clustering.products import FLOOR, Product, dense_product, sparse_product
from metaphor.runtime.compiled import summing_kernel

_CHECK_EVERY = 10
_SPARSE_BELOW = 0.1  # share of non-zeros
_FASTEST = np.float32(3)  # the most that a weight may grow or shrink in one step


def factorize(
    similarity: Any,
    clusters: int,
    seed: int = 0,
    *,
    iterations: int | None = None,
    tolerance: float = 5e-4,
) -> Floats:
    """B, the items x clusters weights of a symmetric graph, scaled to the graph's sum.

    It stops after `iterations`, or once ten of them improve the objective by less than the share
    `tolerance`. By default a large graph gets 120 iterations, and a small one up to 1,000.
    """
    graph, total = _checked(similarity, clusters)
    product = sparse_product(graph) if sparse.issparse(graph) else dense_product(graph)
    iterations = iterations or int(np.clip(6e10 / graph.shape[0] ** 2 / clusters, 120, 1000))
    g = _start(graph, clusters, np.random.default_rng(seed))
    weights = _descend(product, g, iterations, tolerance).astype(np.float64)
    return np.asarray(weights * (total / weights.sum()))


def _checked(similarity: Any, clusters: int) -> tuple[Any, float]:
    """The graph in single precision, scaled to a mean degree of 1, and its sum before that."""
    graph = sparse.csr_array(similarity) if sparse.issparse(similarity) else np.asarray(similarity)
    values: Any = graph.data if sparse.issparse(graph) else graph
    if graph.ndim != 2 or graph.shape[0] != graph.shape[1]:
        raise ValueError("similarity must be a square matrix")
    total = float(values.sum(dtype=np.float64))
    if not 0 < total < np.inf or values.min() < 0:
        raise ValueError("similarity must be finite, not negative and not all zero")
    if clusters < 1:
        raise ValueError("clusters must be at least 1")
    graph = (graph * (graph.shape[0] / total)).astype(np.float32)
    if abs(graph - graph.T).max() > 1e-4 * graph.max():
        raise ValueError("similarity must be symmetric")
    if np.count_nonzero(values) < _SPARSE_BELOW * graph.shape[0] ** 2:
        return sparse.csr_array(graph), total
    return graph.toarray() if sparse.issparse(graph) else graph, total


def _start(graph: Any, clusters: int, random: np.random.Generator) -> Floats:
    """Each cluster starts as one item's column of the graph, with a little noise."""
    size = graph.shape[0]
    columns = graph[np.resize(_spread_items(graph, clusters), clusters)]
    g = np.ascontiguousarray((columns.toarray() if sparse.issparse(graph) else columns).T)
    g += random.random(g.shape, np.float32) / np.float32(size)
    g /= g.sum(axis=0) * np.float32(np.sqrt(clusters / size))
    return np.maximum(g, FLOOR, out=g)


def _spread_items(graph: Any, count: int) -> list[int]:
    """Items picked one by one, each the one whose edges add most to those picked before."""
    covered = np.zeros(graph.shape[0], np.float32)

    def edges(item: int) -> tuple[Any, Floats]:
        if not sparse.issparse(graph):
            return slice(None), graph[item]
        entries = slice(*graph.indptr[item : item + 2])
        return graph.indices[entries], graph.data[entries]

    # A gain only ever falls, so a stale one is an upper bound and few need recomputing.
    queue = [(-np.inf, item) for item in range(graph.shape[0])]
    picked: list[int] = []
    while queue and len(picked) < count:
        item = heapq.heappop(queue)[1]
        others, weights = edges(item)
        entry = -float(np.maximum(weights - covered[others], 0).sum()), item
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            picked.append(item)
            covered[others] = np.maximum(covered[others], weights)
    return picked


def _descend(product: Product, g: Floats, iterations: int, tolerance: float) -> Floats:
    velocity, previous = np.ones_like(g), np.inf
    for iteration in range(iterations):
        checking = iteration % _CHECK_EVERY == 0
        pull, objective = product(g, checking)
        if checking:
            if objective > previous:
                velocity[:] = 1
            elif previous - objective < tolerance * objective:
                break
            previous = objective
        _step(g, pull, velocity)
    return g * product(g, False)[0]


@summing_kernel
def _step(g: Floats, pull: Floats, velocity: Floats) -> None:
    """Each weight moves by the update times its last move, damped where the two disagree."""
    one, degree = np.float32(1), np.zeros(g.shape[1], np.float32)
    for item in range(len(g)):
        for cluster in range(g.shape[1]):
            degree[cluster] += g[item, cluster] * pull[item, cluster]
    scale = one / np.sqrt(np.maximum(degree, FLOOR))
    for item in range(len(g)):
        for cluster in range(g.shape[1]):
            update, last = pull[item, cluster] * scale[cluster], velocity[item, cluster]
            carried = np.sqrt(last) if (update - one) * (last - one) < 0 else last
            move = min(_FASTEST, max(one / _FASTEST, update * carried))
            moved = g[item, cluster] * move
            velocity[item, cluster] = move if moved > FLOOR else one
            g[item, cluster] = max(FLOOR, moved)

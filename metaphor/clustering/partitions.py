"""From a clusterer that gives each noun one label to levels like HGFC's."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from metaphor.arrays import Floats, Ints
from metaphor.clustering.hgfc import Level
from metaphor.clustering.space import Space

# From a number of clusters, as a wish, to each noun's label. Noise is negative.
Cut = Callable[[int], Ints]

_ELSEWHERE = 0.1  # the share of a noun's membership that goes to other clusters than its own


def partition_levels(space: Space, cut: Cut, clusters: int, shrink: float) -> Iterator[Level]:
    """Every level, from about `clusters` clusters up to one, each with fewer than the last."""
    below, fewest = None, space.size + 1
    while fewest > 1:
        found = cut(clusters) if clusters > 1 else np.zeros(space.size, np.int64)
        labels = _without_noise(space, found)
        count = int(labels.max()) + 1
        if count < fewest:
            membership = _membership(space, labels)
            links = membership if below is None else _means(below) @ np.eye(count)[labels]
            yield Level(links, membership, int((found < 0).sum()))
            below, fewest = labels, count
        clusters = min(clusters, count)
        clusters = max(1, min(clusters - 1, round(shrink * clusters)))


def _without_noise(space: Space, found: Ints) -> Ints:
    """Labels from 0 with no gaps. Noise joins the cluster whose nouns are nearest on average."""
    labels, placed = np.zeros(space.size, np.int64), found >= 0
    labels[placed] = np.unique(found[placed], return_inverse=True)[1]
    if placed.any() and not placed.all():
        distances = _means(labels[placed]) @ space.distances[np.ix_(placed, ~placed)]
        labels[~placed] = distances.argmin(axis=0)
    return labels


def _means(labels: Ints) -> sparse.csr_array:
    """Clusters x nouns; a product with it averages over each cluster."""
    shares = 1 / np.bincount(labels)[labels]
    return sparse.csr_array((shares, (labels, np.arange(len(labels)))))


def _membership(space: Space, labels: Ints) -> Floats:
    """Graded so that ranking by membership is ranking by the divergence between centroids."""
    others = space.closeness(labels)
    np.fill_diagonal(others, 0)
    others[others < 1e-9] = 0  # Rounding errors must not be scaled up into likeness.
    others *= _ELSEWHERE / np.maximum(others.sum(axis=1, keepdims=True), 1e-9)
    np.fill_diagonal(others, 1 - others.sum(axis=1))
    return others[labels]

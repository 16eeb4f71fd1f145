"""Spectral clustering of the noun graph, and bi- and co-clustering of nouns with features."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.cluster import KMeans, SpectralBiclustering, SpectralCoclustering
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from metaphor.arrays import Ints, unit
from metaphor.clustering.space import Space


def spectral(space: Space, seed: int) -> Callable[[int], Ints]:
    """k-means on the leading eigenvectors of D^-1/2 W D^-1/2, with rows of length 1.

    One dense decomposition serves every count. scikit-learn's `SpectralClustering` iterates, which
    is slow for hundreds of eigenvectors.
    """
    graph = sparse.csr_array(space.graph, dtype=np.float64)
    scale = sparse.diags_array(np.maximum(graph.sum(axis=1), 1e-12) ** -0.5)
    # On a busy machine, LAPACK's threads wait for each other and take many times as long as one.
    with threadpool_limits(1):
        vectors = linalg.eigh((scale @ graph @ scale).toarray(), overwrite_a=True, driver="evd")[1]

    def cut(count: int) -> Ints:
        model = KMeans(count, n_init=1, random_state=_random(seed))
        return np.asarray(_fit(model, unit(vectors[:, -count:])).labels_)

    return cut


def bicluster(space: Space, seed: int) -> Callable[[int], Ints]:
    """A checkerboard: each cluster of nouns has its own weight for each cluster of features."""

    def model(count: int, rank: int) -> Any:
        # As many singular vectors as co-clustering takes, the best of twice as many.
        best = min(math.ceil(math.log2(count)), rank - 1)
        return SpectralBiclustering(
            (count, min(best + 1, rank)),
            method="scale",
            n_components=min(2 * best, rank - 1),
            n_best=best,
            n_init=1,
            random_state=_random(seed),
        )

    return _with_features(space, model)


def cocluster(space: Space, seed: int) -> Callable[[int], Ints]:
    """Each noun and each feature is in one cluster. Some clusters hold only features."""
    return _with_features(
        space, lambda count, _: SpectralCoclustering(count, n_init=1, random_state=_random(seed))
    )


def _with_features(space: Space, model: Callable[[int, int], Any]) -> Callable[[int], Ints]:
    """Both methods divide by row and column sums, so empty ones stay out."""
    rows, columns = (np.flatnonzero(space.vectors.sum(axis=axis)) for axis in (1, 0))
    matrix = sparse.csr_matrix(space.vectors[rows][:, columns])
    rank = min(matrix.shape)

    def cut(count: int) -> Ints:
        labels = np.full(space.size, count)  # Nouns with no feature make a cluster of their own.
        count = min(count, rank)
        labels[rows] = _fit(model(count, rank), matrix).row_labels_ if count > 1 else 0
        return labels

    return cut


def _random(seed: int) -> np.random.RandomState:
    """scikit-learn takes no plain seed above 32 bits."""
    return np.random.RandomState(np.random.MT19937(seed))


def _fit(model: Any, data: Any) -> Any:
    # Threads would add up k-means' centres in an order that differs from run to run.
    with threadpool_limits(1), warnings.catch_warnings():
        # Nouns with the same features leave clusters empty, and those are dropped.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return model.fit(data)

"""Agglomerative clustering: average, complete and Ward linkage."""

from collections.abc import Callable

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from metaphor.arrays import Ints
from metaphor.clustering.space import Space


def agglomerative(space: Space, method: str) -> Callable[[int], Ints]:
    """Builds the tree once; the function returned cuts it into at most so many clusters."""
    tree = linkage(squareform(space.distances, checks=False), method)
    return lambda count: np.asarray(fcluster(tree, count, "maxclust") - 1)

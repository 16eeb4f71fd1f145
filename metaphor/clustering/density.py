"""DBSCAN and HDBSCAN. Neither takes a number of clusters, so the parameter that does set it is
searched for. Noise has the label -1.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN, HDBSCAN

from metaphor.arrays import Ints
from metaphor.clustering.space import Space

_CORE = 3  # a noun and two neighbours; with fewer, both methods are single linkage


def dbscan(space: Space) -> Callable[[int], Ints]:
    """With the widest radius, and so the least noise, that comes nearest to the count."""
    distances, core = space.distances, min(_CORE, space.size)
    # Every radius at once: each core noun starts a cluster, and each link between two joins two.
    starts = np.partition(distances, core - 1)[:, core - 1].copy()
    reach = np.maximum(np.maximum(distances, starts), starts[:, None])
    joins = linkage(squareform(reach, checks=False), "single")[:, 2]
    radii = np.unique([*starts, *joins])[::-1]
    counts = np.searchsorted(np.sort(starts), radii, "right")
    counts -= np.searchsorted(joins, radii, "right")
    # Narrower than the radius with most clusters, there are fewer only because more is noise.
    counts = counts[: counts.argmax() + 1]

    def cut(count: int) -> Ints:
        radius = max(radii[np.abs(counts - count).argmin()], 1e-12)
        model = DBSCAN(radius, min_samples=core, metric="precomputed")
        return np.asarray(model.fit_predict(distances))

    return cut


def hdbscan(space: Space) -> Callable[[int], Ints]:
    """With the smallest `min_cluster_size` that gives no more than the count."""

    @cache
    def fit(smallest: int) -> Ints:
        model = HDBSCAN(
            smallest,
            min_samples=min(_CORE, space.size),
            metric="precomputed",
            # Leaves only get fewer as the size grows; the default selection jumps about.
            cluster_selection_method="leaf",
            copy=True,
        )
        return np.asarray(model.fit_predict(space.distances))

    def cut(count: int) -> Ints:
        # At the last of these sizes there are too few nouns for more clusters than were asked for.
        sizes = range(2, max(2, space.size // count) + 2)
        return fit(sizes[bisect_left(sizes, True, key=lambda size: int(fit(size).max()) < count)])

    return cut

"""From divergences to the similarity graph W."""

from typing import Any

import numpy as np
from scipy import sparse

from metaphor.similarity.divergence import nearest_neighbours


def similarity_graph(
    vectors: Any, neighbours: int, scale_neighbour: int, sharpness: float
) -> sparse.csr_array:
    """exp(-sharpness (JSD - nearest) / (scale_neighbour-th nearest - nearest)), symmetrised.

    Most divergences lie in a narrow band that differs from noun to noun, so each row is scaled
    by its own neighbourhood. A noun keeps its `neighbours` nearest, or all if that is 0.
    """
    size = vectors.shape[0]
    kept = min(size - 1, neighbours or size)
    rows, divergences = nearest_neighbours(vectors, min(size - 1, max(kept, scale_neighbour)))
    graph = sparse.eye_array(size, format="csr")
    if not kept:
        return graph
    excess = divergences - divergences[:, :1]
    scale = np.maximum(excess[:, [min(size - 1, scale_neighbour) - 1]], 1e-9)
    weights = np.exp(-sharpness * excess / scale)
    weights[divergences > np.log(2) - 1e-9] = 0  # Sharing no feature is no likeness at all.
    directed = sparse.csr_array(
        (weights[:, :kept].ravel(), rows[:, :kept].ravel(), kept * np.arange(size + 1)),
        (size, size),
    )
    return sparse.csr_array(graph + (directed + directed.T) / 2)

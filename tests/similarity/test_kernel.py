import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import jensenshannon

from metaphor.similarity.kernel import similarity_graph


def by_formula(counts, neighbours, scale_neighbour, sharpness):
    size = len(counts)
    graph = np.eye(size)
    for i in range(size):
        others = [(jensenshannon(counts[i], counts[j]) ** 2, j) for j in range(size) if j != i]
        others.sort()
        nearest, scale = others[0][0], others[:scale_neighbour][-1][0]
        for divergence, j in others[: neighbours or size]:
            weight = np.exp(-sharpness * (divergence - nearest) / (scale - nearest))
            graph[i, j] += weight / 2
            graph[j, i] += weight / 2
    return graph


@pytest.mark.parametrize("options", [(30, 20, 2.0), (0, 20, 2.0), (3, 10, 0.5), (99, 99, 1.0)])
def test_the_graph_follows_the_formula(options):
    counts = np.random.default_rng(0).integers(0, 30, (40, 25))
    found = similarity_graph(sparse.csr_array(counts), *options)
    np.testing.assert_allclose(found.toarray(), by_formula(counts, *options), atol=1e-9)


def test_nouns_that_share_no_feature_are_not_linked():
    counts = sparse.csr_array([[1, 2, 0], [2, 1, 0], [0, 0, 5], [0, 0, 0]])
    expected = [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    assert similarity_graph(counts, 30, 20, 2).toarray().tolist() == expected


@pytest.mark.parametrize("size", [1, 2, 5])
def test_identical_nouns_are_fully_linked(size):
    found = similarity_graph(sparse.csr_array(np.outer(1 + np.arange(size), [1, 2, 7])), 30, 20, 2)
    np.testing.assert_allclose(found.toarray(), np.ones((size, size)), atol=1e-5)

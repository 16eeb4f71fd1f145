import numpy as np
import pytest
from scipy import sparse
from scipy.special import kl_div

import metaphor
from metaphor.clustering.products import dense_product, sparse_product


def printed_updates(w, clusters, seed, iterations=1000):
    """Equations (4) and (5) of "Psychologically Motivated Text Mining", in turn."""
    h = np.random.default_rng(seed).random((len(w), clusters))
    h /= h.sum(axis=0)
    weights = np.full(clusters, w.sum() / clusters)
    for _ in range(iterations):
        h = h * ((w / np.maximum(h * weights @ h.T, 1e-300)) @ (h * weights))
        h /= h.sum(axis=0)
        weights = weights * np.diag(h.T @ (w / np.maximum(h * weights @ h.T, 1e-300)) @ h)
        weights *= w.sum() / weights.sum()
    return h * weights


def objective(w, b):
    return kl_div(w, b / b.sum(axis=0) @ b.T).sum()


def blocks(count, size, noise, seed=0):
    random, same = np.random.default_rng(seed), np.kron(np.eye(count), np.ones((size, size)))
    w = same * random.uniform(0.5, 1, same.shape) + noise * random.random(same.shape)
    return w + w.T


def points(size, seed=0):
    places = np.random.default_rng(seed).random((size, 2))
    return np.exp(-20 * ((places[:, None] - places) ** 2).sum(axis=2))


@pytest.mark.parametrize(
    ("w", "clusters"),
    [
        pytest.param(blocks(4, 10, 0.2), 4, id="blocks"),
        pytest.param(blocks(4, 10, 3), 4, id="nearly flat"),
        pytest.param(blocks(12, 4, 0), 12, id="sparse"),
        pytest.param(points(50), 3, id="points in few clusters"),
        pytest.param(points(50, 1), 10, id="points in many clusters"),
    ],
)
def test_the_objective_is_within_a_percent_of_the_printed_updates(w, clusters):
    printed = np.median([objective(w, printed_updates(w, clusters, seed)) for seed in range(3)])
    assert objective(w, metaphor.factorize(w, clusters)) <= 1.01 * printed


def test_spare_clusters_that_fit_only_noise_also_reach_the_printed_objective():
    w = blocks(3, 12, 0.2)
    printed = np.median([objective(w, printed_updates(w, 8, seed)) for seed in range(3)])
    assert objective(w, metaphor.factorize(w, 8)) <= 1.01 * printed


def test_one_cluster_takes_each_items_degree():
    w = points(20)
    np.testing.assert_allclose(metaphor.factorize(w, 1)[:, 0], w.sum(axis=1), rtol=1e-4)


@pytest.mark.parametrize("w", [blocks(12, 4, 0), points(30)], ids=["few edges", "all edges"])
def test_dense_and_sparse_input_agree(w):
    expected = metaphor.factorize(w, 6)
    for form in sparse.csr_array, sparse.coo_matrix:
        np.testing.assert_allclose(metaphor.factorize(form(w), 6), expected, atol=1e-3)


def test_the_dense_and_the_sparse_product_follow_the_formula():
    w, g = blocks(6, 5, 0).astype(np.float32), np.random.default_rng(0).random((30, 7), np.float32)
    for product in dense_product(w), sparse_product(sparse.csr_array(w)):
        pull, cost = product(g, True)
        np.testing.assert_allclose(pull, w / (g @ g.T) @ g, rtol=1e-4)
        assert cost == pytest.approx(kl_div(w, g @ g.T).sum(), rel=1e-4)


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_the_result_scales_with_the_graph(scale):
    w = blocks(3, 6, 0.1)
    b = metaphor.factorize(scale * w, 3)
    assert b.sum() / scale == pytest.approx(w.sum(), rel=1e-9)
    np.testing.assert_allclose(b / scale, metaphor.factorize(w, 3), atol=1e-3)


def test_the_same_seed_gives_the_same_result():
    first, again, other = (metaphor.factorize(points(40), 8, seed=seed) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_isolated_items_and_more_clusters_than_items_stay_finite(form):
    b = metaphor.factorize(form([[2, 1, 0], [1, 2, 0], [0, 0, 0]]), 5)
    assert b.shape == (3, 5)
    assert (b >= 0).all()
    np.testing.assert_allclose(b.sum(axis=1), [3, 3, 0], atol=1e-3)


@pytest.mark.parametrize(
    ("w", "clusters", "message"),
    [
        (np.ones((2, 3)), 1, "square"),
        ([[1, 1], [0, 1]], 1, "symmetric"),
        ([[3, -1], [-1, 3]], 1, "not negative"),
        ([[1, np.nan], [np.nan, 1]], 1, "finite"),
        (np.zeros((2, 2)), 1, "not all zero"),
        (np.eye(2), 0, "at least 1"),
    ],
)
def test_what_cannot_be_factorized_is_refused(w, clusters, message):
    with pytest.raises(ValueError, match=message):
        metaphor.factorize(w, clusters)

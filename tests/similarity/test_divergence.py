import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import metaphor
from metaphor.similarity.divergence import nearest_neighbours


def random_counts(rows, columns, density, seed=0):
    random = np.random.default_rng(seed)
    counts = random.zipf(1.7, (rows, columns)) * (random.random((rows, columns)) < density)
    counts[np.arange(rows), random.integers(columns, size=rows)] += 1
    return counts


def by_scipy(counts):
    return cdist(counts, counts, "jensenshannon") ** 2


@pytest.mark.parametrize(
    ("rows", "columns", "density"), [(1, 5, 1), (64, 30, 1), (65, 400, 0.02), (150, 90, 0.2)]
)
def test_divergences_equal_scipys(rows, columns, density):
    counts = random_counts(rows, columns, density)
    found = metaphor.jensen_shannon(sparse.csr_array(counts))
    np.testing.assert_allclose(found, by_scipy(counts), rtol=0, atol=1e-12)
    assert (found == found.T).all()
    assert not found.diagonal().any()


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, np.array])
@pytest.mark.parametrize("kind", [np.uint8, np.int64, np.float32])
def test_any_matrix_format_and_number_type_gives_the_same(form, kind):
    counts = np.minimum(random_counts(9, 12, 0.6), 250)
    found = metaphor.jensen_shannon(form(counts.astype(kind)))
    np.testing.assert_allclose(found, by_scipy(counts), rtol=0, atol=1e-12)


def test_proportional_rows_lie_at_zero_and_never_below():
    counts = np.outer([1, 3, 7, 1e9, 1e-9], random_counts(1, 500, 0.8)[0])
    found = metaphor.jensen_shannon(sparse.csr_array(counts))
    assert ((found >= 0) & (found < 1e-12)).all()


def test_empty_and_disjoint_rows_lie_at_ln_2_from_all_others():
    counts = sparse.csr_array([[0, 0, 0], [4, 0, 0], [0, 0, 0], [0, 1, 2]])
    np.testing.assert_allclose(metaphor.jensen_shannon(counts), np.log(2) * (1 - np.eye(4)))


def test_extreme_magnitudes_give_no_nan():
    counts = sparse.csr_array([[1e-300, 1e300, 1], [1e300, 1e-300, 0], [1, 1e300, 1e-300]])
    expected = np.log(2) * np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    np.testing.assert_allclose(metaphor.jensen_shannon(counts), expected, atol=1e-12)


def test_repeated_entries_add_up_and_the_input_is_left_alone():
    counts = sparse.csr_array(([1.0, 2, 0, 1, 5], [1, 1, 2, 0, 1], [0, 4, 5]), (2, 3))
    found = metaphor.jensen_shannon(counts)
    np.testing.assert_allclose(found, by_scipy([[1, 3, 0], [0, 5, 0]]), atol=1e-12)
    assert counts.data.tolist() == [1, 2, 0, 1, 5]


def test_no_rows_give_an_empty_array():
    assert metaphor.jensen_shannon(sparse.csr_array((0, 4))).shape == (0, 0)


@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
def test_what_is_not_a_count_is_refused(value):
    with pytest.raises(ValueError, match="finite numbers"):
        metaphor.jensen_shannon(sparse.csr_array([[1, value], [1, 1]]))


def test_nearest_neighbours_equal_brute_force():
    counts = random_counts(150, 60, 0.5)
    expected = by_scipy(counts) + np.diag(np.full(150, np.inf))
    rows, divergences = nearest_neighbours(sparse.csr_array(counts), 7)
    assert rows.tolist() == np.argsort(expected, axis=1)[:, :7].tolist()
    np.testing.assert_allclose(divergences, np.sort(expected, axis=1)[:, :7], atol=1e-12)


def test_tied_neighbours_come_in_row_order():
    rows, _ = nearest_neighbours(sparse.csr_array(np.outer([1, 3, 7, 11], [1, 2, 4])), 2)
    assert rows.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]

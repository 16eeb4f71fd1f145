from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

import metaphor
from metaphor.clustering.hgfc import Level, hgfc, paper_rule, shrinking_rule
from metaphor.clustering.tables import hierarchy_tables

PLACE = np.random.default_rng(0).permutation(48)


def together(labels):
    return labels[:, None] == labels


def nested_graph():
    """Eight groups of six, in four pairs, in two halves."""
    w = 0.002 + sum(v * together(PLACE // size) for size, v in ((6, 1), (12, 0.2), (24, 0.04)))
    noise = np.random.default_rng(1).uniform(0.8, 1.2, w.shape)
    return w * (noise + noise.T)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_planted_hierarchy_is_recovered(form, seed):
    levels = list(hgfc(form(nested_graph()), 8, shrinking_rule(0.5), seed))
    for level, size in zip(levels, (6, 12, 24, 48), strict=True):
        assert (together(level.assignment) == together(PLACE // size)).all()


def test_levels_follow_the_papers_equations():
    w, membership = nested_graph(), np.eye(48)
    for level in hgfc(w, 8, shrinking_rule(0.5)):
        b = metaphor.factorize(w, level.links.shape[1])
        inverse_degree = np.diag(1 / b.sum(axis=1))
        membership, w = membership @ inverse_degree @ b, b.T @ inverse_degree @ b
        np.testing.assert_allclose(level.membership, membership, atol=1e-4)
    assert membership.shape == (48, 1)


def test_the_papers_rule_takes_one_cluster_fewer_than_have_members():
    levels = list(hgfc(nested_graph(), 20, paper_rule))
    for below, above in pairwise(levels):
        assert above.links.shape[1] == len(set(below.assignment)) - 1
    assert len(set(levels[-1].assignment)) == 1


def test_a_graph_without_links_still_ends_in_one_cluster():
    levels = list(hgfc(np.diag([1.0] * 30 + [0]), 12, shrinking_rule(0.5)))
    assert len(set(levels[-1].assignment)) == 1
    for level in levels:
        np.testing.assert_allclose(level.membership.sum(axis=1), 1)


def test_tables_hide_empty_clusters_and_label_the_others_by_a_typical_noun():
    first = np.array([[0.8, 0.2, 0], [0.7, 0.3, 0], [0, 0.4, 0.6]])
    levels = [Level(first, first), Level(np.ones((3, 1)), np.ones((3, 1)))]
    tables = hierarchy_tables(levels, pa.array(["ash", "oak", "sea"]), np.array([2, 90, 5]))
    assert [tuple(row.values()) for row in tables["concepts"].to_pylist()] == [
        (1, 0, 0, "oak", 2, ["oak", "ash"]),
        (1, 2, 0, "sea", 1, ["sea"]),
        (2, 0, None, "oak", 3, ["oak", "sea", "ash"]),
    ]
    memberships = tables["memberships"].to_pandas().query("level == 1")
    assert memberships.concept.tolist() == [0, 0, 2]
    np.testing.assert_allclose(memberships.probability, [0.8, 0.7, 0.6], rtol=1e-6)

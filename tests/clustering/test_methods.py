from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import jensenshannon, pdist, squareform
from sklearn.cluster import DBSCAN

from metaphor import MetaphorError
from metaphor.clustering.density import dbscan, hdbscan
from metaphor.clustering.methods import CLUSTERERS, levels
from metaphor.clustering.partitions import partition_levels
from metaphor.clustering.space import Space
from metaphor.pipeline import modelling
from metaphor.settings import ConceptSettings, load_settings
from metaphor.similarity.kernel import similarity_graph
from tests.planted import DOMAINS, METAPHORS

pytestmark = pytest.mark.filterwarnings("error")

DOMAIN = np.random.default_rng(0).permutation(40) // 10
TINY = {
    "nothing shared": [[1, 0], [0, 1]],
    "one feature": [[1], [2]],
    "all the same": [[1, 1, 1]] * 5,
    "a noun with no feature": [[1, 1, 0], [0, 1, 1], [0, 0, 0], [3, 0, 1]],
    "fewer features than nouns": [[1, 0], [1, 1], [0, 1], [2, 1], [1, 3], [5, 1]],
}


def space_of(counts):
    counts = sparse.csr_array(np.array(counts, float))
    return Space(counts, similarity_graph(counts, 30, 20, 2))


def four_domains():
    return np.random.default_rng(1).poisson(1 + 40 * (DOMAIN[:, None] == np.arange(60) // 15))


def shapeless():
    return np.random.default_rng(2).gamma(0.5, size=(60, 6))


def hierarchy(counts, method, clusters, seed=0):
    return list(levels(space_of(counts), ConceptSettings(method=method, clusters=clusters), seed))


def together(labels):
    return labels[:, None] == labels


@pytest.mark.parametrize("method", CLUSTERERS)
def test_planted_domains_are_recovered(method):
    found = hierarchy(four_domains(), method, 4)[0].assignment
    assert (together(found) == together(DOMAIN)).all()


@pytest.mark.parametrize("method", CLUSTERERS)
@pytest.mark.parametrize("counts", [*TINY.values(), shapeless()], ids=[*TINY, "shapeless"])
def test_levels_get_coarser_end_in_one_cluster_and_repeat(method, counts):
    found, again = (hierarchy(counts, method, 24, seed=2**40) for _ in range(2))
    sizes = [len(set(level.assignment)) for level in found]
    assert sizes == sorted(set(sizes), reverse=True)
    assert sizes[-1] == 1
    for level, same in zip(found, again, strict=True):
        np.testing.assert_array_equal(level.membership, same.membership)
        np.testing.assert_allclose(level.membership.sum(axis=1), 1)
        np.testing.assert_allclose(level.links.sum(axis=1), 1)


@pytest.mark.parametrize("method", ["average", "complete", "ward"])
def test_linkage_is_scipys_on_scipys_distance_and_its_levels_nest(method):
    tree = linkage(pdist(shapeless(), jensenshannon), method)
    found = hierarchy(shapeless(), method, 16)
    for level, count in zip(found, (16, 8, 4, 2, 1), strict=True):
        assert (together(level.assignment) == together(fcluster(tree, count, "maxclust"))).all()
    for below, above in pairwise(found):
        assert (above.links.argmax(axis=1)[below.assignment] == above.assignment).all()


def test_no_radius_gives_dbscan_the_count_with_less_noise():
    space = space_of(shapeless())
    radii = np.sort(squareform(space.distances))[:200]
    tried = [
        DBSCAN(radius, min_samples=3, metric="precomputed").fit_predict(space.distances)
        for radius in radii
    ]
    most, cut = max(labels.max() + 1 for labels in tried), dbscan(space)
    assert most > 3
    for count in 3, most:
        assert cut(count).max() + 1 == count
        assert (cut(count) < 0).sum() == min((t < 0).sum() for t in tried if t.max() + 1 == count)
    assert cut(50).max() + 1 == most


def test_hdbscan_gives_no_more_clusters_than_asked_for():
    cut = hdbscan(space_of(shapeless()))
    counts = [cut(count).max() + 1 for count in (2, 4, 30)]
    assert counts[0] <= 2 < counts[1] <= 4 < counts[2]


def test_noise_is_counted_and_joins_its_nearest_cluster():
    labels = np.where(np.arange(40) % 4, 7 * DOMAIN, -1)
    level = next(partition_levels(space_of(four_domains()), lambda _: labels, 4, 0.5))
    assert level.noise == 10
    assert (level.assignment == DOMAIN).all()


def test_memory_for_every_pair_is_checked_only_where_it_is_needed(monkeypatch):
    monkeypatch.setattr(modelling, "memory", lambda: 4 << 30)
    few = {"concepts.clusters": 100}
    modelling.check_memory(load_settings(None, few, lang="en"), 50_000)
    with pytest.raises(MetaphorError, match="ward holds every pair"):
        modelling.check_memory(load_settings(None, few, lang="en", clusterer="ward"), 50_000)


@pytest.mark.parametrize("method", ["ward", "hdbscan", "cocluster"])
def test_a_run_with_another_clusterer_answers_every_question(modelless, tmp_path, method):
    run = modelless.rerun(tmp_path / "run", clusterer=method)
    assert sorted(run.concepts().noun) == sorted(modelless.run.concepts().noun)
    assert set(run.concepts("bread").noun) <= set(DOMAINS["food"].nouns)
    assert len(run.mappings())
    for source, target in METAPHORS.items():
        wanted = set(DOMAINS[target].nouns)
        assert wanted & set(run.targets(source).nouns[0])
        # The papers' ranking leaves out the source's own cluster, which may hold the target.
        ranked = run.targets(source, method="hgfc").nouns.explode()
        assert wanted & {*ranked, *run.concepts(source).noun}
        assert run.sources(target).label[0] in DOMAINS[source].nouns
    if method == "ward":
        stored, computed = (run.targets("fire", method=m).nouns for m in ("hgfc", "ward"))
        assert list(map(set, stored)) == list(map(set, computed))

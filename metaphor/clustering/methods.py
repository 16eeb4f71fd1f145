"""Every clusterer behind one interface: a `Space` in, `Level`s out."""

from collections.abc import Iterator
from typing import get_args

from metaphor.clustering.hgfc import Level, hgfc, paper_rule, shrinking_rule
from metaphor.clustering.partitions import Cut, partition_levels
from metaphor.clustering.space import Space
from metaphor.settings import Clusterer, ConceptSettings

CLUSTERERS: tuple[Clusterer, ...] = get_args(Clusterer)
_CLUSTERS_PER_NOUN = 0.4  # as in the papers: 800 for 2,000
_SPARSE = ("hgfc", "bicluster", "cocluster")  # these hold no nouns x nouns matrix
BYTES_PER_PAIR = 40  # of nouns, for the others: the matrix and the copies made of it


def levels(space: Space, options: ConceptSettings, seed: int = 0) -> Iterator[Level]:
    """Every level of `options.method`, from the finest up to one cluster."""
    clusters = first_level_clusters(options, space.size)
    if options.method != "hgfc":
        # The papers' rule counts on clusters falling empty. Here it would make hundreds of levels.
        return partition_levels(space, _cut(space, options.method, seed), clusters, options.shrink)
    rule = paper_rule if options.level_rule == "paper" else shrinking_rule(options.shrink)
    stopping = {"iterations": options.iterations, "tolerance": options.tolerance}
    return hgfc(space.graph, clusters, rule, seed, **stopping)


def first_level_clusters(options: ConceptSettings, nouns: int) -> int:
    return min(nouns, options.clusters or max(1, round(_CLUSTERS_PER_NOUN * nouns)))


def is_dense(method: Clusterer) -> bool:
    return method not in _SPARSE


def _cut(space: Space, method: Clusterer, seed: int) -> Cut:
    # Imported here, so that a run with HGFC does not wait for scikit-learn.
    from metaphor.clustering import density, linkage, spectral

    match method:
        case "dbscan":
            return density.dbscan(space)
        case "hdbscan":
            return density.hdbscan(space)
        case "spectral":
            return spectral.spectral(space, seed)
        case "bicluster":
            return spectral.bicluster(space, seed)
        case "cocluster":
            return spectral.cocluster(space, seed)
        case _:
            return linkage.agglomerative(space, method)

"""Hierarchical graph factorization clustering: one factorization on top of another."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from metaphor.arrays import Floats, Ints
from metaphor.clustering.factorization import factorize

# From a level's number of clusters, and how many of them have members, to the next level's.
LevelRule = Callable[[int, int], int]


@dataclass
class Level:
    links: Floats  # the level below x this level's clusters; rows sum to 1
    membership: Floats  # items x clusters; rows sum to 1
    noise: int = 0  # items that the method left out, and that were put in their nearest cluster

    @property
    def assignment(self) -> Ints:
        return np.asarray(self.membership.argmax(axis=1))


def paper_rule(_clusters: int, visible: int) -> int:
    return visible - 1


def shrinking_rule(factor: float) -> LevelRule:
    return lambda clusters, visible: min(visible - 1, round(factor * clusters))


def hgfc(
    graph: Any, clusters: int, rule: LevelRule, seed: int = 0, **options: Any
) -> Iterator[Level]:
    """Every level, from `clusters` clusters up to one. `options` go to `factorize`."""
    membership = None
    while True:
        weights = factorize(graph, clusters, seed, **options)
        degree = weights.sum(axis=1, keepdims=True)
        links = np.divide(
            weights, degree, out=np.full_like(weights, 1 / clusters), where=degree > 0
        )
        membership = links if membership is None else membership @ links
        level = Level(links, membership)
        yield level
        visible = len(np.unique(level.assignment))
        if visible == 1:
            return
        graph, clusters = weights.T @ links, max(1, rule(clusters, visible))

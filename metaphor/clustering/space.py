"""What a clusterer may know of the nouns: their features, their distances and their graph."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from metaphor.arrays import Floats, Ints
from metaphor.similarity.divergence import jensen_shannon
from metaphor.store.reader import StoredRun


class Space:
    def __init__(self, weights: Any, graph: Any) -> None:
        """`weights` is nouns x features, and `graph` the nouns' similarity W."""
        self.weights, self.graph, self.size = weights, graph, int(graph.shape[0])

    @cached_property
    def vectors(self) -> sparse.csr_array:
        """Each noun's distribution over the features."""
        weights = sparse.csr_array(self.weights, dtype=np.float64)
        return sparse.diags_array(1 / np.maximum(weights.sum(axis=1), 1e-12)) @ weights

    @cached_property
    def distances(self) -> Floats:
        """The root of the divergence, which is a Euclidean distance, as Ward's method assumes."""
        divergences = jensen_shannon(self.vectors)
        return np.sqrt(divergences, out=divergences)

    def closeness(self, labels: Ints) -> Floats:
        """Between the clusters' centroids: 1 if they are the same, 0 if they share no feature."""
        members = sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
        return np.asarray(1 - jensen_shannon(members @ self.vectors) / np.log(2))


class StoredSpace(Space):
    """A run's clustered nouns. A table is read only if the clusterer asks for it."""

    def __init__(self, run: StoredRun) -> None:
        vocabulary = run.read("vocabulary", ["noun", "frequency", "clustered"])
        self._run, self._clustered = run, vocabulary["clustered"].to_numpy()
        self.nouns = vocabulary["noun"].combine_chunks().filter(self._clustered)
        self.frequency: Ints = vocabulary["frequency"].to_numpy()[self._clustered]
        self.size = len(self.nouns)

    @cached_property
    def weights(self) -> sparse.csr_array:
        by_association = self._run.settings["similarity"]["weighting"] == "association"
        columns = ["noun", "feature", "pooled_association" if by_association else "count"]
        table = self._run.read("profiles", columns)
        noun, feature, values = (table[name].to_numpy() for name in columns)
        shape = len(self._clustered), feature.max(initial=0) + 1
        weights = sparse.csr_array((values, (noun, feature)), shape, np.float64)
        return weights[np.flatnonzero(self._clustered)]

    @cached_property
    def graph(self) -> sparse.csr_array:
        edges = self._run.read("similarity")
        ends = tuple(pc.index_in(edges[e], self.nouns).to_numpy() for e in ("noun", "neighbour"))
        return sparse.csr_array((edges["similarity"].to_numpy(), ends), (self.size, self.size))

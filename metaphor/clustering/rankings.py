"""The papers' two rankings: HGFC membership, and Ward linkage.

Both measure overall likeness, which has no direction, so they answer `targets` and `sources`
alike.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Floats, Ints
from metaphor.clustering.profiles import Profiles, question_level

_MOST_FEATURES = 10  # shown as the evidence of one row
_FAINTEST = 0.12  # of the strongest feature; weaker ones are mostly chance


class Row(NamedTuple):
    nouns: Ints  # the most typical first
    score: float
    entries: Ints  # in the profiles: what the target shares with the source, the strongest first


class ClusterRanking:
    def __init__(self, profiles: Profiles) -> None:
        self.profiles = profiles

    @property
    def members(self) -> dict[int, Ints]:
        """Each visible cluster's nouns, the most typical first."""
        raise NotImplementedError

    def closeness(self, nouns: list[int]) -> Floats:
        """To each cluster."""
        raise NotImplementedError

    def rows(self, nouns: list[int], as_source: bool) -> Iterator[Row]:
        closeness = self.closeness(nouns)
        for cluster in np.argsort(-closeness, kind="stable").tolist():
            members = self.members.get(cluster)
            if members is None or closeness[cluster] <= 0 or np.isin(nouns, members).any():
                continue
            ends = (nouns, members) if as_source else (members, nouns)
            if len(entries := self.shared(*ends)):
                yield Row(members, float(closeness[cluster]), entries)

    def link(self, source: int, target: int) -> float:
        """How close the target's cluster is to the source; 0 if they share it."""
        cluster = next(number for number, nouns in self.members.items() if target in nouns)
        return 0.0 if source in self.members[cluster] else float(self.closeness([source])[cluster])

    def shared(self, source: Any, target: Any) -> Ints:
        """The target's entries whose features the source has too."""
        profiles = self.profiles
        theirs, ours = profiles.entries_of(source)[0], profiles.entries_of(target)[0]
        weight = np.bincount(
            profiles.feature[theirs], profiles.pooled[theirs], len(profiles.features)
        )
        strength = weight[profiles.feature[ours]] * profiles.association[ours]
        entries, strength = ours[strength > 0], strength[strength > 0]
        feature = np.unique(profiles.feature[entries], return_inverse=True)[1]
        totals = np.bincount(feature, strength)
        best = np.argsort(-totals, kind="stable")[:_MOST_FEATURES]
        kept = np.isin(feature, best[totals[best] >= _FAINTEST * totals.max(initial=0)])
        return entries[kept][np.argsort(-strength[kept], kind="stable")]


def members_of(concepts: pa.Table, profiles: Profiles) -> dict[int, Ints]:
    """From one level of the concepts table, each concept's nouns."""
    rows = pc.index_in(pc.list_flatten(concepts["nouns"]), profiles.spelling).to_numpy()
    groups = np.split(rows, np.cumsum(concepts["size"].to_numpy())[:-1])
    return dict(zip(concepts["concept"].to_pylist(), groups, strict=True))


class Membership(ClusterRanking):
    """By the run's stored memberships: HGFC's, unless `concepts.method` names another clusterer."""

    @cached_property
    def members(self) -> dict[int, Ints]:
        run = self.profiles.run
        return members_of(run.rows_of("concepts", [question_level(run)]), self.profiles)

    def closeness(self, nouns: list[int]) -> Floats:
        return np.asarray(self.profiles.membership_rows(np.array(nouns)).mean(axis=0))


class Ward(ClusterRanking):
    """Cut to as many clusters as the run has, and ranked by the divergence between centroids."""

    @cached_property
    def _clusters(self) -> tuple[Ints, Floats]:
        from metaphor.clustering.linkage import agglomerative
        from metaphor.clustering.space import StoredSpace

        profiles, run = self.profiles, self.profiles.run
        space = StoredSpace(run)
        count = run.counters("concepts")["concepts_by_level"][question_level(run) - 1]
        labels = agglomerative(space, "ward")(count)
        cluster = np.full(len(profiles.nouns), -1)
        cluster[profiles.clustered] = labels
        return cluster, space.closeness(labels)

    @cached_property
    def members(self) -> dict[int, Ints]:
        cluster = self._clusters[0]
        order = np.argsort(-self.profiles.frequency, kind="stable")
        return {number: order[cluster[order] == number] for number in range(cluster.max() + 1)}

    def closeness(self, nouns: list[int]) -> Floats:
        cluster, likeness = self._clusters
        return np.asarray(likeness[cluster[nouns]].mean(axis=0))


RANKINGS: dict[str, type[ClusterRanking]] = {"hgfc": Membership, "ward": Ward}

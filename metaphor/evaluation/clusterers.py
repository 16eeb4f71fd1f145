"""`clusterers`: each clusterer on a finished run's nouns, by silhouette and by recall."""

import time
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.metrics import silhouette_score

from metaphor.analysis.grouping import group_nouns
from metaphor.analysis.methods import Methods
from metaphor.analysis.targets import Targets
from metaphor.arrays import Floats, Ints
from metaphor.clustering.hgfc import Level
from metaphor.clustering.methods import BYTES_PER_PAIR, CLUSTERERS, levels
from metaphor.clustering.profiles import question_level
from metaphor.clustering.rankings import Membership, members_of
from metaphor.clustering.space import StoredSpace
from metaphor.clustering.tables import hierarchy_tables
from metaphor.errors import MetaphorError
from metaphor.evaluation.gold import answerer, known_metaphors
from metaphor.evaluation.recall import Known, recall_and_control
from metaphor.runtime.machine import memory
from metaphor.runtime.progress import progress
from metaphor.settings import Clusterer, ConceptSettings
from metaphor.store.paths import PathLike
from metaphor.store.reader import StoredRun

_RANKINGS = {"closeness": "hgfc", "transfer": "transfer"}  # the column's name: the question's
_MEASURES = ("recall", "control", "gain")
CLUSTERS = {
    "clusterer": pa.string(),
    "concepts": pa.int64(),
    "largest": pa.float64(),
    "unclustered": pa.int64(),
    "silhouette": pa.float64(),
    "seconds": pa.float64(),
}
RECALL = {f"{ranking}_{name}": pa.float64() for ranking in _RANKINGS for name in _MEASURES}


def compare_clusterers(
    asked: Methods, gold: Sequence[PathLike] = (), methods: Sequence[str] | None = None
) -> pa.Table:
    """A row for each clusterer or, with gold data, for each clusterer and set. Nothing is saved."""
    chosen = list(dict.fromkeys(map(_clusterer, methods or CLUSTERERS)))
    run = asked.expressions.run
    run.urls("targets" if gold else "concepts")  # An unfinished run is refused here.
    sets, space = known_metaphors(asked, gold), StoredSpace(run)
    _check_memory(space.size)
    rows: list[dict[str, Any]] = []
    with progress("Comparing clusterers", len(chosen)) as report:
        distances = space.distances  # Shared, and so in no clusterer's time.
        for done, method in enumerate(chosen, 1):
            started = time.perf_counter()
            level = comparable_level(run, space, method)
            seconds, sizes = time.perf_counter() - started, np.bincount(level.assignment)
            row = {
                "clusterer": method,
                "concepts": np.count_nonzero(sizes),
                "largest": sizes.max() / space.size,
                "unclustered": level.noise,
                "silhouette": _silhouette(distances, level.assignment),
                "seconds": round(seconds, 2),
            }
            if sets:
                other = _with_concepts(asked, space, level)
                rows += [
                    row | {"gold": name, **dict(_recall(other, known))} for name, known in sets
                ]
            else:
                rows.append(row)
            report(done)
    columns = CLUSTERS | {"gold": pa.string()} | RECALL if sets else CLUSTERS
    return pa.Table.from_pylist(rows, pa.schema(columns))


def comparable_level(run: StoredRun, space: StoredSpace, method: Clusterer) -> Level:
    """The method's clusters, about as many as the run's own questions use."""
    count = run.counters("concepts")["concepts_by_level"][question_level(run) - 1]
    # HGFC reaches a count through the levels below it. The others are asked for it outright.
    changes: dict[str, Any] = {} if method == "hgfc" else {"clusters": count}
    options = ConceptSettings.model_validate(
        run.settings["concepts"] | changes | {"method": method}
    )
    hierarchy = levels(space, options, run.settings["seed"])
    best = next(hierarchy)
    while method == "hgfc" and _count(best) > count:
        above = next(hierarchy)
        if _count(above) * _count(best) < count**2:  # farther below, by ratio, than it is above
            break
        best = above
    return best


def _count(level: Level) -> int:
    return len(np.unique(level.assignment))


def _clusterer(name: str) -> Clusterer:
    for known in CLUSTERERS:
        if known == name.lower():
            return known
    raise MetaphorError(f"There is no clusterer '{name}'. Choose from {', '.join(CLUSTERERS)}.")


def _check_memory(nouns: int) -> None:
    if (needed := BYTES_PER_PAIR * nouns**2) > memory():
        raise MetaphorError(
            f"The distances between {nouns:,} nouns need about {needed / 2**30:,.0f} GB of memory, "
            f"and this machine has {memory() / 2**30:.0f} GB. Compare on a run with fewer nouns."
        )


def _silhouette(distances: Floats, labels: Ints) -> float | None:
    """It is not defined for one cluster, nor where every noun is alone."""
    if not 1 < len(np.unique(labels)) < len(labels):
        return None
    return float(silhouette_score(distances, labels, metric="precomputed"))


def _with_concepts(asked: Methods, space: StoredSpace, level: Level) -> Methods:
    """The same questions, as if the run had stored this level."""
    tables = hierarchy_tables([level], space.nouns, space.frequency)
    expressions, stored = asked.expressions.rejudged(), tables["memberships"]
    groups = group_nouns(expressions.run, tables["concepts"])
    expressions.targets = Targets(groups, expressions.judgement)
    other, profiles = Methods(expressions), copy(asked.papers.profiles)
    profiles.memberships = (
        pc.index_in(stored["noun"], profiles.spelling).to_numpy(),
        stored["concept"].to_numpy(),
        stored["probability"].to_numpy(),
    )
    ranking = Membership(profiles)
    ranking.members = members_of(tables["concepts"], profiles)
    other.papers.profiles, other.papers.rankings = profiles, {"hgfc": ranking}
    return other


def _recall(asked: Methods, known: list[Known]) -> Iterator[tuple[str, float]]:
    for ranking, method in _RANKINGS.items():
        found, control = recall_and_control(known, answerer(asked, method))
        for name, value in zip(_MEASURES, (found, control, found - control), strict=True):
            yield f"{ranking}_{name}", round(value, 12)

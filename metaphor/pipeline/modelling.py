"""The stages that work from the counts: similarity and concepts, then targets and mappings."""

from collections.abc import Iterator

from metaphor.analysis import grouping, mappings
from metaphor.clustering import methods
from metaphor.clustering.hgfc import Level
from metaphor.clustering.space import StoredSpace
from metaphor.clustering.tables import hierarchy_tables
from metaphor.errors import MetaphorError
from metaphor.pipeline.update import Update
from metaphor.runtime.machine import memory
from metaphor.runtime.progress import progress
from metaphor.settings import Settings
from metaphor.similarity import stage as similarity
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage
from metaphor.vectors import stage as vectors
from metaphor.vectors.models import Model

_CONCEPTS_VERSION = 1


def find_concepts(
    update: Update,
    counts: Stage,
    settings: Settings,
    listed: list[str] | None,
    balance: StoredRun | None,
    until: str,
) -> None:
    balance_key = balance and balance.manifest["stages"]["extract"]["key"]
    nouns = settings.nouns.count, settings.nouns.words, listed
    graph = update.stage(
        "similarity",
        (similarity.VERSION, counts.key, balance_key, nouns, settings.similarity.model_dump()),
        lambda stage: similarity.build_similarity(stage, update.so_far, settings, listed, balance),
    )
    if until == "similarity":
        return
    clustering = settings.concepts.model_dump(exclude={"level"})
    update.stage(
        "concepts",
        (_CONCEPTS_VERSION, graph.key, settings.seed, clustering),
        lambda stage: _build_concepts(stage, update.so_far, settings),
    )


def group_targets(
    update: Update, settings: Settings, model: Model, balance: StoredRun | None
) -> None:
    update.stage(
        "vectors",
        (vectors.VERSION, update.keys("similarity"), model.name, model.version),
        lambda stage: vectors.build_vectors(stage, update.so_far, model, balance),
    )
    update.stage(
        "targets",
        (
            grouping.VERSION,
            update.keys("concepts", "vectors", "expressions"),
            settings.concepts.level,
        ),
        lambda stage: grouping.build_targets(stage, update.so_far),
    )


def list_mappings(update: Update, settings: Settings, frozen: StoredRun | None) -> None:
    kept = frozen and frozen.manifest["stages"]["mappings"]["key"]
    drawn = settings.mappings.resamples, settings.seed

    def build(stage: Stage) -> None:
        with progress("Finding metaphors"):
            mappings.build_mappings(stage, update.so_far, frozen)

    keys = update.keys("documents", "expressions", "targets")
    update.stage("mappings", (mappings.VERSION, keys, drawn, kept), build)


def check_memory(settings: Settings, nouns: int) -> None:
    """Refuse at once what would run out of memory after the counting."""
    method = settings.concepts.method
    clusters = methods.first_level_clusters(settings.concepts, nouns)
    edges = nouns * min(nouns, 2 * settings.similarity.neighbours or nouns)
    # A little above the measured peak: bytes for each noun and cluster, pair of clusters, and edge.
    needed = 40 * nouns * clusters + 24 * clusters**2 + 100 * edges
    dense = needed + methods.BYTES_PER_PAIR * nouns**2
    if methods.is_dense(method) and dense > memory():
        raise MetaphorError(
            f"The clusterer {method} holds every pair of nouns. For {nouns:,} nouns it needs about "
            f"{dense / 2**30:,.0f} GB of memory, and this machine has {memory() / 2**30:.0f} GB. "
            "Lower nouns.count, or set concepts.method to hgfc."
        )
    if needed > memory():
        raise MetaphorError(
            f"{nouns:,} nouns in {clusters:,} clusters need about {needed / 2**30:,.0f} GB of "
            f"memory, and this machine has {memory() / 2**30:.0f} GB. Lower nouns.count or "
            "concepts.clusters"
            + ("." if settings.similarity.neighbours else ", or set similarity.neighbours.")
        )


def _build_concepts(stage: Stage, run: StoredRun, settings: Settings) -> None:
    space, options = StoredSpace(run), settings.concepts
    clusters = methods.first_level_clusters(options, space.size)
    sizes: list[int] = []
    noise: list[int] = []

    def levels() -> Iterator[Level]:
        with progress("Clustering", clusters) as report:
            for level in methods.levels(space, options, settings.seed):
                sizes.append(len(set(level.assignment.tolist())))
                noise.append(level.noise)
                report(max(0, clusters - sizes[-1]))
                yield level

    for name, table in hierarchy_tables(levels(), space.nouns, space.frequency).items():
        stage.write(run.folder, name, table)
    stage.counters = {"concepts_by_level": sizes} | (
        {"noise_by_level": noise} if any(noise) else {}
    )

"""The stages that work from the counts: similarity, concepts, vectors and mappings."""

from collections.abc import Iterator

import pyarrow.compute as pc
from scipy import sparse

from metaphor.clustering.hgfc import Level, hgfc, paper_rule, shrinking_rule
from metaphor.clustering.tables import hierarchy_tables
from metaphor.errors import MetaphorError
from metaphor.mappings import discovery, embedding
from metaphor.pipeline.update import Update
from metaphor.runtime.machine import memory
from metaphor.runtime.progress import progress
from metaphor.settings import Settings
from metaphor.similarity import stage as similarity
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage

_CONCEPTS_VERSION = 1
_CLUSTERS_PER_NOUN = 0.4  # as in the papers: 800 for 2,000


def model_corpus(
    update: Update,
    counts: Stage,
    settings: Settings,
    listed: list[str] | None,
    balance: StoredRun | None,
    model: tuple[str, str],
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
    concepts = update.stage(
        "concepts",
        (_CONCEPTS_VERSION, graph.key, settings.seed, clustering),
        lambda stage: _build_concepts(stage, update.so_far, settings),
    )
    if until == "concepts":
        return
    vectors = update.stage(
        "vectors",
        (embedding.VERSION, graph.key, model),
        lambda stage: embedding.build_vectors(
            stage, update.so_far, model, balance, update.previous
        ),
    )
    resamples = settings.mappings.resamples
    update.stage(
        "mappings",
        (discovery.VERSION, concepts.key, vectors.key, settings.concepts.level, resamples),
        lambda stage: discovery.build_mappings(stage, update.so_far, resamples, settings.seed),
    )


def first_level_clusters(settings: Settings, nouns: int) -> int:
    return min(nouns, settings.concepts.clusters or max(1, round(_CLUSTERS_PER_NOUN * nouns)))


def check_memory(settings: Settings, nouns: int) -> None:
    """Refuse at once what would run out of memory after the counting."""
    clusters = first_level_clusters(settings, nouns)
    edges = nouns * min(nouns, 2 * settings.similarity.neighbours or nouns)
    # A little above the measured peak: bytes for each noun and cluster, pair of clusters, and edge.
    needed = 40 * nouns * clusters + 24 * clusters**2 + 100 * edges
    if needed > memory():
        raise MetaphorError(
            f"{nouns:,} nouns in {clusters:,} clusters need about {needed / 2**30:,.0f} GB of "
            f"memory, and this machine has {memory() / 2**30:.0f} GB. Lower nouns.count or "
            "concepts.clusters"
            + ("." if settings.similarity.neighbours else ", or set similarity.neighbours.")
        )


def _build_concepts(stage: Stage, run: StoredRun, settings: Settings) -> None:
    vocabulary = run.read("vocabulary", ["noun", "frequency", "clustered"])
    vocabulary = vocabulary.filter(vocabulary["clustered"])
    nouns, edges, options = (
        vocabulary["noun"].combine_chunks(),
        run.read("similarity"),
        settings.concepts,
    )
    ends = tuple(pc.index_in(edges[end], nouns).to_numpy() for end in ("noun", "neighbour"))
    graph = sparse.csr_array((edges["similarity"].to_numpy(), ends), (len(nouns), len(nouns)))
    clusters = first_level_clusters(settings, len(nouns))
    rule = paper_rule if options.level_rule == "paper" else shrinking_rule(options.shrink)
    stopping = {"iterations": options.iterations, "tolerance": options.tolerance}
    sizes: list[int] = []

    def levels() -> Iterator[Level]:
        with progress("Clustering", clusters) as report:
            for level in hgfc(graph, clusters, rule, settings.seed, **stopping):
                sizes.append(len(set(level.assignment.tolist())))
                report(clusters - sizes[-1])
                yield level

    for name, table in hierarchy_tables(
        levels(), nouns, vocabulary["frequency"].to_numpy()
    ).items():
        stage.write(run.folder, name, table)
    stage.counters = {"concepts_by_level": sizes}

"""The similarity stage: the run's nouns, their features, and the graph between them."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from metaphor.arrays import Ints, Mask
from metaphor.corpus.spelling import respelled_query
from metaphor.errors import MetaphorError
from metaphor.runtime.progress import progress
from metaphor.runtime.scheduler import dask_scheduler
from metaphor.settings import Settings
from metaphor.similarity.features import FeatureMatrix, association, feature_matrix
from metaphor.similarity.kernel import similarity_graph
from metaphor.similarity.vocabulary import most_frequent
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage, tally
from metaphor.text import normalise

VERSION = 1
_UNCLUSTERED = 2000  # nouns
_TOP_FEATURES = 10
_SMALL_CORPUS = 20_000  # relations; below this, every feature is kept


def build_similarity(
    stage: Stage,
    run: StoredRun,
    settings: Settings,
    listed: Sequence[str] | None,
    balance: StoredRun | None,
) -> None:
    """`listed` replaces the most frequent nouns. `balance` adds its counts to the features."""
    options, corpora = settings.similarity, [run, *filter(None, [balance])]
    frequencies = run.read("nouns")
    own, listed = _as_counted(run, settings.nouns.words), _as_counted(run, listed or ())
    asked = {*own, *(listed or most_frequent([frequencies], settings.nouns.count))}
    # Rarer nouns get no concept, but with their features they can still be asked about.
    others = most_frequent(
        (corpus.read("nouns") for corpus in corpora),
        settings.nouns.count + min(settings.nouns.count, _UNCLUSTERED),
    )
    nouns = sorted(asked.union(others))

    small = sum(run.counters("extract")["relations"].values()) < _SMALL_CORPUS
    with progress("Choosing features"):
        matrix = feature_matrix(
            [corpus.batches("counts") for corpus in corpora],
            nouns,
            options.relations,
            options.prepositions,
            1 if small else options.min_feature_count,
            options.max_features,
        )
    clustered = np.array([noun in asked for noun in nouns], bool) & (_frequency(run, nouns) > 0)
    related = matrix.pooled.sum(axis=1) > 0
    clustered &= related | np.isin(nouns, own)
    if (clustered & related).sum() < 2:
        raise MetaphorError(
            "Fewer than two of the chosen nouns occur in any relation, so there is nothing to "
            "compare. Give more text, or check the noun list."
        )

    vectors = association(matrix.pooled) if options.weighting == "association" else matrix.pooled
    with (
        progress("Comparing nouns"),
        dask_scheduler(settings.dask.scheduler, settings.dask.timeout),
    ):
        graph = similarity_graph(
            vectors[np.flatnonzero(clustered)],
            options.neighbours,
            options.scale_neighbour,
            options.sharpness,
        ).tocoo()

    _write_profiles(stage, run, nouns, clustered, matrix)
    spelling = pa.array(nouns).filter(clustered)
    edges = {"noun": spelling.take(graph.row), "neighbour": spelling.take(graph.col)}
    stage.write(run.folder, "similarity", pa.table(edges | {"similarity": graph.data}))
    absent = sorted({*own, *(listed or ())} - set(spelling.to_pylist()))
    stage.counters["absent_words"] = tally(absent)


def recount_profiles(
    stage: Stage, run: StoredRun, settings: Settings, frozen: StoredRun, balance: StoredRun | None
) -> None:
    """The run's counts for the nouns and features of an earlier result."""
    vocabulary, options = frozen.read("vocabulary"), settings.similarity
    nouns, corpora = vocabulary["noun"].to_pylist(), [run, *filter(None, [balance])]
    matrix = feature_matrix(
        [corpus.batches("counts") for corpus in corpora],
        nouns,
        options.relations,
        options.prepositions,
    )
    known = set(frozen.read("features")["feature"].to_pylist())
    kept = np.flatnonzero([name in known for name in matrix.feature_names()])
    if not len(kept):
        raise MetaphorError("The corpus has none of the frozen nouns' features. Unfreeze the run.")
    matrix = FeatureMatrix(matrix.features.take(kept), [c[:, kept] for c in matrix.counts])
    _write_profiles(stage, run, nouns, vocabulary["clustered"].to_numpy(), matrix)


def _as_counted(run: StoredRun, words: Sequence[str]) -> list[str]:
    """A list that comes from another run holds counted lemmas already."""
    words, table = list(map(normalise, words)), run.counters("extract").get("spelling_table")
    known = _frequency(run, words).tolist() if words else []
    return [
        word if frequency else respelled_query(word, run.settings, table)
        for word, frequency in zip(words, known, strict=True)
    ]


def _frequency(run: StoredRun, nouns: list[str]) -> Ints:
    table = run.read("nouns")
    found = table["frequency"].take(pc.index_in(nouns, table["noun"].combine_chunks()))
    return np.asarray(found.fill_null(0).to_numpy())


def _write_profiles(
    stage: Stage, run: StoredRun, nouns: list[str], clustered: Mask, matrix: FeatureMatrix
) -> None:
    study, pooled = matrix.counts[0], matrix.pooled
    weights, names = association(study), pa.array(matrix.feature_names(), pa.string())
    vocabulary = {
        "noun": nouns,
        "frequency": _frequency(run, nouns),
        "clustered": clustered,
        "features": _top_features(weights, names),
    }
    stage.write(run.folder, "vocabulary", pa.table(vocabulary))
    stage.write(run.folder, "features", matrix.features.add_column(0, "feature", names))
    stage.write(
        run.folder,
        "profiles",
        _profiles(pooled, study, weights, weights if pooled is study else association(pooled)),
        rows_per_group=1 << 24,
        use_dictionary=False,
        compression="lz4",
    )
    stage.counters = {"nouns": int(clustered.sum()), "features": len(names)}


def _top_features(weights: sparse.csr_array, names: pa.Array) -> pa.Array:
    rows = (slice(*weights.indptr[row : row + 2]) for row in range(weights.shape[0]))
    best = [
        weights.indices[r][np.argsort(-weights.data[r], kind="stable")[:_TOP_FEATURES]]
        for r in rows
    ]
    offsets = np.cumsum([0, *map(len, best)]).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, names.take(np.fromiter(chain(*best), np.int64)))


def _profiles(
    pooled: sparse.csr_array,
    study: sparse.csr_array,
    weights: sparse.csr_array,
    pooled_weights: sparse.csr_array,
) -> pa.Table:
    """Sorted by feature, which is how a question reads it. Rows of vocabulary and features."""
    entries = pooled.tocsc().tocoo()
    at = entries.row, entries.col
    return pa.table(
        {
            "feature": entries.col.astype(np.int32),
            "noun": entries.row.astype(np.int32),
            "count": study[at],
            "association": weights[at].astype(np.float32),
            "pooled_association": pooled_weights[at].astype(np.float32),
        }
    )

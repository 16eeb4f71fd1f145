"""The vectors stage: what the ranking knows about each word of the run."""

from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from metaphor.arrays import Floats, Ints, unit
from metaphor.errors import MetaphorError
from metaphor.mappings import models, traits
from metaphor.mappings.cooccurrence import corpus_vectors
from metaphor.mappings.fields import field_words
from metaphor.mappings.lexicon import centred, column_of, matrix_of, stored_embeddings
from metaphor.runtime.progress import progress
from metaphor.store import paths
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage

VERSION = 3
_STEP = 1024  # words between two updates of the progress bar
_PLAIN: dict[str, Any] = {
    "compression": "none",
    "use_dictionary": False,
    "write_statistics": False,
    "rows_per_group": 1 << 20,
}
_CROWD = 20  # nouns
_LEAST_COVERAGE = 0.2


def build_vectors(
    stage: Stage,
    run: StoredRun,
    model: tuple[str, str],
    balance: StoredRun | None,
    previous: StoredRun | None,
) -> None:
    name, version = model
    vocabulary, features = run.read("vocabulary"), run.read("features", ["predicate"])
    anchored = models.is_encoder(name) or (
        name != models.CORPUS_ONLY and run.settings["lang"] == "en"
    )
    anchors = chain(*traits.anchors().values()) if anchored else ()
    spelled = sorted(
        {*vocabulary["noun"].to_pylist(), *features["predicate"].to_pylist(), *anchors}
    )
    words = pa.array(spelled)
    noun_word = pc.index_in(vocabulary["noun"], words).to_numpy()
    clustered = noun_word[vocabulary["clustered"].to_numpy()]

    profiles = run.read("profiles", ["feature", "noun", "count"])
    feature, noun, count = (column.to_numpy() for column in profiles.columns)
    feature_word = pc.index_in(features["predicate"], words).to_numpy()
    frequency = np.bincount(
        np.append(noun_word[noun], feature_word[feature]), np.tile(count, 2), len(words)
    )
    with progress("Learning word vectors from the corpus"):
        learned = centred(corpus_vectors([run, *filter(None, [balance])], words, frequency))[0]
    columns = {"word": words, "corpus": column_of(learned)}

    stage.counters = {"vectors": paths.shown(name), "version": version, "words": len(words)}
    pretrained, smooth = learned, _smoother(run, words)
    if name != models.CORPUS_ONLY:
        # Kept as the model gave them, so that a rerun looks up only its new words.
        given = column_of(_embed(spelled, name, stage.counters, previous))
        stage.write(run.folder, "embeddings", pa.table({"word": words, "vector": given}), **_PLAIN)
        # With these at hand, tagging needs no model.
        others = sorted(field_words(run.settings["lang"]).keys() - set(spelled))
        extra = column_of(_embed([*others, spelled[0]], name, stage.counters, previous))
        table = pa.table({"word": pa.array(others, pa.string()), "vector": extra[:-1]})
        stage.write(run.folder, "field_embeddings", table, **_PLAIN)
        pretrained = centred(matrix_of(given))[0]
        columns["model"] = column_of(pretrained)
        stage.counters["coverage"] = _coverage(pretrained[clustered], name)
    if anchored:
        found = traits.from_anchors(spelled, pretrained, learned, clustered, smooth)
    else:
        found = traits.from_length(spelled, learned, clustered, smooth)
    stage.counters["traits"] = "from anchor words" if anchored else "from word length"
    columns |= {trait: values.astype(np.float32) for trait, values in found._asdict().items()}
    columns["crowding"] = _crowding(pretrained, learned, clustered)
    stage.write(run.folder, "vectors", pa.table(columns), **_PLAIN)


def _embed(
    words: list[str], name: str, counters: dict[str, str], previous: StoredRun | None
) -> Floats:
    known: dict[str, Floats] = {}
    earlier = previous.counters("vectors") if previous else {}
    same = all(earlier.get(key) == counters[key] for key in ("vectors", "version"))
    for table in "embeddings", "field_embeddings":
        if previous and same and previous.has(table):
            known |= stored_embeddings(previous, table)
    missing = sorted((word for word in words if word not in known), key=len)
    step = _STEP if models.is_encoder(name) else len(words)
    with progress("Looking up word vectors", len(missing)) as report:
        for start in range(0, len(missing), step):
            batch = missing[start : start + step]
            known.update(zip(batch, unit(models.load(name)(batch)), strict=True))
            report(start + len(batch))
    return np.array([known[word] for word in words])


def _coverage(noun_vectors: Floats, name: str) -> float:
    share = float(noun_vectors.any(axis=1).mean())
    if share < _LEAST_COVERAGE:
        raise MetaphorError(
            f"The word vectors {paths.shown(name)} know only {share:.0%} of the run's nouns. "
            "Use vectors for the corpus's language, or `--vectors corpus`."
        )
    return round(share, 3)


def _smoother(run: StoredRun, words: pa.Array) -> traits.Smooth:
    edges = run.read("similarity")
    ends = tuple(pc.index_in(edges[end], words).to_numpy() for end in ("noun", "neighbour"))
    graph = sparse.csr_array((edges["similarity"].to_numpy(), ends), (len(words), len(words)))
    graph += sparse.diags_array((graph.sum(axis=1) == 0).astype(float))
    graph = (sparse.diags_array(1 / graph.sum(axis=1)) @ graph).astype(np.float32)
    return lambda values: graph @ values


def _crowding(pretrained: Floats, learned: Floats, nouns: Ints) -> Floats:
    """A word's mean likeness to its nearest nouns. A vague word is near to many."""
    both = np.hstack([pretrained, learned])
    reference, count = both[nouns].T / 2, min(_CROWD, len(nouns))
    blocks = np.array_split(both, 1 + len(both) // 1000)
    return np.concatenate(
        [np.partition(b @ reference, -count)[:, -count:].mean(axis=1) for b in blocks]
    )

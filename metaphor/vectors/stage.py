"""The vectors stage: each noun's vector from the corpus, and from a pretrained model."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.errors import MetaphorError
from metaphor.runtime.progress import progress
from metaphor.store import paths
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage
from metaphor.vectors.cooccurrence import corpus_vectors
from metaphor.vectors.models import Model
from metaphor.vectors.stored import centred, column_of

VERSION = 4
_LEAST_COVERAGE = 0.2  # of the nouns; vectors that know fewer are for another language


def build_vectors(stage: Stage, run: StoredRun, model: Model, balance: StoredRun | None) -> None:
    nouns = run.read("vocabulary", ["noun"])["noun"].combine_chunks()
    predicates = run.read("features", ["predicate"])["predicate"].combine_chunks()
    words = pa.concat_arrays([nouns, predicates]).unique()  # The nouns keep their rows.
    feature, noun, count = (
        c.to_numpy() for c in run.read("profiles", ["feature", "noun", "count"])
    )
    predicate = pc.index_in(predicates, words).to_numpy()[feature]
    frequency = np.bincount(np.append(noun, predicate), np.tile(count, 2), len(words))
    with progress("Learning word vectors from the corpus"):
        learned = corpus_vectors([run, *filter(None, [balance])], words, frequency)
    columns = {"word": nouns, "corpus": column_of(centred(learned[: len(nouns)]))}

    stage.counters = {"vectors": paths.shown(model.name), "version": model.version}
    if model.embed:
        with progress("Looking up word vectors"):
            pretrained = centred(model.embed(nouns.to_pylist()))
        if (coverage := float(pretrained.any(axis=1).mean())) < _LEAST_COVERAGE:
            raise MetaphorError(
                f"The word vectors {paths.shown(model.name)} know only {coverage:.0%} of the run's "
                "nouns. Use vectors for the corpus's language, or `--vectors corpus`."
            )
        columns["model"] = column_of(pretrained)
        stage.counters["coverage"] = round(coverage, 3)
    stage.write(run.folder, "vectors", pa.table(columns), use_dictionary=False)

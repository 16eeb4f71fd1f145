"""How a mapping's score varies when the corpus's documents are drawn again with replacement."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from metaphor.arrays import Floats, Ints
from metaphor.counting.stored import Corpus
from metaphor.mappings.profiles import Profiles

_FEWEST_DOCUMENTS = 30  # With fewer, blocks of sentences are drawn instead.
_BLOCK = 100  # sentences


def counts_by_unit(corpus: Corpus, pairs: pa.Table) -> sparse.csr_array:
    """Pairs x the units of resampling."""
    lengths = corpus.run.read("origins", ["sentences"])["sentences"].to_numpy()
    size = _BLOCK if len(lengths) < _FEWEST_DOCUMENTS else lengths.max()
    blocks = -(-lengths // size)
    first, shape = np.cumsum(blocks) - blocks, (len(pairs), blocks.sum())
    counts = sparse.csr_array(shape, dtype=np.float32)
    for hits in corpus.find(pairs):
        pair, document, sentence = (
            hits[name].to_numpy() for name in ("pair", "document", "sentence")
        )
        unit = first[document] + (sentence - 1) // size
        counts += sparse.csr_array((np.ones(len(unit), np.float32), (pair, unit)), shape)
    return counts


def resampled_associations(
    profiles: Profiles, entries: Ints, counts: sparse.csr_array, resamples: int, seed: int
) -> Floats:
    """Entries x resamples. The counts that chance would give are held fixed."""
    random, units = np.random.default_rng(seed), counts.shape[1]
    draws = (
        np.bincount(random.integers(units, size=units), minlength=units) for _ in range(resamples)
    )
    drawn = np.column_stack([counts @ times.astype(np.float32) for times in draws])
    seen = profiles.count[entries, None]
    pmi = profiles.association[entries, None] / np.log1p(seen) + np.log(
        np.maximum(drawn, 1e-9) / seen
    )
    return np.asarray(np.maximum(0, pmi) * np.log1p(drawn), np.float32)

"""Word vectors as a run stores them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Floats, unit
from metaphor.store.reader import StoredRun

_FULL_SCALE = 32767


def centred(vectors: Floats) -> Floats:
    """Unit vectors without what all words share. Rows of zeros stay so."""
    vectors = unit(vectors)
    known = vectors.any(axis=1, keepdims=True)
    return unit(known * (vectors - vectors.sum(axis=0) / max(1, int(known.sum()))))


def column_of(vectors: Floats) -> pa.Array:
    """Each unit vector as one binary value of 16-bit integers: far quicker to read than a list."""
    values = pa.py_buffer(np.rint(vectors * _FULL_SCALE).astype("<i2", order="C"))
    return pa.Array.from_buffers(pa.binary(2 * vectors.shape[1]), len(vectors), [None, values])


def noun_vectors(run: StoredRun, nouns: pa.Array) -> dict[str, Floats]:
    """For nouns of the vocabulary: their vectors from the `corpus` and, if any, from a `model`."""
    table = run.read("vectors")
    table = table.take(pc.index_in(nouns, table["word"].combine_chunks()))
    spaces = {"corpus", "model"}.intersection(table.column_names)
    return {space: _matrix(table[space].combine_chunks()) for space in spaces}


def _matrix(column: pa.Array) -> Floats:
    width = column.type.byte_width // 2
    values = np.frombuffer(column.buffers()[1], "<i2", len(column) * width)
    return np.multiply(values.reshape(-1, width), 1 / _FULL_SCALE, dtype=np.float32)

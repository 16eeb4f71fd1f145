"""Word vectors learned from the corpus: which nouns and predicates share sentences."""

import zlib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Floats, Ints
from metaphor.counting.stored import Corpus
from metaphor.relations import FEATURE_RELATIONS
from metaphor.runtime.compiled import kernel
from metaphor.store.reader import StoredRun

DIMENSIONS = 200
_CONTEXTS = 4000  # the most frequent words
_ENOUGH_TOKENS = 100_000_000  # A larger corpus is sampled.
_STRETCH = 20  # sentences that are sampled together


def corpus_vectors(runs: Sequence[StoredRun], words: pa.Array, frequency: Floats) -> Floats:
    """Positive PMI with the commonest words, reduced by a truncated SVD."""
    contexts = np.argsort(-frequency, kind="stable")[:_CONTEXTS]
    column = np.full(len(words), -1, np.int32)
    column[contexts] = np.arange(len(contexts))
    together = np.zeros((len(words), len(contexts)), np.float32)
    for run in runs:
        _count(run, words, column, together)

    smoothed = together.sum(axis=0) ** 0.75
    smoothed /= max(smoothed.sum(), 1e-9)
    for rows in np.array_split(together, 1 + len(words) // 64):
        expected = rows.sum(axis=1, keepdims=True) * smoothed
        pmi = np.log(np.maximum(1, rows / np.maximum(expected, 1e-20)))
        rows[:] = pmi * rows / (rows + 0.5)  # A single meeting proves little.
    return _reduced(together)


def _count(run: StoredRun, words: pa.Array, column: Ints, together: Floats) -> None:
    step = -(-run.counters("extract")["tokens"] // _ENOUGH_TOKENS)
    ids = run.read("origins", ["id"])["id"].to_pylist()
    offset = np.array([zlib.crc32(name.encode()) for name in ids])
    for part in Corpus(run).parts():
        row = pc.index_in(part.lexicon, words).fill_null(-1).to_numpy()
        table = part.read("occurrences", ["noun", "predicate", "sentence", "relation"])
        featured = table["relation"].to_numpy() < len(FEATURE_RELATIONS)
        noun, predicate, sentence = (values.to_numpy()[featured] for values in table.columns[:3])
        if step > 1 or run.counters("extract")["duplicates"]["count"]:
            document, number = part.locate(sentence)
            kept = (document >= 0) & ((offset[document] + number // _STRETCH) % step == 0)
            noun, predicate, sentence = noun[kept], predicate[kept], sentence[kept]
        word = row[np.concatenate([noun, predicate])]
        keys = np.sort((np.tile(sentence, 2).astype(np.int64) << 32 | word)[word >= 0])
        keys = keys[np.diff(keys, prepend=-1) != 0]
        _add_sentences(keys >> 32, keys & 0xFFFFFFFF, column, together)


@kernel
def _add_sentences(
    sentence: Ints,
    word: Ints,
    column: Ints,
    together: Floats,
) -> None:
    start = 0
    for end in range(1, len(word) + 1):
        if end < len(word) and sentence[end] == sentence[start]:
            continue
        # A multiple of 1/64, so that sums come out the same in any order.
        weight = np.float32(np.ceil(64 / np.sqrt(end - start + 1)) / 64)
        for one in word[start:end]:
            for other in word[start:end]:
                if one != other and column[other] >= 0:
                    together[one, column[other]] += weight
        start = end


def _reduced(matrix: Floats) -> Floats:
    size = min(DIMENSIONS + 20, matrix.shape[1])
    basis: Floats = np.random.default_rng(0).standard_normal((matrix.shape[1], size), np.float32)
    for _ in range(2):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
    projected = matrix @ basis
    squares, axes = np.linalg.eigh((projected.T @ projected).astype(np.float64))
    scale = np.maximum(squares[-DIMENSIONS:], 1e-6) ** -0.25  # U √Σ
    return np.asarray(projected @ (axes[:, -DIMENSIONS:] * scale), np.float32)

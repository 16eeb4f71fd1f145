"""A run's words as vectors: how alike two of them are, and how concrete each is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from metaphor.arrays import Floats, Ints, Mask, unit
from metaphor.mappings import models
from metaphor.store.reader import StoredRun

ALIKE = 0.2  # about the likeness of a literal pair's words
_FULL_SCALE = 32767
_AT_ONCE = 1 << 14


def centred(vectors: Floats, mean: Floats | None = None) -> tuple[Floats, Floats]:
    """Unit vectors without what all words share, and that mean. Rows of zeros stay so."""
    vectors = unit(vectors)
    known = np.einsum("ij,ij->i", vectors, vectors) > 0
    if mean is None:
        mean = vectors.sum(axis=0) / np.float32(max(1, known.sum()))
    vectors -= mean
    vectors[~known] = 0
    return unit(vectors), mean


def column_of(vectors: Floats) -> pa.Array:
    """Each unit vector as one binary value of 16-bit integers: far quicker to read than a list."""
    values = pa.py_buffer(np.rint(vectors * _FULL_SCALE).astype("<i2", order="C"))
    return pa.Array.from_buffers(pa.binary(2 * vectors.shape[1]), len(vectors), [None, values])


def matrix_of(column: pa.ChunkedArray | pa.Array) -> Floats:
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    array, size = (
        chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks),
        column.type.byte_width,
    )
    values = np.frombuffer(array.buffers()[1], "<i2", len(array) * size // 2, array.offset * size)
    return np.multiply(values.reshape(len(array), size // 2), 1 / _FULL_SCALE, dtype=np.float32)


def regression(x: Floats, y: Floats, penalty: float = 5) -> Floats:
    """The ridge regression weights that best give y from x."""
    return np.asarray(np.linalg.solve(x.T @ x + penalty * np.eye(x.shape[1]), x.T @ y), np.float32)


def stored_embeddings(run: StoredRun, name: str) -> dict[str, Floats]:
    table = run.read(name)
    return dict(zip(table["word"].to_pylist(), matrix_of(table["vector"]), strict=True))


class Traits(NamedTuple):
    concreteness: Floats  # the run's nouns have mean 0 and deviation 1
    physical: Floats  # 0 to 1: it names a thing or a part of nature
    topical: Floats  # 0 to 1: it names a feeling, an idea or a state of affairs
    measuring: Floats  # 0 to 1: it names an amount or a time


class Meanings(NamedTuple):
    """Some words in the two spaces. A word that one space lacks has zeros there."""

    model: Floats
    corpus: Floats
    trait_columns: Floats

    @property
    def traits(self) -> Traits:
        return Traits(*self.trait_columns.T)

    def take(self, rows: Ints | Sequence[int] | slice) -> "Meanings":
        return Meanings(self.model[rows], self.corpus[rows], self.trait_columns[rows])

    @property
    def known(self) -> Mask:
        return np.asarray(self.model.any(axis=1) | self.corpus.any(axis=1))

    def pooled(self) -> "Meanings":
        model, corpus, traits = (values.mean(axis=0, keepdims=True) for values in self)
        return Meanings(unit(model), unit(corpus), traits)

    def likeness(self, others: "Meanings", model_share: float = 0.5) -> Floats:
        """Self x others: a mean of the two cosines, or the one cosine that there is."""
        model, corpus = self.model @ others.model.T, self.corpus @ others.corpus.T
        mixed = model_share * model + (1 - model_share) * corpus
        return np.where((model == 0) | (corpus == 0), model + corpus, mixed)

    def pair_likeness(self, first: Ints, second: Ints) -> Floats:
        """The cosine of each pair of words, by the model if there is one."""
        vectors = self.model if self.model.size else self.corpus
        found = np.zeros(len(first), np.float32)
        for start in range(0, len(first), _AT_ONCE):
            some = slice(start, start + _AT_ONCE)
            found[some] = np.einsum("ij,ij->i", vectors[first[some]], vectors[second[some]])
        return found


class Lexicon:
    def __init__(self, run: StoredRun) -> None:
        table = run.read("vectors")
        self.words: pa.Array = table["word"].combine_chunks()
        self.model_name: str = run.counters("vectors")["vectors"]
        self.crowding: Floats = table["crowding"].to_numpy()
        corpus = matrix_of(table["corpus"])
        model = matrix_of(table["model"]) if "model" in table.column_names else corpus[:, :0]
        self._run = run
        self.meanings = Meanings(
            model, corpus, np.column_stack([table[name].to_numpy() for name in Traits._fields])
        )
        self.row_of = {word: row for row, word in enumerate(self.words.to_pylist())}

    def rows(self, words: Sequence[str]) -> Ints:
        """-1 for a word that the run lacks."""
        return np.array([self.row_of.get(word, -1) for word in words], np.int64)

    def look_up(self, words: Sequence[str]) -> Meanings:
        """Only a word that the run lacks loads the model."""
        rows = self.rows(words)
        found, unknown = self.meanings.take(rows), np.flatnonzero(rows < 0)
        for values in found:
            values[unknown] = 0
        if len(unknown) and self.model_name != models.CORPUS_ONLY:
            fresh = self._embed([words[row] for row in unknown.tolist()])
            mean = centred(matrix_of(self._run.read("embeddings", ["vector"])["vector"]))[1]
            found.model[unknown] = centred(fresh, mean)[0]
            known = self.meanings
            usual = known.trait_columns.mean(axis=0)
            weights = regression(known.model, known.trait_columns - usual)
            found.trait_columns[unknown] = usual + found.model[unknown] @ weights
        return found

    def _embed(self, words: list[str]) -> Floats:
        stored = "field_embeddings" in self._run.tables
        known = stored_embeddings(self._run, "field_embeddings") if stored else {}
        if missing := [word for word in words if word not in known]:
            known |= zip(missing, models.load(self.model_name)(missing), strict=True)
        return np.array([known[word] for word in words])

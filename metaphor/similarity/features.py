"""The noun-by-feature matrix. A feature is a predicate with a relation and a preposition."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from metaphor.relations import feature_name

FEATURE = ["predicate", "relation", "preposition"]


@dataclass
class FeatureMatrix:
    features: pa.Table  # sorted; one row for each column of `counts`
    counts: list[sparse.csr_array]  # one for each corpus

    @property
    def pooled(self) -> sparse.csr_array:
        return sum(self.counts[1:], self.counts[0])

    def feature_names(self) -> list[str]:
        columns = (self.features[name].to_pylist() for name in FEATURE)
        return [feature_name(*parts) for parts in zip(*columns, strict=True)]


def feature_matrix(
    corpora: Sequence[Iterable[pa.Table]],
    nouns: Sequence[str],
    relations: Sequence[str],
    prepositions: bool = True,
    min_count: int = 1,
    most: int | None = None,
) -> FeatureMatrix:
    """Sum each corpus's counts, keeping the features that these nouns take `min_count` times.

    The threshold rises until about `most` are left, so that a large corpus gives no larger a model.
    """
    wanted, kinds = pa.array(nouns, pa.string()), pa.array(relations, pa.string())
    keep = pc.field("noun").isin(wanted) & pc.field("relation").isin(kinds)
    tables = [pa.concat_tables(batch.filter(keep) for batch in counts) for counts in corpora]
    table = pa.concat_tables(tables)
    codes, spellings = zip(*(_sorted_codes(table[name]) for name in FEATURE), strict=True)
    if not prepositions:
        codes, spellings = (*codes[:2], 0 * codes[2]), (*spellings[:2], pa.array([""]))
    shape = [max(1, len(spelling)) for spelling in spellings]
    keys, column = np.unique(np.ravel_multi_index(codes, shape), return_inverse=True)
    row = pc.index_in(table["noun"], wanted).to_numpy()
    row = row + len(nouns) * np.repeat(np.arange(len(tables)), list(map(len, tables)))
    size = len(tables) * len(nouns), len(keys)
    stacked = sparse.csr_array((table["count"].to_numpy(), (row, column)), size)
    totals = stacked.sum(axis=0)
    if most and len(totals) > most:
        min_count = max(min_count, np.partition(totals, -most)[-most])
    kept = np.flatnonzero(totals >= min_count)
    parts = zip(spellings, np.unravel_index(keys[kept], shape), strict=True)
    features = pa.table([spelling.take(code) for spelling, code in parts], FEATURE)
    stacked = stacked[:, kept]
    stacked.sort_indices()
    counts = [stacked[n * len(nouns) : (n + 1) * len(nouns)] for n in range(len(tables))]
    return FeatureMatrix(features, counts)


def _sorted_codes(column: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    spellings = pc.unique(column).sort()
    return pc.index_in(column, spellings).to_numpy(), spellings


def association(counts: sparse.csr_array) -> sparse.csr_array:
    """Positive pointwise mutual information x log(1 + count)."""
    pairs = counts.tocoo()
    expected = counts.sum(axis=1)[pairs.row] / max(1, counts.sum()) * counts.sum(axis=0)[pairs.col]
    weights = np.maximum(0, np.log(pairs.data / expected)) * np.log1p(pairs.data)
    matrix = sparse.csr_array((weights, (pairs.row, pairs.col)), counts.shape)
    matrix.eliminate_zeros()
    return matrix

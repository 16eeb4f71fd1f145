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
    nouns: list[str]
    features: pa.Table  # sorted; one row for each column of `counts`
    counts: sparse.csr_array

    def feature_names(self) -> list[str]:
        columns = (self.features[name].to_pylist() for name in FEATURE)
        return [feature_name(*parts) for parts in zip(*columns, strict=True)]


def feature_matrix(
    counts: Iterable[pa.Table],
    nouns: Sequence[str],
    relations: Sequence[str],
    prepositions: bool = True,
    min_count: int = 1,
) -> FeatureMatrix:
    """Sum tables of counts, keeping the features that these nouns take `min_count` times."""
    wanted, kinds = pa.array(nouns, pa.string()), pa.array(relations, pa.string())
    keep = pc.field("noun").isin(wanted) & pc.field("relation").isin(kinds)
    table = pa.concat_tables(table.filter(keep) for table in counts)
    codes, spellings = zip(*(_sorted_codes(table[name]) for name in FEATURE), strict=True)
    if not prepositions:
        codes, spellings = (*codes[:2], 0 * codes[2]), (*spellings[:2], pa.array([""]))
    shape = [max(1, len(spelling)) for spelling in spellings]
    keys, column = np.unique(np.ravel_multi_index(codes, shape), return_inverse=True)
    row = pc.index_in(table["noun"], wanted).to_numpy()
    matrix = sparse.csr_array((table["count"].to_numpy(), (row, column)), (len(nouns), len(keys)))
    kept = np.flatnonzero(matrix.sum(axis=0) >= min_count)
    parts = zip(spellings, np.unravel_index(keys[kept], shape), strict=True)
    features = pa.table([spelling.take(code) for spelling, code in parts], FEATURE)
    matrix = matrix[:, kept]
    matrix.sort_indices()
    return FeatureMatrix(list(nouns), features, matrix)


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

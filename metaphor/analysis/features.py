"""`features`: documents x mappings, for other programs' models."""

import numpy as np
import pyarrow as pa

from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.tally import Tally
from metaphor.errors import MetaphorError

_MOST_CELLS = 500_000_000


def feature_table(
    expressions: Expressions, selection: Selection, per: str | None = None, min_documents: int = 2
) -> pa.Table:
    """`document`, then a column named TARGET_is_SOURCE for each mapping: hits, or a rate."""
    tally = Tally(expressions, expressions.select(selection))
    rows = np.flatnonzero(tally.documents.where(selection.where))
    mappings = [
        mapping
        for mapping in tally.mappings(least=min_documents)
        if len(np.unique(tally.document[mapping.hits])) >= min_documents
    ]
    if len(rows) * len(mappings) > _MOST_CELLS:
        raise MetaphorError(
            f"{len(rows):,} documents by {len(mappings):,} mappings is too large a table. Raise "
            "--min-documents, or narrow it with --where."
        )
    columns = {"document": tally.documents.table["id"].take(rows)}
    for source, target, hits in mappings:
        values = np.bincount(tally.document[hits], minlength=len(tally.documents))[rows]
        if per:
            exposure = tally.exposure(target, per)[rows]
            values = values * (1e6 if per == "token" else 1e3) / np.maximum(1, exposure)
        columns[f"{target}_is_{source}"] = pa.array(values if per else values.astype(np.int32))
    return pa.table(columns)

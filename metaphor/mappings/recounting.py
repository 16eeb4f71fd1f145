"""A published list of mappings, with the hits that a changed corpus gives each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.counting.stored import Corpus
from metaphor.mappings import stability
from metaphor.mappings.evidence import one_example_each
from metaphor.mappings.profiles import Profiles
from metaphor.store.reader import StoredRun


def recount_mappings(run: StoredRun, published: pa.Table) -> pa.Table:
    """Names, nouns, features and scores stay. A mapping with no hit left stays too, at zero."""
    profiles, corpus, rows = Profiles(run), Corpus(run), published.to_pylist()
    if not rows:
        return published
    names, found = profiles.features["feature"].combine_chunks(), []
    for row in rows:
        entries, noun_rank = profiles.entries_of([profiles.row_of[noun] for noun in row["nouns"]])
        rank = pc.index_in(names.take(profiles.feature[entries]), pa.array(row["features"]))
        rank = rank.fill_null(-1).to_numpy()
        kept = (rank >= 0) & (profiles.count[entries] > 0)
        found.append(entries[kept][np.lexsort((noun_rank[kept], rank[kept]))])
    distinct = np.unique(np.concatenate(found))
    counts, document_of = stability.counts_by_unit(corpus, profiles.pairs(distinct))
    examples = iter(one_example_each(corpus, profiles, [e[0] for e in found if len(e)]))
    for row, entries in zip(rows, found, strict=True):
        row |= next(examples) if len(entries) else {"example": "", "document": None}
        row["count"] = int(profiles.count[entries].sum())
        places = np.searchsorted(distinct, entries)
        row["documents"] = stability.count_documents(counts, document_of, places)
    return pa.Table.from_pylist(rows, published.schema)

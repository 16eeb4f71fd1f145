"""A list of mappings with each one's hits: all that its nouns have with its features."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Ints
from metaphor.counting.stored import Corpus
from metaphor.mappings.evidence import counted_anew
from metaphor.mappings.profiles import Profiles


def entries_named(profiles: Profiles, nouns: list[str], features: list[str]) -> Ints:
    """The entries behind a row, in the order of its features."""
    entries, noun_rank = profiles.entries_of([profiles.row_of[noun] for noun in nouns])
    names = profiles.features["feature"].take(profiles.feature[entries])
    rank = pc.index_in(names, pa.array(features)).fill_null(-1).to_numpy()
    kept = (rank >= 0) & (profiles.count[entries] > 0)
    return np.asarray(entries[kept][np.lexsort((noun_rank[kept], rank[kept]))])


def recount_mappings(corpus: Corpus, profiles: Profiles, listed: pa.Table) -> pa.Table:
    """Names, nouns, features and scores stay. A mapping with no hit left stays too, at zero."""
    rows = listed.to_pylist()
    entries = [entries_named(profiles, row["nouns"], row["features"]) for row in rows]
    found = counted_anew(corpus, profiles, entries)
    return pa.Table.from_pylist([a | b for a, b in zip(rows, found, strict=True)], listed.schema)

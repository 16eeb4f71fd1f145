"""Counted pairs as hits, whether or not the tagger took them for metaphors."""

import pyarrow as pa

from metaphor.analysis.hits import Hits
from metaphor.counting.stored import PAIR, Corpus


def occurrences_of(corpus: Corpus, pairs: pa.Table) -> Hits:
    """`pairs` are distinct rows of the table `counts`."""
    found = pa.concat_tables(corpus.find(pairs))
    for name in PAIR:
        found = found.append_column(name, pairs[name].take(found["pair"]))
    return Hits.of(found).in_text_order()

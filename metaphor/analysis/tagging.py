"""`tag`: every metaphorical expression, with its sentence."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from metaphor.analysis.expressions import Expressions, Found, Selection
from metaphor.analysis.precision import hit_keys
from metaphor.analysis.quotes import quoted
from metaphor.mappings.evidence import concordance


def find_tagged(expressions: Expressions, selection: Selection) -> Found:
    return without_refused(expressions, expressions.find(selection))


def without_refused(expressions: Expressions, found: Found) -> Found:
    """Without the hits that judges found literal."""
    samples = expressions.model.judgement.samples if expressions.text is expressions.model else []
    literal = {
        tuple(i["hit"]) for sample in samples for i in sample["items"] if i["accepted"] < 0.5
    }
    if not literal:
        return found
    kept = np.array([key not in literal for key in hit_keys(expressions, found)], bool)
    return found._replace(hits=found.hits.filter(kept))


def tagged_table(expressions: Expressions, found: Found, context: int = 0) -> pa.Table:
    corpus, hits = expressions.text.corpus, found.hits
    more = {name: found.of_hits(name) for name in ("score", "source", "target")}
    more |= {"negated": hits["negated"], "quoted": pa.nulls(len(hits), pa.bool_())}
    table = concordance(corpus, found.pairs, hits, context, **more)
    if not len(hits):
        return table
    flags = pa.array(quoted(corpus, hits, table["text"].to_pylist()))
    return table.set_column(table.column_names.index("quoted"), "quoted", flags)


def as_conllu(expressions: Expressions, found: Found, selection: Selection) -> Iterator[str]:
    from metaphor.analysis.marked_conllu import conllu_lines  # It needs the corpus's readers.

    kept = expressions.text.documents.where(selection.where)
    return conllu_lines(expressions.text.run, tagged_table(expressions, found), kept)

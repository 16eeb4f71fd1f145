"""`score`: a user's table of pairs, read, checked and scored."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from metaphor.analysis.expressions import Expressions
from metaphor.analysis.hits import Hits
from metaphor.corpus.sheets import column_key, read_columns_named
from metaphor.errors import MetaphorError
from metaphor.relations import RELATIONS
from metaphor.store import paths
from metaphor.tagging import pairs as tagger
from metaphor.text import normalise

COLUMNS = ("relation", "predicate", "noun")
THRESHOLD = 0.5  # A pair is scored as if half of all pairs were metaphors.
_ALIASES = {"obj": "dobj", "nsubj": "subj", "obl": "iobj", "pobj": "iobj", "adj": "amod"}


class Pairs(NamedTuple):
    relation: list[str]
    predicate: list[str]
    noun: list[str]


def read_pairs(path: paths.PathLike, encoding: str = "") -> pa.Table:
    sheet = read_columns_named(path, COLUMNS, encoding)
    for line, *cells in zip(sheet.lines, *map(sheet.column, COLUMNS), strict=True):
        _checked(f"{sheet.name}, line {line}", *cells)
    return pa.table([pa.array(sheet.column(key), pa.string()) for key in sheet.keys], sheet.header)


def _checked(where: str, relation: object, predicate: object, noun: object) -> tuple[str, str, str]:
    name, predicate, noun = (normalise(str(cell or "")) for cell in (relation, predicate, noun))
    if (name := _ALIASES.get(name, name)) not in RELATIONS:
        raise MetaphorError(
            f"{where}: '{relation}' is not a relation. Use {', '.join(RELATIONS)} or obj."
        )
    if not predicate or not noun:
        raise MetaphorError(f"{where}: the {'noun' if predicate else 'predicate'} is missing.")
    return name, predicate, noun


def pairs_in(table: pa.Table) -> Pairs:
    named = {column_key(name): name for name in table.column_names}
    if missing := [key for key in COLUMNS if key not in named]:
        raise MetaphorError(f"The pairs have no column named {missing[0]}.")
    cells = zip(*(table[named[key]].to_pylist() for key in COLUMNS), strict=True)
    rows = [_checked(f"Row {number}", *row) for number, row in enumerate(cells, 1)]
    return Pairs(*([row[at] for row in rows] for at in range(len(COLUMNS))))


def score_pairs(expressions: Expressions, table: pa.Table) -> pa.Table:
    """The table with `score`, `metaphorical` and `source` added."""
    pairs, review = pairs_in(table), expressions.review
    scores, sources = tagger.score_pairs(*pairs, expressions.lang)
    nowhere = dict.fromkeys(("document", "sentence"), np.zeros(len(table), np.int64))
    hits = review.named(Hits.of(pa.table(pairs._asdict() | nowhere | {"source": sources})))
    scores = np.where(review.is_own_pair(hits), 1, scores.astype(float).round(4))
    scores[review.rejects(hits)] = 0
    metaphorical = scores >= THRESHOLD
    added = {
        "score": pa.array(scores),
        "metaphorical": pa.array(metaphorical.astype(np.int64)),
        "source": pa.array(hits.text("source").to_pylist(), pa.string(), mask=~metaphorical),
    }
    names = [f"given_{name}" if column_key(name) in added else name for name in table.column_names]
    return pa.table([*table.columns, *added.values()], [*names, *added])

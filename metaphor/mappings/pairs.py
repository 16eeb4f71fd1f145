"""`score`: a user's table of pairs, read, checked and scored."""

import numpy as np
import pyarrow as pa

from metaphor.corpus.sheets import column_key, read_columns_named
from metaphor.errors import MetaphorError
from metaphor.mappings.questions import Questions
from metaphor.mappings.scoring import THRESHOLD, Pairs
from metaphor.relations import RELATIONS
from metaphor.store import paths
from metaphor.text import normalise

COLUMNS = ("relation", "predicate", "noun")
_ALIASES = {"obj": "dobj", "nsubj": "subj", "obl": "iobj", "pobj": "iobj", "adj": "amod"}


def read_pairs(path: paths.PathLike, encoding: str = "") -> pa.Table:
    sheet = read_columns_named(path, COLUMNS, encoding)
    for line, *cells in zip(sheet.lines, *map(sheet.column, COLUMNS), strict=True):
        _checked(f"{sheet.name}, line {line}", *cells)
    return pa.table([pa.array(sheet.column(key), pa.string()) for key in sheet.keys], sheet.header)


def _checked(where: str, relation: object, predicate: object, noun: object) -> tuple[int, str, str]:
    name, predicate, noun = (normalise(str(cell or "")) for cell in (relation, predicate, noun))
    if (name := _ALIASES.get(name, name)) not in RELATIONS:
        raise MetaphorError(
            f"{where}: '{relation}' is not a relation. Use {', '.join(RELATIONS)} or obj."
        )
    if not predicate or not noun:
        raise MetaphorError(f"{where}: the {'noun' if predicate else 'predicate'} is missing.")
    return RELATIONS.index(name), predicate, noun


def pairs_in(table: pa.Table) -> Pairs:
    named = {column_key(name): name for name in table.column_names}
    if missing := [key for key in COLUMNS if key not in named]:
        raise MetaphorError(f"The pairs have no column named {missing[0]}.")
    cells = zip(*(table[named[key]].to_pylist() for key in COLUMNS), strict=True)
    rows = [_checked(f"Row {number}", *row) for number, row in enumerate(cells, 1)]
    words: dict[str, int] = {}
    numbered = [(r, *(words.setdefault(w, len(words)) for w in pair)) for r, *pair in rows]
    return Pairs(list(words), *np.array(numbered, np.int64).reshape(-1, 3).T)


def score_pairs(questions: Questions, table: pa.Table) -> pa.Table:
    """The table with `score`, `metaphorical` and `source` added."""
    pairs = pairs_in(table)
    scores, sources = questions.scorer.score(pairs)
    unknown = np.isnan(scores)
    if unknown.any():
        questions.note(f"{unknown.sum():,} pairs have a word that the vectors lack, and score 0.")
    scores = np.nan_to_num(scores)
    metaphorical = scores >= THRESHOLD
    added = {
        "score": pa.array(scores),
        "metaphorical": pa.array(metaphorical.astype(np.int64)),
        "source": pa.array(sources, pa.string()).take(
            pa.array(pairs.predicate, mask=~metaphorical)
        ),
    }
    names = [f"given_{name}" if column_key(name) in added else name for name in table.column_names]
    return pa.table([*table.columns, *added.values()], [*names, *added])

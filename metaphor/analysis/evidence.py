"""What a row shows of its hits: their commonest words, and the clearest sentence."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.analysis.concordance import sentences
from metaphor.analysis.hits import NO_TARGET, Hits
from metaphor.arrays import Floats, Ints
from metaphor.counting.stored import Corpus
from metaphor.relations import RELATIONS, feature_name

WORDS = pa.list_(pa.string())
EVIDENCE = {"nouns": WORDS, "predicates": WORDS, "example": pa.string(), "document": pa.string()}
_LISTED = 10  # nouns, predicates and features of a row
_FAR = 40  # characters between the two words, from which on a hit is hard to read


def clarity(hits: Hits) -> Floats:
    """How well each hit shows its metaphor: it is sure, and its words stand together."""
    apart = np.abs(hits["noun_start"] - hits["predicate_start"])
    doubts = (
        np.minimum(apart, 2 * _FAR) / _FAR
        + 2 * ~hits.has("relation", RELATIONS)
        + ~hits.has("relation", ["genitive", "dobj"]) / 2
        + hits["negated"]
    )
    return np.asarray(np.nan_to_num(hits["score"], nan=1) * 0.95**doubts)


def clearest_first(hits: Hits) -> Hits:
    """The clearest hit of each predicate, then the second of each, and so on."""
    predicate, clear = hits["predicate"], clarity(hits)
    order = np.lexsort((hits.place, -clear, predicate))
    turn = np.arange(len(order)) - np.searchsorted(predicate[order], predicate[order])
    typical = clear * np.log1p(np.bincount(predicate))[predicate]
    return hits.take(order[np.lexsort((-typical[order], turn))])


def describe(
    corpus: Corpus, hits: Hits, sets: Sequence[Ints], nouns: Sequence[str] | None = None
) -> list[dict[str, Any]]:
    """For each set of rows: EVIDENCE, and its `features`.

    `nouns` names, for each set, the noun that its example should have if it can.
    """
    owner = np.repeat(np.arange(len(sets)), [len(rows) for rows in sets])
    hits = hits.take(np.concatenate([np.zeros(0, np.int64), *sets]))
    found: list[dict[str, Any]] = [{"nouns": [], "predicates": [], "features": []} for _ in sets]
    shares = {}
    for column in "noun", "predicate":
        shares[column], commonest = _commonest(hits, owner, column)
        for row, (word,) in commonest:
            found[row][f"{column}s"] += [word] * (word != NO_TARGET)
    direct = hits.has("relation", RELATIONS)
    slots = "predicate", "relation", "preposition"
    for row, words in _commonest(hits.take(direct), owner[direct], *slots)[1]:
        found[row]["features"].append(feature_name(*words))

    fit = clarity(hits) * (shares["noun"] * shares["predicate"]) ** 0.05
    if nouns is not None:
        code = {noun: at for at, noun in enumerate(hits.names["noun"])}
        fit += hits["noun"] == np.array([code.get(noun, -1) for noun in nouns], np.int64)[owner]
    order = np.lexsort((hits.place, -fit, owner))
    best = order[np.diff(owner[order], prepend=-1) > 0]
    shown = hits.take(best)
    ids = corpus.run.read("documents", ["id"])["id"].take(shown["document"]).to_pylist()
    for row, example, document in zip(owner[best], sentences(corpus, shown)[1], ids, strict=True):
        found[row] |= {"example": example, "document": document}
    return found


def _commonest(
    hits: Hits, owner: Ints, *columns: str
) -> tuple[Floats, list[tuple[int, tuple[str, ...]]]]:
    """Each hit's value's share of its set; and each set's commonest values, ties by spelling."""
    key = owner
    for column in columns:
        key = key * len(hits.names[column]) + hits[column]
    _, first, value, counts = np.unique(key, True, True, True)
    spelling = (hits.alphabet(column)[hits[column][first]] for column in reversed(columns))
    order = np.lexsort((*spelling, -counts, owner[first]))
    sets = owner[first][order]
    listed = first[order[np.arange(len(order)) - np.searchsorted(sets, sets) < _LISTED]]
    words = zip(*(hits.take(listed).text(column).to_pylist() for column in columns), strict=True)
    shares = counts[value] / np.bincount(owner)[owner]
    return shares, list(zip(owner[listed].tolist(), words, strict=True))

"""F1 on pairs that people have labelled as metaphorical or literal."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from metaphor.analysis.mappings import METHOD
from metaphor.analysis.methods import Methods
from metaphor.analysis.pairs import THRESHOLD, Pairs, pairs_in, read_pairs, score_pairs
from metaphor.arrays import Floats, Mask, spans
from metaphor.clustering.profiles import Profiles
from metaphor.corpus.sheets import column_key
from metaphor.errors import MetaphorError
from metaphor.relations import RELATIONS
from metaphor.store import paths


def labelled_pairs(run: Methods, url: str, methods: list[str]) -> Iterator[dict[str, Any]]:
    """A row for each method and relation. Rows whose `split` is "train" set the threshold."""
    table = read_pairs(url)
    table = table.rename_columns([column_key(name) for name in table.column_names])
    lang = run.expressions.lang
    table = table.filter(_column(table, "lang", lang) == lang)
    if not len(table):
        return
    labels, training, pairs = (
        _column(table, "label", ""),
        _column(table, "split", "") == "train",
        pairs_in(table),
    )
    if not np.isin(labels, ["0", "1"]).all():
        raise MetaphorError(f"{paths.shown(url)}: each pair needs a label, 1 or 0.")
    if training.all():
        raise MetaphorError(f"{paths.shown(url)} has only training pairs, and none to measure.")
    truth, relations = labels == "1", np.array(pairs.relation)
    for method in methods:
        scores = _scores(run, pairs, method)
        threshold = THRESHOLD if method == METHOD else np.finfo(np.float32).tiny
        if training.any():
            threshold = best_threshold(scores[training], truth[training])
        for relation in (name for name in RELATIONS if name in relations[~training]):
            tested = ~training & (relations == relation)
            yield {
                "method": method,
                "relation": relation,
                "items": int(tested.sum()),
                "threshold": float(threshold) if np.isfinite(threshold) else None,
                **measures(scores[tested] >= threshold, truth[tested]),
            }


def _column(table: pa.Table, name: str, default: str) -> NDArray[np.str_]:
    values = table[name].to_pylist() if name in table.column_names else [default] * len(table)
    return np.array([value.lower() for value in values], str)


def _scores(run: Methods, pairs: Pairs, method: str) -> Floats:
    if method == METHOD:
        return np.array(score_pairs(run.expressions, pa.table(pairs._asdict()))["score"])
    # The papers' way: the predicate's most typical noun is the source, and the graph links it.
    profiles, ranking = run.papers.profiles, run.papers.rankings[method]
    scores = np.zeros(len(pairs.noun), np.float32)
    for row, (relation, predicate, noun) in enumerate(zip(*pairs, strict=True)):
        if profiles.is_clustered(noun):
            taken = _arguments(profiles, relation, predicate) * profiles.clustered
            scores[row] = (
                ranking.link(int(taken.argmax()), profiles.row_of[noun]) if taken.any() else 0
            )
    return scores


def _arguments(profiles: Profiles, relation: str, predicate: str) -> Floats:
    """How strongly each noun takes a predicate in a relation."""
    slots = profiles.features
    fitting = pc.and_(
        pc.equal(slots["predicate"], predicate), pc.equal(slots["relation"], relation)
    )
    entries = spans(profiles.feature_start, np.flatnonzero(fitting.to_numpy()))[0]
    taken = np.zeros(len(profiles.nouns), np.float32)
    np.maximum.at(taken, profiles.noun[entries], profiles.pooled[entries])
    return taken


def best_threshold(scores: Floats, truth: Mask) -> float:
    """The positive score at which F1 is highest. A score of 0 is never a metaphor."""
    candidates = np.unique(scores[scores > 0]).tolist() or [np.inf]
    return float(max(candidates, key=lambda least: measures(scores >= least, truth)["f1"] or 0))


def measures(found: Mask, truth: Mask) -> dict[str, float | None]:
    """Without literal pairs to be wrong about, there is recall but no precision."""
    right, both = int((found & truth).sum()), truth.any() and not truth.all()
    return {
        "recall": right / int(truth.sum()) if truth.any() else None,
        "precision": right / max(1, int(found.sum())) if both else None,
        "f1": 2 * right / int(found.sum() + truth.sum()) if both else None,
    }

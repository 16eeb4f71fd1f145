"""F1 on pairs that people have labelled as metaphorical or literal."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from metaphor.arrays import Floats, Mask, spans
from metaphor.corpus.sheets import column_key
from metaphor.errors import MetaphorError
from metaphor.mappings.pairs import pairs_in, read_pairs
from metaphor.mappings.questions import Questions
from metaphor.mappings.scoring import THRESHOLD, Pairs
from metaphor.mappings.transfer import Transfer
from metaphor.relations import RELATIONS
from metaphor.store import paths


def labelled_pairs(questions: Questions, url: str, methods: list[str]) -> Iterator[dict[str, Any]]:
    """A row for each method and relation. Rows whose `split` is "train" set the threshold."""
    table = read_pairs(url)
    table = table.rename_columns([column_key(name) for name in table.column_names])
    lang = questions.run.settings["lang"]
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
    truth = labels == "1"
    for method in methods:
        scores = _scores(questions, pairs, method)
        threshold = THRESHOLD if method == "transfer" else np.finfo(np.float32).tiny
        if training.any():
            threshold = best_threshold(scores[training], truth[training])
        for relation in np.unique(pairs.relation[~training]):
            tested = ~training & (pairs.relation == relation)
            yield {
                "method": method,
                "relation": RELATIONS[relation],
                "items": int(tested.sum()),
                "threshold": float(threshold) if np.isfinite(threshold) else None,
                **measures(scores[tested] >= threshold, truth[tested]),
            }


def _column(table: pa.Table, name: str, default: str) -> NDArray[np.str_]:
    values = table[name].to_pylist() if name in table.column_names else [default] * len(table)
    return np.array([value.lower() for value in values], str)


def _scores(questions: Questions, pairs: Pairs, method: str) -> Floats:
    if method == "transfer":
        return np.nan_to_num(questions.scorer.score(pairs).score)
    # The papers' way: the predicate's most typical noun is the source, and the graph links it.
    profiles, ranking = questions.profiles, questions.baselines[method]
    scores = np.zeros(len(pairs.noun), np.float32)
    for row, (predicate, noun) in enumerate(zip(pairs.predicate, pairs.noun, strict=True)):
        target = profiles.row_of.get(pairs.words[noun])
        if target is not None and profiles.clustered[target]:
            taken = _arguments(questions.transfer, pairs.relation[row], pairs.words[predicate])
            taken *= profiles.clustered
            scores[row] = ranking.link(int(taken.argmax()), target) if taken.any() else 0
    return scores


def _arguments(transfer: Transfer, relation: int, predicate: str) -> Floats:
    """How strongly each noun takes a predicate in a relation."""
    profiles, word = transfer.profiles, transfer.lexicon.row_of.get(predicate, -1)
    features = np.flatnonzero((transfer.feature_word == word) & (transfer.relation == relation))
    entries = spans(profiles.feature_start, features)[0]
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

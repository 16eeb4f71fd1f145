"""The targets stage: the nouns that are counted together as one target.

A concept from HGFC holds nouns that behave alike, which may still differ in meaning. So each noun
joins a group of commoner ones that mean much the same, and more readily one from its own concept.
"""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Floats, Ints
from metaphor.clustering.profiles import question_level
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage
from metaphor.tagging.domains import noun_kind
from metaphor.vectors.stored import noun_vectors

VERSION = 2
_CORPUS_SHARE = 1 / 3  # of a likeness; a corpus's own vectors also join what merely goes together
_SAME_CONCEPT = 0.15  # what a shared concept adds to it
_ALIKE = 0.42  # Below it, groups take in nouns that a reader would not pool.
_RELATED = 0.35  # for the wider groups, or themes
_UNRELATED = 0.25  # by the model; in a small corpus, any two nouns may behave alike by chance
# Injustice, Unglück and несчастье, but not immigration.
_NEGATED = re.compile(r"(?:un|non|dis|des|miss|не|бе[зс]|i[lmnr](?!m))(.+)")
_AT_ONCE = 500  # nouns


def build_targets(stage: Stage, run: StoredRun) -> None:
    table = group_nouns(run, run.rows_of("concepts", [question_level(run)]))
    stage.write(run.folder, "targets", table)
    stage.counters = {"targets": len(table["target"].unique())}


def group_nouns(run: StoredRun, concepts: pa.Table) -> pa.Table:
    """Each noun of the vocabulary with its `target` and its `theme`, the commonest first."""
    vocabulary = run.read("vocabulary", ["noun", "frequency"])
    nouns = vocabulary.sort_by([("frequency", "descending"), ("noun", "ascending")])["noun"]
    nouns, concepts = nouns.combine_chunks(), concepts["nouns"].combine_chunks()
    concept = -1 - np.arange(len(nouns))
    concept[pc.index_in(pc.list_flatten(concepts), nouns)] = pc.list_parent_indices(concepts)
    likeness = partial(_likeness, noun_vectors(run, nouns), concept)
    kind, opposite = _kinds(run, nouns), _opposites(nouns.to_pylist())
    target, theme = (_leaders(likeness, kind, opposite, least) for least in (_ALIKE, _RELATED))
    return pa.table(
        {"noun": nouns, "target": nouns.take(target), "theme": nouns.take(theme[target])}
    )


def _kinds(run: StoredRun, nouns: pa.Array) -> Ints:
    """Only nouns of one kind are grouped. A name, or a noun that names no topic, stays alone."""
    tagged = run.read("expressions", ["noun", "is_name"]).group_by("noun")
    shares = tagged.aggregate([("is_name", "mean")])
    names = set(shares.filter(pc.field("is_name_mean") > 0.5)["noun"].to_pylist())
    kinds = []
    for noun in nouns.to_pylist():
        kind = noun_kind(noun, run.settings["lang"])
        kinds.append(f"={noun}" if noun in names or kind == "empty" else kind or "")
    return np.unique(kinds, return_inverse=True)[1]


def _opposites(nouns: list[str]) -> Ints:
    """For each noun, one like injustice for justice, or else itself. Vectors take them as alike."""
    row_of, opposite = {noun: row for row, noun in enumerate(nouns)}, np.arange(len(nouns))
    for row, noun in enumerate(nouns):
        if (parts := _NEGATED.fullmatch(noun)) and parts[1] in row_of:
            commoner, rarer = sorted([row, row_of[parts[1]]])
            opposite[rarer] = commoner
    return opposite


def _likeness(spaces: dict[str, Floats], concept: Ints, some: slice) -> Floats:
    """Some nouns x all."""
    corpus = np.maximum(0, spaces["corpus"][some] @ spaces["corpus"].T)
    shared = _SAME_CONCEPT * (concept[some, None] == concept)
    if "model" not in spaces:
        return np.asarray((1 - _CORPUS_SHARE) * corpus + shared)
    model = spaces["model"][some] @ spaces["model"].T
    mixed = (1 - _CORPUS_SHARE) * model + _CORPUS_SHARE * corpus + shared
    return np.where(model < _UNRELATED, model, mixed)


def _leaders(likeness: Callable[[slice], Floats], kind: Ints, opposite: Ints, least: float) -> Ints:
    """A noun's likeness to a group is half that to its leader, and half that to all its nouns."""
    leader, size = np.arange(len(kind)), np.zeros(len(kind))
    for start in range(0, len(kind), _AT_ONCE):
        for noun, row in enumerate(likeness(slice(start, start + _AT_ONCE)), start):
            mean = np.bincount(leader[:noun], row[:noun], len(row)) / np.maximum(size, 1)
            fit = (row + mean) / 2 * ((size > 0) & (kind == kind[noun]))
            fit[leader[opposite[noun]]] = 0
            if fit.max() >= least:
                leader[noun] = fit.argmax()
            size[leader[noun]] += 1
    return leader

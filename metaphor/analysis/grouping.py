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

from metaphor.analysis.lookup import dictionary_form
from metaphor.arrays import Floats, Ints
from metaphor.clustering.profiles import question_level
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage
from metaphor.tagging.domains import noun_kind
from metaphor.vectors.stored import noun_vectors

VERSION = 3
_CORPUS_SHARE = 1 / 3  # of a likeness; a corpus's own vectors also join what merely goes together
_SAME_CONCEPT = 0.15  # what a shared concept adds to it
_ALIKE = 0.45  # Below it, groups take in nouns that a reader would not pool.
_RELATED = 0.37  # for the wider groups, or themes
_UNRELATED = 0.3  # by the model; in a small corpus, any two nouns may behave alike by chance
# Injustice, Unglück and несчастье, but not immigration.
_NEGATED = re.compile(r"(?:un|non|dis|des|miss|не|бе[зс]|i[lmnr](?!m))(.+)")
_STRAY_FORM = 3  # times rarer than its lemma; a commoner form is a word in its own right
_AT_ONCE = 500  # nouns


def build_targets(stage: Stage, run: StoredRun) -> None:
    table = group_nouns(run, run.rows_of("concepts", [question_level(run)]))
    stage.write(run.folder, "targets", table)
    stage.counters = {"targets": len(table["target"].unique())}


def group_nouns(run: StoredRun, concepts: pa.Table) -> pa.Table:
    """Nouns with their `target`, `theme` and `lemma`, the commonest first."""
    vocabulary = run.read("vocabulary", ["noun", "frequency"])
    vocabulary = vocabulary.sort_by([("frequency", "descending"), ("noun", "ascending")])
    frequency = dict(zip(*vocabulary.to_pydict().values(), strict=True))
    tagged = run.read("expressions", ["noun", "is_name"]).group_by("noun")
    is_name = tagged.aggregate([("is_name", "mean")]).to_pydict()
    names = {
        noun
        for noun, share in zip(is_name["noun"], is_name["is_name_mean"], strict=True)
        if share > 0.5
    }
    lemma_of = _unlemmatised({*frequency, *is_name["noun"]}, frequency, run.settings["lang"])
    nouns = [noun for noun in frequency if noun not in lemma_of]

    concept_of = {
        n: at for at, members in enumerate(concepts["nouns"].to_pylist()) for n in members
    }
    concept = np.array([concept_of.get(noun, -1 - row) for row, noun in enumerate(nouns)])
    spelling = pa.array(nouns)
    likeness = partial(_likeness, noun_vectors(run, spelling), concept)
    kind, opposite = _kinds(nouns, names, run.settings["lang"]), _opposites(nouns)
    target, theme = (_leaders(likeness, kind, opposite, least) for least in (_ALIKE, _RELATED))
    lemma = pc.index_in(pa.array([*nouns, *lemma_of.values()]), spelling).to_numpy()
    rows = {"target": target[lemma], "theme": theme[target[lemma]], "lemma": lemma}
    return pa.table({"noun": [*nouns, *lemma_of]} | {c: spelling.take(r) for c, r in rows.items()})


def _unlemmatised(nouns: set[str], frequency: dict[str, int], lang: str) -> dict[str, str]:
    """Forms that the parser sometimes left as they were, such as refugees, with their lemmas."""
    forms = {
        noun: dictionary_form(noun, lang) for noun in sorted(nouns) if noun and " " not in noun
    }
    found = {
        noun: lemma
        for noun, lemma in forms.items()
        if frequency.get(lemma, 0) > _STRAY_FORM * frequency.get(noun, 0)
    }
    return {noun: lemma for noun, lemma in found.items() if lemma not in found}


def _kinds(nouns: list[str], names: set[str], lang: str) -> Ints:
    """Only nouns of one kind are grouped. A name, or a noun that names no topic, stays alone."""
    kinds = ((noun, noun_kind(noun, lang) or "") for noun in nouns)
    labels = [f"={noun}" if noun in names or kind == "empty" else kind for noun, kind in kinds]
    return np.unique(labels, return_inverse=True)[1]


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

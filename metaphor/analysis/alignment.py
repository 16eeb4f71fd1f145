"""Matching the nouns of two runs: by spelling, by a user's dictionary, or by word vectors."""

import numpy as np

from metaphor.arrays import Floats
from metaphor.corpus.sheets import read_sheet
from metaphor.errors import MetaphorError
from metaphor.mappings import models
from metaphor.mappings.lexicon import centred
from metaphor.mappings.questions import Questions
from metaphor.store import paths
from metaphor.text import normalise

_LEAST_LIKENESS = 0.55


def translations(
    first: Questions, second: Questions, dictionary: paths.PathLike | None
) -> dict[str, str]:
    """For each noun of the second run that has one, its counterpart in the first."""
    langs = [run.run.settings["lang"] for run in (first, second)]
    listed = _dictionary(first, second, dictionary, langs) if dictionary else {}
    if langs[0] == langs[1]:
        return {noun: noun for noun in second.profiles.nouns} | listed
    names = {run.transfer.lexicon.model_name for run in (first, second)}
    if len(names) > 1 or not models.is_encoder(min(names)):
        if not listed:
            raise MetaphorError(
                "The runs do not share a multilingual model, so their words cannot be matched. "
                "Give --dictionary, or make both with the default --vectors."
            )
        return listed
    likeness = _vectors(second) @ _vectors(first).T
    # A vague noun is near to many in the other language, and would attract them all.
    crowding = np.sort(likeness, axis=0)[-10:].mean(axis=0)
    best = (likeness - crowding / 2).argmax(axis=1)
    near = np.flatnonzero(likeness[np.arange(len(best)), best] >= _LEAST_LIKENESS)
    return {second.profiles.nouns[n]: first.profiles.nouns[best[n]] for n in near} | listed


def _vectors(run: Questions) -> Floats:
    return centred(run.transfer.nouns.model)[0]


def _dictionary(
    first: Questions, second: Questions, path: paths.PathLike, langs: list[str]
) -> dict[str, str]:
    """Two columns, headed by the runs' languages, or by `a` and `b`."""
    headings = [set("ab"), *([set(langs)] if langs[0] != langs[1] else [])]
    sheet = read_sheet(
        path,
        lambda keys: any(names <= set(keys) for names in headings),
        f"the columns {' and '.join(langs if len(headings) > 1 else 'ab')}",
        "utf-8",
    )
    keys = langs if len(headings) > 1 and set(langs) <= set(sheet.keys) else ["a", "b"]
    found: dict[str, str] = {}
    for line, ours, theirs in zip(sheet.lines, *map(sheet.column, keys), strict=True):
        if not normalise(ours) or not normalise(theirs):
            raise MetaphorError(f"{sheet.name}, line {line}: give a word in each column.")
        for word in second.spelled(theirs):
            found.setdefault(word, first.spelled(ours)[0])
    return found

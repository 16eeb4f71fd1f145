"""Matching the nouns of two runs: by spelling, by a user's dictionary, or by word vectors."""

import numpy as np

from metaphor.analysis.expressions import Expressions
from metaphor.corpus.sheets import read_sheet
from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.text import normalise
from metaphor.vectors import pretrained

_LEAST_LIKENESS = 0.55  # Below it, the nearest word is seldom a translation.
_NEIGHBOURS = 10


def translations(
    first: Expressions, second: Expressions, dictionary: paths.PathLike | None
) -> dict[str, str]:
    """For each noun of the second run that has one, its counterpart in the first."""
    listed = _dictionary(first, second, dictionary) if dictionary else {}
    if first.lang == second.lang:
        return {noun: noun for noun in second.topics.usual} | listed
    if unknown := {first.lang, second.lang} - set(pretrained.languages()):
        if not listed:
            raise MetaphorError(
                f"There are no word vectors for '{min(unknown)}', so the runs' words cannot be "
                "matched. Give --dictionary."
            )
        return listed
    ours, theirs = (sorted(side.targets.name_of) for side in (first, second))
    likeness = (
        pretrained.word_vectors(theirs, second.lang) @ pretrained.word_vectors(ours, first.lang).T
    )
    # A vague noun is near to many in the other language, and would attract them all.
    vagueness = np.sort(likeness, axis=0)[-_NEIGHBOURS:].mean(axis=0)
    best = (likeness - vagueness / 2).argmax(axis=1)
    near = np.flatnonzero(likeness[np.arange(len(best)), best] >= _LEAST_LIKENESS)
    return {theirs[n]: ours[best[n]] for n in near} | listed


def _dictionary(first: Expressions, second: Expressions, path: paths.PathLike) -> dict[str, str]:
    """Two columns, headed by the runs' languages, or by `a` and `b`."""
    langs = [first.lang, second.lang]
    headings = [set("ab"), *([set(langs)] if langs[0] != langs[1] else [])]
    sheet = read_sheet(
        path,
        lambda keys: any(names <= set(keys) for names in headings),
        f"the columns {' and '.join(langs if len(headings) > 1 else 'ab')}",
        "utf-8",
    )
    keys = langs if len(headings) > 1 and set(langs) <= set(sheet.keys) else ["a", "b"]
    found: dict[str, str] = {}
    for line, *cells in zip(sheet.lines, *map(sheet.column, keys), strict=True):
        ours, theirs = map(normalise, cells)
        if not ours or not theirs:
            raise MetaphorError(f"{sheet.name}, line {line}: give a word in each column.")
        for noun in second.topics.find(theirs):
            found.setdefault(noun, [*first.topics.find(ours), ours][0])
    return found

"""Recall on lists of known metaphors, always beside its control.

Frequent nouns are targets of everything, so recall alone proves little. The control is the
recall of the same answers given to the wrong sources; the gain is the difference.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from statistics import fmean

from metaphor.corpus.sheets import read_columns_named
from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.text import loosely, normalise

CONCEPTS, NOUNS_PER_CONCEPT = 5, 10  # an answer's size


@dataclass(frozen=True)
class Known:
    """A known metaphor. Each of its source nouns is asked alone."""

    sources: frozenset[str]
    targets: frozenset[str]


def read_associations(url: str) -> list[Known]:
    sheet = read_columns_named(url, ["source", "nouns"])
    known = []
    for line, source, listed in zip(
        sheet.lines, sheet.column("source"), sheet.column("nouns"), strict=True
    ):
        nouns = normalise(listed.replace(",", " ")).split()
        if not source or not nouns:
            raise MetaphorError(f"{sheet.name}, line {line}: give a source and its nouns.")
        known.append(Known(frozenset([normalise(source)]), frozenset(nouns)))
    if not known:
        raise MetaphorError(f"{sheet.name} lists no metaphors. Write one in each row.")
    return known


def read_metanet(folder: str, vocabulary: Collection[str]) -> list[Known]:
    """A frame's nouns are its noun entries and its own name, within the vocabulary."""
    entries = read_columns_named(f"{folder}/frame_lus.tsv", ["frame", "lemma", "pos"])
    words = defaultdict(set)
    for frame, lemma, pos in zip(*map(entries.column, ("frame", "lemma", "pos")), strict=True):
        if pos == "n":
            words[frame].add(normalise(lemma))

    def nouns(frame: str) -> frozenset[str]:
        return frozenset(word for word in words[frame] | {normalise(frame)} if word in vocabulary)

    sheet = read_columns_named(f"{folder}/mappings.tsv", ["source_frame", "target_frame"])
    frames = sorted(
        set(zip(sheet.column("source_frame"), sheet.column("target_frame"), strict=True))
    )
    known = [Known(nouns(source), nouns(target) - nouns(source)) for source, target in frames]
    if not (known := [pair for pair in known if pair.sources and pair.targets]):
        raise MetaphorError(
            f"No mapping in {paths.shown(folder)} has nouns of this run on both sides."
        )
    return known


def recall_and_control(
    known: list[Known], answer: Callable[[str], set[str]]
) -> tuple[float, float]:
    answers = {
        source: set(map(loosely, answer(source)))
        for source in sorted({s for k in known for s in k.sources})
    }

    def share(pair: Known, sources: Collection[str]) -> float:
        return (
            fmean(not answers[s].isdisjoint(map(loosely, pair.targets)) for s in sources)
            if sources
            else 0.0
        )

    recall = fmean(share(pair, pair.sources) for pair in known)
    return recall, fmean(share(pair, answers.keys() - pair.sources) for pair in known)

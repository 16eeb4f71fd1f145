"""Naming a sentence by its text, so that it is found again after its document was edited."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metaphor.counting.stored import Corpus

Position = tuple[int, int]  # a row of the documents, and a sentence's number in it


class Anchor(NamedTuple):
    """With only `document` and `sentence` it means whatever has that number now."""

    document: str  # its id
    sentence: int
    text: str | None = None
    repeat: int = 0  # how many earlier sentences of the document have the same text
    length: int = 0  # of the document, in sentences

    def __str__(self) -> str:
        quoted = "" if self.text is None else f' ("{self.text[:60]}")'
        return f"{self.document}, sentence {self.sentence}{quoted}"


def anchor(corpus: Corpus, positions: Sequence[Position]) -> list[Anchor]:
    ids, lengths = _documents(corpus)
    texts = _whole_texts(corpus, {document: lengths[document] for document, _ in positions})
    anchors = []
    for document, number in positions:
        *before, text = texts[document][:number]
        anchors.append(Anchor(ids[document], number, text, before.count(text), lengths[document]))
    return anchors


def locate(corpus: Corpus, anchors: Sequence[Anchor]) -> list[Position | None]:
    """Where each sentence is now; None if it is gone."""
    if not anchors:
        return []
    ids, lengths = _documents(corpus)
    rows_of = defaultdict(list)  # Two documents may share an id.
    for row, name in enumerate(ids):
        rows_of[name].append(row)

    # Most documents are as they were, and a look at one sentence shows it.
    likely = [
        (at, row)
        for at, each in enumerate(anchors)
        for row in rows_of[each.document]
        if 1 <= each.sentence <= lengths[row] and (each.text is None or each.length == lengths[row])
    ]
    texts = _texts(corpus, [(row, anchors[at].sentence) for at, row in likely])
    found: dict[int, Position] = {}
    for (at, row), text in zip(likely, texts, strict=True):
        if anchors[at].text in (None, text):
            found.setdefault(at, (row, anchors[at].sentence))

    moved = [(at, a) for at, a in enumerate(anchors) if at not in found and a.text is not None]
    whole = _whole_texts(corpus, {r: lengths[r] for _, a in moved for r in rows_of[a.document]})
    for at, each in moved:
        for row in rows_of[each.document]:
            numbers = [number for number, text in enumerate(whole[row], 1) if text == each.text]
            if each.repeat < len(numbers):
                found.setdefault(at, (row, numbers[each.repeat]))
    return list(map(found.get, range(len(anchors))))


def _documents(corpus: Corpus) -> tuple[list[str], list[int]]:
    table = corpus.run.read("documents", ["id", "sentences"])
    return table["id"].to_pylist(), table["sentences"].to_pylist()


def _texts(corpus: Corpus, positions: Sequence[Position]) -> list[str]:
    return corpus.texts(*np.array(positions, np.int64).reshape(-1, 2).T)


def _whole_texts(corpus: Corpus, lengths: dict[int, int]) -> dict[int, list[str]]:
    positions = [(row, n) for row, length in lengths.items() for n in range(1, length + 1)]
    texts = iter(_texts(corpus, positions))
    return {row: [next(texts) for _ in range(length)] for row, length in lengths.items()}

"""Formats that list a sentence's words and arcs, gathered into a batch one sentence at a time."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from metaphor.corpus.parsed.batch import Batch, DocumentMark, spell

Word = tuple[str, str, str]  # form, lemma, tag
Arc = tuple[int, int, str]  # head and dependent, counted from 0, and the label


class Tree(NamedTuple):
    line: int
    words: list[Word]
    arcs: list[Arc]
    fault: str = ""


class NewDocument(NamedTuple):
    id: str | None
    metadata: str | None = None


def checked(tree: Tree) -> Tree:
    if not all(0 <= end < len(tree.words) for *ends, _ in tree.arcs for end in ends):
        return tree._replace(fault="a head points outside the sentence")
    return tree


class BatchBuilder:
    """Positions are counted in sentences."""

    def __init__(self) -> None:
        self._words: dict[Word, int] = {}
        self._labels: dict[str, int] = {}
        self._word: list[int] = []
        self._arcs: list[tuple[int, int, int]] = []
        self._first_token = [0]
        self._documents: list[DocumentMark] = []
        self.position = 0
        self._positions: list[int] = []

    @property
    def tokens(self) -> int:
        return len(self._word)

    def add(self, item: Tree | NewDocument) -> None:
        self.position += 1
        if isinstance(item, NewDocument):
            self._documents.append(DocumentMark(self.position, *item))
            return
        first, words, labels = self.tokens, self._words, self._labels
        self._word += [words.setdefault(word, len(words)) for word in item.words]
        self._arcs += sorted(
            {
                (first + d, first + h, labels.setdefault(label, len(labels)))
                for h, d, label in item.arcs
            }
        )
        self._first_token.append(self.tokens)
        self._positions.append(self.position)

    def batch(self) -> Batch:
        form, lemma, xpos = (
            pa.array([w[n].replace("\t", " ") for w in self._words], pa.string()) for n in range(3)
        )
        none = pa.repeat("_", len(form))
        word, first_token = np.array(self._word, np.int32), np.array(self._first_token, np.int32)
        text, start, end = spell(form, word, np.ones(len(word), bool), first_token)
        dependent, head, label = np.array(self._arcs, np.int32).reshape(-1, 3).T.copy()
        return Batch(
            words=pa.table(
                {"form": form, "lemma": lemma, "upos": none, "xpos": xpos, "feats": none}
            ),
            word=word,
            start=start,
            end=end,
            labels=list(self._labels),
            head=head,
            dependent=dependent,
            label=label,
            first_token=first_token,
            position=np.array(self._positions, np.int64),
            text=text,
            documents=self._documents,
            broken=[],
        )

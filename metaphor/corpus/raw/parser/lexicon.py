"""Cutting text into words. spaCy's tokenizer and embedding see each distinct one once."""

import re
from itertools import chain
from typing import Any

import numpy as np

from metaphor.arrays import Floats, Ints

_FIELDS = ["ORTH", "NORM", "SPACY"]


class Lexicon:
    """A word is a form, its normal spelling, and whether a space follows. Words are numbered."""

    def __init__(self, nlp: Any) -> None:
        self._nlp, self._embed = nlp, nlp.get_pipe("tok2vec").model.get_ref("embed")
        # The tokenizer cuts what lies between two spaces on its own, but for rules like "EE. UU."
        spaced = "|".join(re.escape(rule) for rule in nlp.tokenizer.rules if " " in rule.strip())
        self._chunks = re.compile(rf"(?:{spaced}|\S)+ ?" if spaced else r"\S+ ?")
        self._cut: dict[str, list[int]] = {}
        self._numbers: dict[tuple[int, ...], int] = {}
        self.words: list[tuple[int, ...]] = []
        self.vectors: Floats = np.zeros((0, self._embed.get_dim("nO")), np.float32)

    def read(self, passages: list[str]) -> tuple[Ints, Ints]:
        """The number of each token's word, and how many tokens each passage has."""
        chunks = list(map(self._chunks.findall, passages))
        if new := sorted(set(chain.from_iterable(chunks)).difference(self._cut)):
            self._learn(new)
        words = [list(chain.from_iterable(map(self._cut.__getitem__, own))) for own in chunks]
        return np.fromiter(chain.from_iterable(words), np.int64), np.array(list(map(len, words)))

    def doc(self, words: list[int]) -> Any:
        """Some words in a row, for a spaCy component to look at."""
        from spacy.tokens import Doc

        rows, vocab = [self.words[word] for word in words], self._nlp.vocab
        doc: Any = Doc(
            vocab, [vocab.strings[row[0]] for row in rows], [bool(row[2]) for row in rows]
        )
        return doc.from_array(["NORM"], np.array([row[1] for row in rows], np.uint64))

    def _learn(self, chunks: list[str]) -> None:
        known, line_break = len(self.words), self._nlp.vocab.strings.add("\n")
        rows = iter(self._nlp.tokenizer("\n".join(chunks)).to_array(_FIELDS).tolist())
        for chunk in chunks:
            self._cut[chunk] = own = []
            for word in map(tuple, rows):
                if word[0] == line_break:
                    break
                own.append(self._numbers.setdefault(word, len(self.words)))
                if own[-1] == len(self.words):
                    self.words.append(word)
        if new := list(range(known, len(self.words))):
            if len(self.words) > len(self.vectors):
                self.vectors = np.resize(self.vectors, (2 * len(self.words), self.vectors.shape[1]))
            self.vectors[new] = self._embed.predict([self.doc(new)])[0]

"""Short texts that were parsed outside any run, and spans of them as tokens."""

from collections.abc import Sequence

import numpy as np

from metaphor.arrays import Ints
from metaphor.corpus.languages import language
from metaphor.corpus.parsed.columns import read_columns
from metaphor.corpus.parsed.layouts import known_layouts
from metaphor.corpus.parsed.schemes import schemes
from metaphor.corpus.raw.annotate import annotator
from metaphor.corpus.raw.documents import Document
from metaphor.corpus.raw.parser.models import choose_model
from metaphor.corpus.spelling import Spelling
from metaphor.counting.analysed import analyse
from metaphor.tagging.sentences import read_sentences


def parse_texts(texts: Sequence[str], lang: str, model: str | None = None) -> list[str]:
    """The CoNLL-U of each."""
    parser = annotator(lang, choose_model(lang, model)[0])
    return parser.annotate([Document("text", text, {}, "", 0) for text in texts])


class ParsedTexts:
    def __init__(self, texts: Sequence[str], conllu: Sequence[str], lang: str) -> None:
        self.texts, encoded = texts, [parsed.encode() for parsed in conllu]
        batch = read_columns([b"".join(encoded)], known_layouts()["conllu"])
        analysed = analyse(batch, schemes(), language(lang), True, Spelling("modern", ()))
        self.sentences = read_sentences(analysed, lang)
        starts = np.cumsum([0, *map(len, encoded)])
        self._first = batch.first_token[np.searchsorted(batch.position, starts)]
        self.text_of_token: Ints = np.repeat(np.arange(len(texts)), np.diff(self._first))
        # The parser changes white space, so places are counted without it.
        self._ends = np.cumsum(batch.end - batch.start)

    def tokens(self, text: int, span: tuple[int, int]) -> range:
        """Those that overlap a span of one of the texts."""
        first = self._first[text]
        before = self._ends[first - 1] if first else 0
        start, end = (before + len("".join(self.texts[text][:at].split())) for at in span)
        last = min(int(self._ends.searchsorted(end)) + 1, self._first[text + 1])
        return range(int(self._ends.searchsorted(start, "right")), last)

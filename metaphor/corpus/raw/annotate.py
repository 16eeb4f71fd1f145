"""Documents' text to CoNLL-U, with a spaCy model."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from metaphor.corpus.languages import language
from metaphor.corpus.raw.documents import Document
from metaphor.corpus.raw.parser.descriptions import Describer, Parsed
from metaphor.corpus.raw.parser.network import Network, is_usual
from metaphor.corpus.raw.parser.writing import sentences
from metaphor.corpus.raw.words import keep_prefixes
from metaphor.errors import MetaphorError

_LONGEST_PASSAGE = 6000  # characters; the parser's memory grows with a passage
_BATCH = 24_000  # characters
_MOST_REMEMBERED = 600_000  # kinds of token, about 250 MB


def passages(text: str) -> Iterator[str]:
    """Paragraphs with their wrapped lines rejoined, the very long ones cut between sentences."""
    for paragraph in re.split(r"\n\s*\n", text):
        paragraph, start = " ".join(paragraph.split()), 0
        while len(paragraph) - start > _LONGEST_PASSAGE:
            window = paragraph[start : start + _LONGEST_PASSAGE]
            end = re.match(r".*\w\w\w[.!?…][\"'»«”“]? ", window) or re.match(r".* ", window)
            length = end.end() if end else _LONGEST_PASSAGE
            yield window[:length].strip()
            start += length
        if rest := paragraph[start:].strip():
            yield rest


class Annotator:
    def __init__(self, lang: str, model: str) -> None:
        import spacy
        from spacy.pipeline import Lemmatizer
        from thinc.api import NumpyOps, set_current_ops

        set_current_ops(NumpyOps(use_blis=False))  # NumPy's BLAS is faster than thinc's own.
        # Older Russian models ask for pymorphy2, which does not run on Python 3.11.
        config = {"components.lemmatizer.mode": "pymorphy3"} if lang == "ru" else {}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r".*\[W095\]")
            self._nlp = spacy.load(model, exclude=["ner", "senter"], config=config)
        if "parser" not in self._nlp.pipe_names:
            raise MetaphorError(f"The spaCy model {model} has no dependency parser.")
        self._lemmatizer = None
        if isinstance(dict(self._nlp.pipeline).get("lemmatizer"), Lemmatizer):
            self._lemmatizer = self._nlp.remove_pipe("lemmatizer")[1]
        self._language = language(lang)
        keep_prefixes(self._nlp.tokenizer, self._language)
        self._forget()

    def annotate(self, documents: list[Document]) -> list[str]:
        """The CoNLL-U of each document."""
        written: list[list[str]] = [[] for _ in documents]
        numbered = ((p, n) for n, d in enumerate(documents) for p in passages(d.text or ""))
        for batch in _batches(numbered):
            parsed = self.parse([passage for passage, _ in batch])
            for passage, text, lines in sentences(parsed, self._language.cuts_at_hyphens):
                document, own = documents[batch[passage][1]], written[batch[passage][1]]
                heading = "" if own else _heading(document)
                comments = f"# sent_id = {document.id}-{len(own) + 1}\n# text = {text}\n"
                own.append(f"{heading}{comments}{lines}\n")
            if len(self._network or self._describer) > _MOST_REMEMBERED:
                self._forget()
        return ["".join(own) for own in written]

    def _forget(self) -> None:
        self._describer = Describer(self._language, self._lemmatizer)
        self._network = Network(self._nlp, self._describer) if is_usual(self._nlp) else None

    def parse(self, passages: list[str]) -> Parsed:
        if self._network is not None:
            return self._network.parse(passages)
        docs = list(self._nlp.pipe(passages, batch_size=len(passages)))  # a transformer, say
        places = np.concatenate([doc.to_array(["HEAD", "SENT_START"]) for doc in docs]).view("i8")
        tokens = [token for doc in docs for token in self._describer.describe(doc)]
        return Parsed(tokens, places[:, 0], places[:, 1] == 1, np.array(list(map(len, docs))))


@cache
def annotator(lang: str, model: str) -> Annotator:
    """One loaded model for all the tasks of a worker."""
    return Annotator(lang, model)


def _heading(document: Document) -> str:
    metadata = json.dumps({"file": document.file, **document.metadata}, default=str)
    return f"# newdoc id = {document.id}\n# meta = {metadata}\n"


def _batches(numbered: Iterable[tuple[str, int]]) -> Iterator[list[tuple[str, int]]]:
    batch, size = [], 0
    for item in numbered:
        batch.append(item)
        size += len(item[0])
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

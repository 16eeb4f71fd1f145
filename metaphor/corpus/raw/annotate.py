"""One document's text to CoNLL-U, with spaCy."""

from __future__ import annotations

import json
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from metaphor.corpus.languages import language
from metaphor.corpus.raw.documents import Document
from metaphor.corpus.raw.words import join_hyphenated_nouns, keep_prefixes, repair_lemma
from metaphor.errors import MetaphorError

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_LONGEST_PASSAGE = 6000  # characters; the parser's memory grows with a passage
_BATCH = 12_000  # characters; small enough for the network's activations to stay in cache
_COLUMNS = ["ORTH", "LEMMA", "POS", "TAG", "MORPH", "HEAD", "DEP", "SPACY"]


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
        # A rule-based lemmatizer sees only a word and its tags, so each is asked about once.
        self._lemmatizer = None
        if isinstance(dict(self._nlp.pipeline).get("lemmatizer"), Lemmatizer):
            self._lemmatizer = self._nlp.remove_pipe("lemmatizer")[1]
        self._language = language(lang)
        keep_prefixes(self._nlp.tokenizer, self._language)  # type: ignore[arg-type]
        self._words: dict[tuple[int, ...], dict[str, str | None]] = {}

    def annotate(self, documents: list[Document]) -> list[str]:
        """The CoNLL-U of each document."""
        sentences: list[list[str]] = [[] for _ in documents]
        numbered = ((p, n) for n, d in enumerate(documents) for p in passages(d.text or ""))
        for batch in _batches(numbered):
            for parsed, number in self._nlp.pipe(batch, as_tuples=True, batch_size=len(batch)):
                sentences[number] += self._sentences(parsed, documents[number], sentences[number])
        if len(self._words) > 500_000:
            self._words.clear()
        return ["".join(written) for written in sentences]

    def _sentences(self, parsed: Doc, document: Document, earlier: list[str]) -> list[str]:
        from conllu import TokenList

        strings = self._nlp.vocab.strings
        array = parsed.to_array(_COLUMNS)  # type: ignore[arg-type]
        rows, offsets = array.tolist(), array[:, 5].astype("int64").tolist()
        written: list[str] = []
        for sentence in parsed.sents:
            tokens: list[Any] = []
            for number, index in enumerate(range(sentence.start, sentence.end), 1):
                row = rows[index]
                key = tuple(row[:5])
                if key not in self._words:
                    self._words[key] = self._describe(parsed[index])
                spaced = row[7] or index == len(rows) - 1
                tokens.append(
                    {
                        "id": str(number),
                        **self._words[key],
                        "head": str(number + offsets[index] if offsets[index] else 0),
                        "deprel": strings[row[6]],
                        "deps": None,
                        "misc": None if spaced else "SpaceAfter=No",
                    }
                )
            if self._language.cuts_at_hyphens:
                tokens = join_hyphenated_nouns(tokens)
            position = len(earlier) + len(written) + 1
            comments: Any = _document_comments(document) if position == 1 else {}
            text = "".join(t["form"] + ("" if t["misc"] else " ") for t in tokens).rstrip()
            comments |= {"sent_id": f"{document.id}-{position}", "text": text}
            written.append(TokenList(tokens, comments).serialize())
        return written

    def _describe(self, token: Token) -> dict[str, str | None]:
        lemma = token.lemma_
        if self._lemmatizer is not None and not lemma:
            lemma = self._lemmatizer.lemmatize(token)[0]  # type: ignore[attr-defined]
        lemma = repair_lemma(lemma, token.text, token.pos_, self._language)
        return {
            "form": token.text,
            "lemma": lemma or None,
            "upos": token.pos_ or None,
            "xpos": token.tag_ or None,
            "feats": str(token.morph) or None,
        }


@cache
def annotator(lang: str, model: str) -> Annotator:
    """One loaded model for all the tasks of a worker."""
    return Annotator(lang, model)


def _document_comments(document: Document) -> dict[str, str]:
    metadata = json.dumps({"file": document.file, **document.metadata}, default=str)
    return {"newdoc id": document.id, "meta": metadata}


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

"""The tagger against sentences whose words people have labelled."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel, NonNegativeInt, ValidationError

from metaphor.corpus.streams import open_text
from metaphor.errors import MetaphorError
from metaphor.evaluation.labelled import measures
from metaphor.store import paths
from metaphor.tagging.cuts import default_cut
from metaphor.tagging.model import Reading
from metaphor.tagging.texts import ParsedTexts, parse_texts

_CONTENT_WORDS = ("NOUN", "VERB", "ADJ", "ADV")
_MIPVU_CUT = 0.5


class _Word(BaseModel):
    start: NonNegativeInt
    end: NonNegativeInt
    metaphor: bool
    pos: str = "NOUN"


class LabelledSentence(BaseModel):
    text: str
    words: list[_Word]


def read_sentences(url: str) -> list[LabelledSentence]:
    sentences = []
    with open_text(url) as lines:
        for number, line in enumerate(lines, 1):
            try:
                sentences += [LabelledSentence.model_validate_json(line)] if line.strip() else []
            except ValidationError:
                raise MetaphorError(
                    f"{paths.shown(url)}, line {number}: a sentence needs `text` and `words`, and "
                    "each word `start`, `end` and `metaphor` (1 or 0)."
                ) from None
    return sentences


def running_text(url: str, lang: str, model: str | None) -> Iterator[dict[str, Any]]:
    if sentences := read_sentences(url):
        texts = [sentence.text for sentence in sentences]
        yield from figures(sentences, ParsedTexts(texts, parse_texts(texts, lang, model), lang))


def figures(sentences: Sequence[LabelledSentence], parsed: ParsedTexts) -> Iterator[dict[str, Any]]:
    """A row for each of the two scores, at its default cut. Function words are left out."""
    words = [
        (parsed.tokens(number, (word.start, word.end)), word.metaphor)
        for number, sentence in enumerate(sentences)
        for word in sentence.words
        if word.pos.upper() in _CONTENT_WORDS
    ]
    tokens, truth = parsed.sentences.content_words, np.array([label for _, label in words], bool)
    judged = Reading(parsed.sentences).judge(tokens)
    for name, cut in ("score", default_cut(parsed.sentences.lang)), ("mipvu", _MIPVU_CUT):
        tagged = np.zeros(len(parsed.sentences.lemma), bool)
        tagged[tokens] = getattr(judged, name) >= np.float32(cut)
        found = np.array([tagged[some.start : some.stop].any() for some, _ in words], bool)
        accuracy = float(np.mean(found == truth)) if words else None
        facts = {"method": name, "items": len(words), "threshold": cut, "accuracy": accuracy}
        yield facts | measures(found, truth)

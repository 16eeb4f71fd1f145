"""Hyphenated words and lemmas, through the real English model."""

import conllu
import pytest

from metaphor.corpus.raw.annotate import annotator
from metaphor.corpus.raw.documents import Document


def parsed(text):
    (written,) = annotator("en", "en_core_web_sm").annotate([Document("d", text, {}, "d.txt", 1)])
    (sentence,) = conllu.parse(written)
    assert sentence.metadata["text"] == text
    assert [token["id"] for token in sentence] == list(range(1, len(sentence) + 1))
    return {
        token["lemma"]: (token["deprel"], sentence[token["head"] - 1]["lemma"])
        for token in sentence
    }


@pytest.mark.parametrize(
    ("text", "noun", "verb"),
    [
        ("The treaty strengthened co-operation.", "co-operation", "strengthen"),
        ("The cease-fire destroyed his self-esteem.", "self-esteem", "destroy"),
        ("Both families blamed the mothers-in-law.", "mother-in-law", "blame"),
        ("They re-established the old borders.", "border", "re-establish"),
        ("The government raised taxes.", "tax", "raise"),
        ("The wind scattered the ashes.", "ash", "scatter"),
    ],
)
def test_objects_are_whole_words_with_their_lemmas(text, noun, verb):
    words = parsed(text)
    assert words[noun] == ("dobj", verb)
    assert "-" not in words


def test_adjectives_keep_their_parts_and_their_form():
    words = parsed("Armed groups looted the war-torn region.")
    assert words["armed"] == ("amod", "group")
    assert words["tear"] == ("amod", "region")

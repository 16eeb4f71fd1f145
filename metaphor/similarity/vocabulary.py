"""Choosing the nouns."""

import re
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from metaphor.corpus.streams import open_text
from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.text import normalise

_HEADERS = ("noun", "nouns", "word", "words", "lemma", "term")
# Parsers tag stray quotation marks, initials and figures as nouns.
_WORD = r"\pL.*\pL|[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]"


def most_frequent(frequencies: Iterable[pa.Table], count: int) -> list[str]:
    """The most frequent nouns of one or more `nouns` tables, ties by lemma."""
    table = pa.concat_tables(frequencies).group_by("noun").aggregate([("frequency", "sum")])
    table = table.filter(pc.match_substring_regex(table["noun"], _WORD))
    ranked = table.sort_by([("frequency_sum", "descending"), ("noun", "ascending")])
    return list(ranked["noun"][:count].to_pylist())


def read_word_list(url: str, encoding: str, lang: str = "") -> list[str]:
    """The first column of a file with a word on each line."""
    with open_text(url, encoding, option="--set metadata_encoding=", lang=lang) as file:
        words = [normalise(re.split(r"[\t,;]", line)[0].strip(' "\n')) for line in file]
    words = [word for word in words if word and not word.startswith("#")]
    words = words[1:] if words and words[0] in _HEADERS else words
    if not words:
        raise MetaphorError(f"{paths.shown(url)} lists no words. Write one on each line.")
    return list(dict.fromkeys(words))


def multiword_terms(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({word for word in map(normalise, words) if " " in word}))

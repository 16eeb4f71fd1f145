"""What the tagger knows of a word before it reads the sentence: its vector and its lexicon entry.

Nothing here depends on the corpus, so neither does a word's source domain.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from metaphor.arrays import Floats, Ints
from metaphor.corpus.languages import language
from metaphor.tagging.domains import DOMAINS, NOUN_KINDS, domains_of, lexicon, noun_kind
from metaphor.tagging.sentences import Sentences, WordClass
from metaphor.text import loosely
from metaphor.vectors.pretrained import vocabulary

TRAINED_LANGUAGES = ("en", "de", "es", "ru")
COMMON_WORDS = 8000  # of each language; the network learns a little about each of them by name
_FLAGS = (
    *DOMAINS,
    *NOUN_KINDS,
    *WordClass,
    *TRAINED_LANGUAGES,
    *("listed", "listed by its head", "listed by its first part", "topic", "unknown", "compound"),
)
_COLUMN = {flag: column for column, flag in enumerate(_FLAGS)}
_SHORTEST_ROOT = 5  # letters that a word shares with a listed one, as in "re|kindle"


class Entry(NamedTuple):
    row: int  # in the vocabulary
    flags: tuple[int, ...]
    image: str  # the word, or the part of it that has a source domain: Liebes|glut
    other_part: str  # of a closed compound
    senses: tuple[int, ...]  # places in DOMAINS
    topic: str  # the noun that an adjective stands for
    shell: bool  # It leaves the topic to its modifier: climate change, a percent of income.
    empty: bool  # It is never a topic itself.


@lru_cache(1 << 18)
def look_up(lemma: str, word_class: int, lang: str) -> Entry:
    word, known, sources = loosely(lemma), vocabulary(lang), lexicon(lang, "sources")
    flags: list[object] = [WordClass(word_class), lang]
    first, head, joints = "", word, language(lang).joints
    if joints and word_class in (WordClass.NOUN, WordClass.ADJECTIVE):
        first, head = known.split(word, joints) or (first, head)
    row = known.row_of.get(word, known.nearest_row(head))
    if word_class == WordClass.NOUN:
        kinds = lexicon(lang, "nouns")
        flags.append(kinds.get(word, kinds.get(head)))
    if word_class >= WordClass.NOUN:
        parts = (head, *word.replace("-", " ").split()[::-1])
        roots = (word[at:] for at in range(2, len(word) - _SHORTEST_ROOT + 1))
        borrowed = (*parts, *(roots if word_class == WordClass.VERB else ()))
        if word in sources:
            flags += ["listed", *sources[word]]
        elif part := next(filter(sources.__contains__, borrowed), None):
            flags += ["listed by its head", *sources[part]]
            head = part
        elif first in sources:
            flags += ["listed by its first part", *sources[first]]
            first, head = head, first
    topic, empty = lexicon(lang, "topics").get(word, ""), noun_kind(word, lang) == "empty"
    flags += [
        "topic" if topic else None,
        "unknown" if word not in known.row_of else None,
        "compound" if first else None,
    ]
    return Entry(
        row,
        flags=tuple(_COLUMN[flag] for flag in flags if flag in _COLUMN),
        image=head,
        other_part=first,
        senses=tuple(map(DOMAINS.index, domains_of(word, lang) or domains_of(head, lang))),
        topic=topic,
        shell=empty or word in lexicon(lang, "shells"),
        empty=empty,
    )


class Words:
    """The distinct words of some sentences, by lemma and class. The word 0 stands for none."""

    def __init__(self, sentences: Sentences) -> None:
        self.lang, classes = sentences.lang, len(WordClass)
        keys = sentences.lemma.astype(np.int64) * classes + sentences.word_class
        used = np.zeros(len(sentences.lemmas) * classes, bool)
        used[0] = used[keys] = True
        self.of_token: Ints = (np.cumsum(used, dtype=np.int32) - 1)[keys]
        distinct = (divmod(key, classes) for key in np.flatnonzero(used).tolist())
        number = {(sentences.lemmas[a], b): n for n, (a, b) in enumerate(distinct)}
        parts = [look_up(*word, self.lang).other_part for word in number]
        first = [number.setdefault((p, WordClass.NOUN), len(number)) if p else 0 for p in parts]
        self.other_part: Ints = np.array(first + [0] * (len(number) - len(first)), np.int32)
        self.lemmas = [lemma for lemma, _ in number]
        self.entries = [look_up(*word, self.lang) for word in number]
        self.is_topic = np.array([bool(entry.topic) for entry in self.entries])


def describe(entries: list[Entry], lang: str) -> tuple[Floats, Ints]:
    """The network's inputs: a vector, flags and rarity for each word; and its identity, or 0."""
    known, rows = vocabulary(lang), np.array([entry.row for entry in entries])
    vectors, flags = known.vectors(rows.tolist()), np.zeros((len(rows), len(_FLAGS)), np.float32)
    owners = np.repeat(np.arange(len(rows)), [len(entry.flags) for entry in entries])
    flags[owners, [column for entry in entries for column in entry.flags]] = 1
    rarity = np.log1p(rows % len(known.words)) / np.log(len(known.words))
    identity = np.zeros(len(rows), np.int32)
    if lang in TRAINED_LANGUAGES:
        common = (rows >= 0) & (rows < COMMON_WORDS) & (flags[:, _COLUMN["unknown"]] == 0)
        identity[common] = 1 + TRAINED_LANGUAGES.index(lang) * COMMON_WORDS + rows[common]
    return np.hstack([vectors, flags, rarity[:, None].astype(np.float32)]), identity

"""Sentences as the tagger reads them: lemmas, word classes and links, in no particular scheme."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from metaphor.arrays import Ints, Mask
from metaphor.corpus.languages import language
from metaphor.corpus.parsed.schemes import Role, Tag
from metaphor.counting.analysed import Analysed
from metaphor.counting.rules import find_occurrences, with_particles
from metaphor.relations import RELATIONS


class WordClass(IntEnum):
    OTHER = 0
    ADPOSITION = 1
    AUXILIARY = 2
    NOUN = 3  # From here on, content words.
    NAME = 4
    VERB = 5
    ADJECTIVE = 6
    ADVERB = 7


_CLASS_BY_RELATION = dict.fromkeys(("subj", "dobj", "iobj"), WordClass.VERB) | {
    "amod": WordClass.ADJECTIVE
}
PREDICATE_CLASSES = np.array([_CLASS_BY_RELATION.get(name, WordClass.NOUN) for name in RELATIONS])

# What a word can be to its head. Relations hold only nouns; these take in pronouns and clauses too.
ARC_ROLES = (
    Role.SUBJECT,
    Role.OBJECT | Role.PASSIVE_SUBJECT,
    Role.CONJUNCT,
    Role.ADJECTIVE | Role.PARTICIPLE,
)


class Relations(NamedTuple):
    noun: Ints  # tokens
    predicate: Ints
    relation: Ints
    preposition: Ints  # a place in `lemmas`


@dataclass
class Sentences:
    """Tokens are numbered through all the sentences."""

    lang: str
    lemmas: list[str]  # The first is the empty string.
    lemma: Ints  # for each token, a place in `lemmas`
    word_class: Ints
    head: Ints  # -1 for none
    role: Ints  # 0, or one more than its place in ARC_ROLES
    negated: Mask
    start: Ints  # characters in the sentence's text
    end: Ints
    first_token: Ints  # for each sentence, and one more for the end
    relations: Relations

    def __post_init__(self) -> None:
        lengths = np.diff(self.first_token)
        self.sentence = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        # Parsers also tag dashes and figures as nouns.
        is_word = np.array([any(map(str.isalpha, lemma)) for lemma in self.lemmas])
        self.word_class = np.where(is_word[self.lemma], self.word_class, 0).astype(np.int32)

    @property
    def content_words(self) -> Ints:
        return np.flatnonzero(self.word_class >= WordClass.NOUN)


def read_sentences(analysed: Analysed, lang: str) -> Sentences:
    """Of a batch that was analysed with names as nouns, so that they have their relations."""
    batch, found = analysed.batch, find_occurrences(analysed, language(lang))
    word_class = np.zeros(len(analysed.tag), np.int32)
    for name in "ADVERB ADPOSITION ADJECTIVE AUXILIARY VERB NOUN NAME".split():  # Later ones win.
        word_class[analysed.tag & int(Tag[name]) != 0] = WordClass[name]
    lemma, verbs = analysed.lemma.copy(), np.flatnonzero(word_class == WordClass.VERB)
    lemma[verbs] = with_particles(analysed, language(lang), verbs)

    head, role = np.full(len(lemma), -1, np.int32), np.zeros(len(lemma), np.int32)
    head[batch.dependent] = batch.head
    for number, roles in enumerate(ARC_ROLES, 1):
        role[analysed.arcs(roles)[1]] = number
    # Schemes differ on whether a preposition heads its noun. Here it never does.
    for _ in range(2):
        below = np.flatnonzero((head >= 0) & (word_class[head] == WordClass.ADPOSITION))
        head[below] = head[head[below]]
    relations = Relations(
        found.noun_token, found.predicate_token, found.relation, found.preposition
    )
    return Sentences(
        lang,
        list(analysed.lemmas.numbers),
        lemma,
        word_class,
        head,
        role,
        found.negated,
        batch.start.copy(),
        batch.end.copy(),
        batch.first_token,
        relations,
    )

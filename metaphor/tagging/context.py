"""The words around a word that the network sees, and how each is linked to it."""

import numpy as np
from scipy.sparse import csr_array

from metaphor.arrays import Floats, Ints
from metaphor.relations import RELATIONS
from metaphor.runtime.compiled import inner_kernel, kernel
from metaphor.tagging.sentences import ARC_ROLES, Sentences, WordClass
from metaphor.tagging.words import Words

REACH = 3  # words on each side, which take the first slots
SLOTS = 16

# Kinds of link. 0 is an empty slot, and the words on each side come next.
_ROLES = len(ARC_ROLES) + 1
_OTHER_PART = 2 * REACH + 1
_ITS_NOUN = _OTHER_PART + 1
_ITS_PREDICATE = _ITS_NOUN + len(RELATIONS)
_ITS_HEAD = _ITS_PREDICATE + len(RELATIONS)
_ITS_DEPENDENT = _ITS_HEAD + _ROLES
_ITS_NOUNS_NOUN = _ITS_DEPENDENT + _ROLES  # pave the way for *peace*
_ITS_HEADS_SUBJECT = _ITS_NOUNS_NOUN + 1  # the *economy* began to sink
_NOUN_BEFORE = _ITS_HEADS_SUBJECT + 1
_NOUN_AFTER = _NOUN_BEFORE + 1
LINKS = _NOUN_AFTER + 1
_NEAREST_NOUNS = 2  # on each side
_FARTHEST_NOUN = 12  # tokens
_NOUN, _NAME = int(WordClass.NOUN), int(WordClass.NAME)


def context_of(tokens: Ints, sentences: Sentences, words: Words) -> tuple[Ints, Ints]:
    """Tokens x slots: the word in each slot, and the kind of its link."""
    return _fill_slots(
        tokens.astype(np.int64),
        words.of_token,
        words.other_part,
        sentences.word_class,
        sentences.sentence,
        sentences.head,
        sentences.role,
        *sentences.relations[:3],
    )


def sentence_bags(sentences: Sentences, words: Words) -> csr_array:
    """Sentences x words. Multiplying by it averages over each sentence's content words."""
    tokens = sentences.content_words
    sizes = np.bincount(sentences.sentence[tokens], minlength=len(sentences.first_token) - 1)
    shares: Floats = np.repeat(1 / (sizes + 1), sizes).astype(np.float32)
    starts = np.append(0, np.cumsum(sizes))
    return csr_array((shares, words.of_token[tokens], starts), (len(sizes), len(words.entries)))


@inner_kernel
def _link(slots: Ints, links: Ints, filled: Ints, row: int, word: int, link: int) -> None:
    if row < 0 or filled[row] == SLOTS:
        return
    for slot in range(2 * REACH, filled[row]):
        if slots[row, slot] == word:
            return
    slots[row, filled[row]], links[row, filled[row]] = word, link
    filled[row] += 1


@kernel
def _fill_slots(
    tokens: Ints,
    word: Ints,
    other_part: Ints,
    word_class: Ints,
    sentence: Ints,
    head: Ints,
    role: Ints,
    noun: Ints,
    predicate: Ints,
    relation: Ints,
) -> tuple[Ints, Ints]:
    """The closest links come first, so it is the loosest that find no slot."""
    slots = np.zeros((len(tokens), SLOTS), np.int32)
    links = np.zeros((len(tokens), SLOTS), np.int32)
    filled, row_of = np.full(len(tokens), 2 * REACH, np.int32), np.full(len(word), -1, np.int32)
    for row, token in enumerate(tokens):
        row_of[token] = row
        for slot in range(2 * REACH):
            other = token + slot - REACH + (slot >= REACH)
            if 0 <= other < len(word) and sentence[other] == sentence[token]:
                slots[row, slot], links[row, slot] = word[other], slot + 1
        if other_part[word[token]]:
            _link(slots, links, filled, row, other_part[word[token]], _OTHER_PART)

    argument, subject = np.full(len(word), -1, np.int32), np.full(len(word), -1, np.int32)
    for at in range(len(noun)):
        a, b = noun[at], predicate[at]
        _link(slots, links, filled, row_of[b], word[a], _ITS_NOUN + relation[at])
        _link(slots, links, filled, row_of[a], word[b], _ITS_PREDICATE + relation[at])
        if argument[b] < 0:
            argument[b] = a
    for token in range(len(word)):
        if head[token] >= 0:
            _link(slots, links, filled, row_of[token], word[head[token]], _ITS_HEAD + role[token])
            if role[token] == 1:
                subject[head[token]] = token
    for token in range(len(word)):
        if head[token] >= 0 and (role[token] or word_class[token]):
            link = _ITS_DEPENDENT + role[token]
            _link(slots, links, filled, row_of[head[token]], word[token], link)
    for at in range(len(noun)):
        if argument[noun[at]] >= 0:
            farther = word[argument[noun[at]]]
            _link(slots, links, filled, row_of[predicate[at]], farther, _ITS_NOUNS_NOUN)

    for row, token in enumerate(tokens):
        if head[token] >= 0 and subject[head[token]] not in (-1, token):
            _link(slots, links, filled, row, word[subject[head[token]]], _ITS_HEADS_SUBJECT)
        for step, link in (1, _NOUN_AFTER), (-1, _NOUN_BEFORE):
            found = 0
            for other in range(token + step, token + step * _FARTHEST_NOUN, step):
                inside = 0 <= other < len(word) and sentence[other] == sentence[token]
                if not inside or found == _NEAREST_NOUNS:
                    break
                if _NOUN <= word_class[other] <= _NAME:
                    _link(slots, links, filled, row, word[other], link)
                    found += 1
    return slots, links

"""What a metaphorical word might speak of, and what the network is told about each candidate."""

import numpy as np

from metaphor.arrays import Ints, Mask
from metaphor.relations import RELATIONS
from metaphor.runtime.compiled import kernel
from metaphor.tagging.sentences import ARC_ROLES, Sentences, WordClass
from metaphor.tagging.words import Words

CANDIDATES = 12  # The first is "none", and the second a closed compound's own other part.
_FARTHEST, _LONGEST_PHRASE = 30, 4  # tokens
_STEPS = 4  # up or down the tree; longer paths are all alike
_DIRECTED = 2 * len(RELATIONS) + 1  # a relation in either direction, or none
_ROLES = len(ARC_ROLES) + 1
_DISTANCES = 2 * 7 + 1

# A candidate has one value of each of these. Each range of values starts where the last one ends.
_SIZES = (
    3,  # none, a word of the sentence, or a compound's part
    _DIRECTED,  # its relation to the word
    _DIRECTED**2,  # its two relations through a word between them
    (_STEPS + 1) ** 2 + 1,  # steps up and down the tree
    _ROLES**2,  # the roles of the two words
    _DISTANCES,
    _DISTANCES,  # the candidates between the two
    1 << 4,  # what hangs on it: a compound, a genitive, a phrase, a topic's adjective
)
FACTS = sum(_SIZES)
_OFFSETS = np.cumsum((0, *_SIZES[:-1]), dtype=np.int32)
_COMPOUND, _GENITIVE, _PHRASE, _TOPIC = 1, 2, 4, 8
_FLAG_BY_RELATION = {"compound": _COMPOUND, "genitive": _GENITIVE, "nmod": _PHRASE}
_MODIFIERS = np.array([_FLAG_BY_RELATION.get(name, 0) for name in RELATIONS], np.int32)


def can_be_target(sentences: Sentences, words: Words) -> Mask:
    """For each token. A name of several words is stood for by the one that heads it."""
    word_class, head = sentences.word_class, sentences.head
    is_name = word_class == WordClass.NAME
    run = np.cumsum(~is_name)
    inner = (head >= 0) & is_name[head] & (run[head] == run)
    topic = words.is_topic[words.of_token] & (word_class == WordClass.ADJECTIVE)
    return np.asarray((word_class == WordClass.NOUN) | is_name & ~inner | topic)


def candidates_of(tokens: Ints, sentences: Sentences, words: Words) -> tuple[Ints, Ints, Ints]:
    """Tokens x candidates: the token (or -1), its word and its preposition, and its facts."""
    noun, predicate, relation = sentences.relations[:3]
    one, other = np.append(predicate, noun), np.append(noun, predicate)
    kind = np.append(relation + 1, relation + 1 + len(RELATIONS))
    order = np.sort(one.astype(np.int64) << 32 | np.arange(len(one))) & 0xFFFFFFFF
    starts = np.cumsum(np.bincount(one + 1, minlength=len(sentences.lemma) + 1))

    possible = can_be_target(sentences, words)
    modified = np.zeros(len(possible) + 1, np.int32)  # The last place is for no head.
    np.bitwise_or.at(modified, predicate, _MODIFIERS[relation])
    modified[sentences.head[possible & (sentences.word_class == WordClass.ADJECTIVE)]] |= _TOPIC
    other_part = words.other_part[words.of_token[tokens]]
    found, facts = _describe(
        tokens,
        other_part > 0,
        possible,
        modified,
        sentences.sentence,
        sentences.head,
        sentences.role,
        starts,
        other[order],
        kind[order],
    )
    word = np.where(found >= 0, words.of_token[found], 0)
    word[:, 1] = other_part
    preposition = np.where(found >= 0, _prepositions(sentences, words)[found], 0)
    return found, np.stack([word, preposition], axis=2).astype(np.int32), facts + _OFFSETS


def past_shells(targets: Ints, sentences: Sentences, words: Words) -> Ints:
    """From a shell noun on to its modifier. An amount or a time that has none is no target."""
    noun, predicate, relation = sentences.relations[:3]
    below = np.flatnonzero(_MODIFIERS[relation] & (_COMPOUND | _GENITIVE))[::-1]
    modifier = np.full(len(sentences.lemma) + 1, -1)  # The last place is for no target.
    modifier[predicate[below]] = noun[below]
    word = np.append(words.of_token, 0)
    shell, empty = np.array([(entry.shell, entry.empty) for entry in words.entries]).T
    possible = np.append(can_be_target(sentences, words), False)
    onward = shell[word[targets]] & possible[modifier[targets]]
    targets = np.where(onward, modifier[targets], targets)
    return np.where(empty[word[targets]], -1, targets)


def _prepositions(sentences: Sentences, words: Words) -> Ints:
    """For each token, the word of a preposition shortly before it with no verb between, or 0."""
    word_class, places = sentences.word_class, np.arange(len(sentences.lemma))
    stops = np.isin(word_class, [WordClass.ADPOSITION, WordClass.AUXILIARY, WordClass.VERB])
    last = np.maximum.accumulate(np.where(stops, places, 0))
    near = (places - last <= _LONGEST_PHRASE) & (sentences.sentence[last] == sentences.sentence)
    return np.where(near & (word_class[last] == WordClass.ADPOSITION), words.of_token[last], 0)


@kernel
def _tree_path(head: Ints, token: int, other: int) -> int:
    for up in range(_STEPS + 1):
        below = other
        for down in range(_STEPS + 1):
            if below == token:
                return 1 + up * (_STEPS + 1) + down
            below = head[below]
            if below < 0:
                break
        token = head[token]
        if token < 0:
            break
    return 0


@kernel
def _describe(
    tokens: Ints,
    is_compound: Mask,
    possible: Mask,
    modified: Ints,
    sentence: Ints,
    head: Ints,
    role: Ints,
    starts: Ints,
    related: Ints,
    kind: Ints,
) -> tuple[Ints, Ints]:
    found = np.full((len(tokens), CANDIDATES), -1, np.int32)
    facts = np.zeros((len(tokens), CANDIDATES, len(_SIZES)), np.int32)
    middle = _DISTANCES // 2
    for row, token in enumerate(tokens):
        if is_compound[row]:
            found[row, 1], facts[row, 1, 0] = token, 2
        slot, before, after = 2, 0, 0
        for turn in range(2, 2 * _FARTHEST):  # Outwards, on each side in turn.
            side, distance = 1 - 2 * (turn % 2), turn // 2
            other = token + side * distance
            inside = 0 <= other < len(head) and sentence[other] == sentence[token]
            if not inside or not possible[other] or slot == CANDIDATES:
                continue
            before, after = before + (side < 0), after + (side > 0)
            found[row, slot], fact = other, facts[row, slot]
            fact[0] = 1
            for first in range(starts[token], starts[token + 1]):
                between = related[first]
                if between == other:
                    fact[1] = kind[first]
                for second in range(starts[between], starts[between + 1]):
                    if related[second] == other:
                        fact[2] = kind[first] * _DIRECTED + kind[second]
            fact[3] = _tree_path(head, token, other)
            fact[4] = role[token] * _ROLES + role[other]
            fact[5] = middle + side * min(middle, int(1 + 1.7 * np.log2(distance)))
            fact[6] = middle + side * min(middle, before if side < 0 else after)
            fact[7] = modified[other]
            slot += 1
    return found, facts

"""From sentences to the rows of `expressions` and `topic_mentions`, placed by sentence."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from metaphor.arrays import Ints
from metaphor.relations import RELATIONS
from metaphor.tagging.cuts import STORED
from metaphor.tagging.domains import DOMAINS
from metaphor.tagging.model import Reading
from metaphor.tagging.sentences import Relations, WordClass
from metaphor.tagging.topics import Topics
from metaphor.text import loosely

_COMPOUND, _FARTHER, _NONE = RELATIONS.index("compound"), len(RELATIONS), len(RELATIONS) + 1
_RELATIONS = pa.array([*RELATIONS, "other", ""])
_SOURCES = pa.array([*DOMAINS, ""])


class _Spans(NamedTuple):
    lemma: Ints
    start: Ints
    end: Ints


class Rows:
    def __init__(self, reading: Reading, topics: Topics, counted: Callable[[str], str]) -> None:
        """`counted` spells a lemma as the run's other tables do."""
        self._reading, self._topics, self._counted = reading, topics, counted
        self._sentences, self._words = reading.sentences, reading.words

    def expressions(self, least: float) -> pa.Table:
        """The words that score at least that. Those under STORED get no source and no target."""
        sentences, topics = self._sentences, self._topics
        tokens = self._reading.may_reach(least)
        judged = self._reading.judge(tokens)
        kept = judged.score >= np.float32(least)
        tokens, source = tokens[kept], judged.source[kept]
        score, mipvu = judged.score[kept], judged.mipvu[kept]
        stored, target = score >= np.float32(STORED), np.full(len(tokens), -1)
        target[stored] = self._reading.targets(tokens[stored])

        named, (relation, preposition) = (
            target >= 0,
            _relations(tokens, target, sentences.relations),
        )
        word = _Spans(sentences.lemma[tokens], sentences.start[tokens], sentences.end[tokens])
        noun = _Spans(topics.noun[target] * named, topics.start[target], topics.end[target])
        relation[target == tokens] = _COMPOUND
        for row in np.flatnonzero(target == tokens).tolist():
            self._split(self._words.of_token[tokens[row]], row, word, noun)
        return pa.table(
            {
                "sentence": sentences.sentence[tokens],
                "predicate": self._spelled(word.lemma),
                "predicate_start": word.start,
                "predicate_end": word.end,
                "source": _SOURCES.take(np.where(stored, source, len(DOMAINS))),
                "score": score,
                "mipvu": mipvu,
                "noun": self._spelled(noun.lemma),
                "noun_start": pa.array(noun.start, mask=~named),
                "noun_end": pa.array(noun.end, mask=~named),
                "is_name": topics.is_name[target] & named,
                "relation": _RELATIONS.take(relation),
                "preposition": pa.array(sentences.lemmas, pa.string()).take(preposition),
                "negated": sentences.negated[tokens] | sentences.negated[target] & named,
            }
        )

    def mentions(self, names_counted: bool) -> pa.Table:
        """Of targets that the count of nouns misses: names, adjectives and parts of compounds."""
        sentences, words, topics = self._sentences, self._words, self._topics
        counted = topics.in_term | (sentences.word_class == WordClass.NOUN)
        counted |= names_counted & (topics.noun == sentences.lemma)
        tokens = np.flatnonzero((topics.noun > 0) & ~counted)
        part = np.zeros(len(words.lemmas), np.int32)
        split = np.flatnonzero(words.other_part)
        part[split] = topics.lemmas.add(self._parts(word)[1] for word in split.tolist())
        compounds = np.flatnonzero(
            (part[words.of_token] > 0) & (sentences.word_class == WordClass.NOUN)
        )
        return pa.table(
            {
                "sentence": sentences.sentence[np.append(tokens, compounds)],
                "noun": self._spelled(
                    np.append(topics.noun[tokens], part[words.of_token[compounds]])
                ),
            }
        )

    def _split(self, compound: int, row: int, word: _Spans, noun: _Spans) -> None:
        """A closed compound that holds its own target becomes two words."""
        image, other, image_first = self._parts(compound)
        word.lemma[row], noun.lemma[row] = self._topics.lemmas.add([image, other])
        first, last, head = (word, noun, other) if image_first else (noun, word, image)
        start, end = word.start[row], word.end[row]
        joint = min(start + len(self._words.lemmas[compound]) - len(head), end - 1)
        first.start[row], first.end[row], last.start[row], last.end[row] = start, joint, joint, end

    def _parts(self, word: int) -> tuple[str, str, bool]:
        """A closed compound's image and its other part, and whether the image comes first."""
        lemma, entry = self._words.lemmas[word], self._words.entries[word]
        image, other = (
            sharp if (sharp := part.replace("ss", "ß")) in lemma else part
            for part in (entry.image, entry.other_part)
        )
        return image, other, not loosely(lemma).endswith(entry.image)

    def _spelled(self, numbers: Ints) -> pa.Array:
        distinct, inverse = np.unique(numbers, return_inverse=True)
        spelling = list(self._topics.lemmas.numbers)
        return pa.array([self._counted(spelling[n]) for n in distinct], pa.string()).take(inverse)


def _relations(tokens: Ints, target: Ints, known: Relations) -> tuple[Ints, Ints]:
    """Of each word to its target. A simile with "like" is also a phrase; the simile counts."""
    keys = known.predicate.astype(np.int64) << 32 | known.noun
    rows = np.flatnonzero(np.isin(known.predicate, tokens))
    rows = rows[np.lexsort((known.relation[rows], keys[rows]))]
    wanted = tokens.astype(np.int64) << 32 | np.maximum(target, 0)
    at = np.searchsorted(keys[rows], wanted, side="right") - 1
    direct = np.flatnonzero((at >= 0) & (target >= 0))
    direct = direct[keys[rows[at[direct]]] == wanted[direct]]
    relation, preposition = np.where(target >= 0, _FARTHER, _NONE), np.zeros_like(tokens)
    relation[direct] = known.relation[rows[at[direct]]]
    preposition[direct] = known.preposition[rows[at[direct]]]
    return relation, preposition

"""From sentences to the rows of `expressions` and `topic_mentions`, placed by sentence."""

from collections.abc import Callable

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
        tokens, score, mipvu, source = (
            v[kept] for v in (tokens, judged.score, judged.mipvu, judged.source)
        )
        stored, target = score >= np.float32(STORED), np.full(len(tokens), -1)
        target[stored] = self._reading.targets(tokens[stored])

        named, same_word = target >= 0, np.flatnonzero(target == tokens)
        relation, preposition = _relations(tokens, target, sentences.relations)
        predicate, start, end = (
            sentences.lemma[tokens],
            sentences.start[tokens],
            sentences.end[tokens],
        )
        noun, noun_start, noun_end = (
            topics.noun[target] * named,
            topics.start[target],
            topics.end[target],
        )
        for row in same_word.tolist():
            image, other, image_first = self._parts(self._words.of_token[tokens[row]])
            predicate[row], noun[row] = topics.lemmas.add([image, other])
            relation[row], noun_start[row], noun_end[row] = _COMPOUND, start[row], end[row]
            joint = min(
                start[row]
                + len(sentences.lemmas[sentences.lemma[tokens[row]]])
                - len(other if image_first else image),
                end[row] - 1,
            )
            if image_first:
                end[row] = noun_start[row] = joint
            else:
                start[row] = noun_end[row] = joint
        return pa.table(
            {
                "sentence": sentences.sentence[tokens],
                "predicate": self._spelled(predicate),
                "predicate_start": start,
                "predicate_end": end,
                "source": _SOURCES.take(np.where(stored, source, len(DOMAINS))),
                "score": score,
                "mipvu": mipvu,
                "noun": self._spelled(noun),
                "noun_start": pa.array(noun_start, mask=~named),
                "noun_end": pa.array(noun_end, mask=~named),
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

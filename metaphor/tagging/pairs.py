"""A predicate and a noun on their own, judged by the tagger as a sentence of two words."""

from collections.abc import Sequence

import numpy as np

from metaphor.arrays import Floats, Ints
from metaphor.counting.lemmas import Lemmas
from metaphor.relations import RELATIONS
from metaphor.tagging.domains import DOMAINS
from metaphor.tagging.model import Reading
from metaphor.tagging.sentences import PREDICATE_CLASSES, Relations, Sentences, WordClass

_NOUN_FIRST = ("subj", "compound", "copula", "simile")


def as_sentences(
    relations: Sequence[str], predicates: Sequence[str], nouns: Sequence[str], lang: str
) -> tuple[Sentences, Ints]:
    """And each predicate's token."""
    lemmas, first = Lemmas(), 2 * np.arange(len(relations) + 1, dtype=np.int32)
    relation = np.array([RELATIONS.index(name) for name in relations], np.int32)
    second = np.isin(relations, _NOUN_FIRST)
    predicate, noun = first[:-1] + second, first[:-1] + ~second
    lemma, word_class, nothing = np.zeros((3, first[-1]), np.int32)
    lemma[predicate], lemma[noun] = lemmas.add(predicates), lemmas.add(nouns)
    word_class[predicate], word_class[noun] = PREDICATE_CLASSES[relation], WordClass.NOUN
    sentences = Sentences(
        lang,
        list(lemmas.numbers),
        lemma,
        word_class,
        head=nothing - 1,
        role=nothing,
        negated=nothing > 0,
        start=nothing,
        end=nothing,
        first_token=first,
        relations=Relations(noun, predicate, relation, np.zeros_like(relation)),
    )
    return sentences, predicate


def score_pairs(
    relations: Sequence[str], predicates: Sequence[str], nouns: Sequence[str], lang: str
) -> tuple[Floats, list[str]]:
    """Each pair's score, as if half of all pairs were metaphors, and its predicate's domain."""
    sentences, tokens = as_sentences(relations, predicates, nouns, lang)
    judged = Reading(sentences).judge(tokens)
    return judged.as_pair, [DOMAINS[number] for number in judged.source]

"""Sentences rebuilt from what a run stores, for when its corpus is not at hand.

Only the words of counted relations have their lemmas and links there. The tagger does a little
worse on this than on a whole parse.
"""

import re

import numpy as np
import pyarrow as pa
import simplemma

from metaphor.arrays import Ints
from metaphor.counting.lemmas import Lemmas
from metaphor.counting.rules import AMOD, DOBJ, SUBJ
from metaphor.counting.stored import Part
from metaphor.tagging.domains import domains_of
from metaphor.tagging.sentences import PREDICATE_CLASSES, Relations, Sentences, WordClass
from metaphor.text import normalise
from metaphor.vectors.pretrained import languages

_TOKEN = re.compile(r"\w+|\S")


def stored_sentences(part: Part, lang: str) -> Sentences:
    forms, lemmas = Lemmas(), Lemmas()
    form, start, end, first_token = _tokens(part.read("sentences")["text"], forms)
    known = lang in languages()
    by_form = (
        simplemma.lemmatize(word, lang) if known and word else word for word in forms.numbers
    )
    lemma = lemmas.add(map(normalise, by_form))[form]
    sentence = np.repeat(np.arange(len(first_token) - 1), np.diff(first_token))

    stored = part.read("occurrences")
    row = {name: stored[name].to_numpy() for name in stored.column_names}
    places, before = sentence << 32 | start, row["sentence"].astype(np.int64) << 32
    noun = np.searchsorted(places, before + row["noun_start"], side="right") - 1
    predicate_start = row["noun_start"] + row["predicate_shift"]
    predicate = np.searchsorted(places, before + predicate_start, side="right") - 1
    number, relation = lemmas.add(part.lexicon.to_pylist()), row["relation"]
    lemma[predicate], lemma[noun] = number[row["predicate"]], number[row["noun"]]
    end[noun] = row["noun_start"] + row["noun_length"]

    # A word in no relation is taken for what it is elsewhere.
    usual = np.zeros(len(forms.numbers), np.int32)
    usual[form[predicate]], usual[form[noun]] = PREDICATE_CLASSES[relation], WordClass.NOUN
    word_class = usual[form]
    capital = np.array([w.istitle() and not domains_of(w, lang) for w in forms.numbers])[form]
    capital[first_token[:-1][np.diff(first_token) > 0]] = False
    word_class[capital] = WordClass.NOUN if lang == "de" else WordClass.NAME
    word_class[predicate], word_class[noun] = PREDICATE_CLASSES[relation], WordClass.NOUN

    head, role = np.full(len(form), -1, np.int32), np.zeros(len(form), np.int32)
    adjective = relation == AMOD
    dependent = np.where(adjective, predicate, noun)
    head[dependent] = np.where(adjective, noun, predicate)
    role[dependent] = np.select([relation == SUBJ, relation == DOBJ, adjective], [1, 2, 4])
    head[word_class == WordClass.NAME] = -1
    negated = np.zeros(len(form), bool)
    negated[predicate] = row.get("negated", 0) != 0
    relations = Relations(noun, predicate, relation, number[row["preposition"]])
    return Sentences(
        lang,
        list(lemmas.numbers),
        lemma,
        word_class,
        head,
        role,
        negated,
        start,
        end,
        first_token,
        relations,
    )


def _tokens(texts: pa.ChunkedArray, forms: Lemmas) -> tuple[Ints, Ints, Ints, Ints]:
    found = [list(_TOKEN.finditer(text)) for text in texts.to_pylist()]
    form = forms.add(match[0] for matches in found for match in matches)
    spans = np.array([match.span() for matches in found for match in matches], np.int32).reshape(
        -1, 2
    )
    return (
        form,
        spans[:, 0].copy(),
        spans[:, 1].copy(),
        np.cumsum([0, *map(len, found)], dtype=np.int32),
    )

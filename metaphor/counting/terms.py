"""A user's multiword terms, such as "asylum seeker", become single nouns."""

import re
from collections.abc import Sequence

import numpy as np

from metaphor.corpus.parsed.schemes import Tag
from metaphor.counting.analysed import Analysed


def join_terms(analysed: Analysed, terms: Sequence[str]) -> None:
    """Give each term to the token that heads it, and take its other tokens out of the count.

    A word matches by its form or its lemma, with or without hyphens. Longer terms go first.
    """
    if not terms:
        return
    batch, lemmas = analysed.batch, analysed.lemmas
    tokens = np.flatnonzero(~lemmas.among(analysed.lemma, ["-"]))
    form = lemmas.add_column(batch.words["form"])[batch.word[tokens]]
    lemma, free = analysed.lemma[tokens], np.ones(len(tokens), bool)
    parsed = analysed.as_parsed[batch.word[tokens]]
    head = np.full(len(batch.word), -1)
    head[batch.dependent] = batch.head

    words = {term: lemmas.add(re.split(r"[ -]+", term)) for term in terms}
    firsts = [numbers[0] for numbers in words.values()]
    candidates = np.flatnonzero(np.isin([form, parsed, lemma], firsts).any(axis=0))
    for term in sorted(terms, key=lambda term: (-len(words[term]), term)):
        starts = candidates[candidates + len(words[term]) <= len(tokens)]
        for step, number in enumerate(words[term]):
            at = starts + step
            same = (form[at] == number) | (parsed[at] == number) | (lemma[at] == number)
            starts = starts[free[at] & same]
        places = starts[:, None] + np.arange(len(words[term]))
        spans = tokens[places]
        outward = (head[spans] < spans[:, :1]) | (head[spans] > spans[:, -1:])
        heads = outward & analysed.tagged(spans, Tag.NOUN | Tag.NAME)
        sentence = analysed.sentence[spans]
        found = heads.any(axis=1) & (outward.sum(axis=1) == 1) & (sentence[:, 0] == sentence[:, -1])
        spans, last_head = spans[found], -1 - heads[found, ::-1].argmax(axis=1)
        noun = spans[np.arange(len(spans)), last_head]

        free[places[found]] = False
        tag = analysed.tag[noun] | int(Tag.NOUN)
        analysed.tag[spans] = 0
        analysed.tag[noun], analysed.lemma[noun] = tag, lemmas.add([term])[0]
        batch.start[noun], batch.end[noun] = batch.start[spans[:, 0]], batch.end[spans[:, -1]]

"""Whether a place in the text lies inside quotation marks."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.analysis.hits import Hits
from metaphor.arrays import Ints, Mask
from metaphor.counting.stored import Corpus

_ANY = "[\"“”„«»‹›‘‚]|``|''"
# A single closing mark is also an apostrophe, so it counts only where no letter follows.
_MARK = re.compile(rf"{_ANY}|’(?!\w)")
_LONGEST = 20  # sentences; a quotation that is still open after these lost its closing mark


def is_open(text: str, opened: bool) -> bool:
    """At the end of some text, given the state at its start."""
    for mark in _MARK.finditer(text):
        before, after = text[: mark.start()][-1:], text[mark.end() :][:1]
        free_before, free_after = not before or before in " ([—–", not after.isalnum()
        # Which glyph opens depends on the language; which side the word is on does not.
        if mark[0] == "’":
            opened = False
        else:
            opened = free_before if free_before != free_after else not opened
    return opened


def quoted(corpus: Corpus, hits: Hits, texts: list[str]) -> Mask:
    """For each hit's predicate. `texts` holds each hit's sentence."""
    if not len(hits):
        return np.zeros(0, bool)
    own, start = hits.place, hits["predicate_start"]
    before = _sentences_up_to(corpus, hits["document"], hits["sentence"])
    marked = before.filter(pc.match_substring_regex(before["text"], _ANY + "|’(?:$|[^\\pL])"))
    places = marked["document"].to_numpy() << 32 | marked["sentence"].to_numpy()
    open_after, opened = np.zeros(len(places) + 1, bool), False
    near = (np.diff(places, prepend=-(1 << 40)) <= _LONGEST).tolist()
    for at, text in enumerate(marked["text"].to_pylist()):
        opened = open_after[at] = is_open(text, opened and near[at])

    last = np.searchsorted(places, own) - 1
    found = open_after[last] & (own - np.append(places, 0)[last] <= _LONGEST)
    for at in np.flatnonzero(np.isin(own, places)).tolist():
        found[at] = is_open(texts[at][: start[at] + 1], found[at])
    return np.asarray(found)


def _sentences_up_to(corpus: Corpus, document: Ints, sentence: Ints) -> pa.Table:
    """Of each document, all the sentences up to the last one that is given, in order."""
    last = np.zeros(document.max() + 1, np.int64)
    np.maximum.at(last, document, sentence)
    document = np.repeat(np.arange(len(last)), last)
    sentence = 1 + np.arange(len(document)) - (np.cumsum(last) - last)[document]
    texts = pa.array(corpus.texts(document, sentence), pa.large_string())
    return pa.table({"document": document, "sentence": sentence, "text": texts})

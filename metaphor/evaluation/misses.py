"""The sentences of a topic, to read for metaphors that the tagger missed."""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.hits import Hits
from metaphor.analysis.occurrences import occurrences_of
from metaphor.analysis.topics import inflected
from metaphor.arrays import Ints, Mask
from metaphor.counting.stored import Part

_SHORTEST_STEM = 4
_DRAWN = 2000  # sentences, when no topic narrows them


class Queue(NamedTuple):
    places: Ints
    starts: Ints  # of the word to look at first in each, or -1

    def take(self, rows: Ints) -> "Queue":
        return Queue(self.places[rows], self.starts[rows])


@lru_cache(4)
def to_read(expressions: Expressions, selection: Selection, at_random: bool) -> Queue:
    """`expressions` are uncoded, so that every coder gets the same sentences in the same order.

    The likeliest misses are words that the tagger scored just under the cut, and then words of a
    source domain that are said of the topic.
    """
    hits, nouns = expressions.reviewed, nouns_of(expressions, selection)
    under = hits.take(hits["score"] < expressions.cut)
    random = np.random.default_rng(expressions.run.settings["seed"])
    if nouns:
        pairs = expressions.run.rows_of("counts", sorted(nouns))
        said = occurrences_of(expressions.corpus, pairs)
        written = _sentences_with(expressions, nouns)
        places = np.unique(
            np.concatenate([written, said.place, hits.place[hits.has("noun", nouns)]])
        )
        of_topic, beside = under.has("noun", nouns), np.isin(under.place, places)
        likely = [_surest(under, of_topic), _listed(expressions, said), _surest(under, beside)]
    else:
        places, likely = (
            _some_sentences(expressions, selection, random),
            [_surest(under, np.ones(len(under), bool))],
        )
    parts = [] if at_random else [(each.place, each["predicate_start"]) for each in likely]
    parts.append((random.permutation(places), np.full(len(places), -1)))
    queue = Queue(*(np.concatenate(column).astype(np.int64) for column in zip(*parts, strict=True)))
    first = np.sort(np.unique(queue.places, return_index=True)[1])
    kept = expressions.documents.where(selection.where)
    return queue.take(first[kept[queue.places[first] >> 32]])


def nouns_of(expressions: Expressions, selection: Selection) -> list[str]:
    nouns = expressions.topics.nouns(selection.target) if selection.target else []
    targets = expressions.targets
    like = [n for noun in nouns if selection.concept for n in targets.nouns(targets.of(noun))]
    return list(dict.fromkeys([*nouns, *like]))


def _sentences_with(expressions: Expressions, nouns: list[str]) -> Ints:
    """A run keeps the places of nouns only where they have a predicate, so the text is searched."""
    words = "|".join(inflected(noun, expressions.lang) for noun in nouns).replace(r"\pL", r"\w")
    exact = re.compile(rf"\b(?:{words})\b", re.IGNORECASE)
    # Arrow is quick only with plain letters, so it looks for the stems alone.
    firsts = (noun.split()[0] for noun in nouns)
    stems = "|".join(re.escape(word[: max(_SHORTEST_STEM, len(word) - 2)]) for word in firsts)

    def search(part: Part) -> Ints:
        text = part.read("sentences")["text"].combine_chunks()
        rows = pc.indices_nonzero(pc.match_substring_regex(text, stems, ignore_case=True))
        found = np.array([bool(exact.search(each)) for each in text.take(rows).to_pylist()], bool)
        document, sentence = part.locate(rows.to_numpy().astype(np.int64)[found])
        return np.asarray(document << 32 | sentence)[document >= 0]

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return np.concatenate(list(pool.map(search, expressions.corpus.parts())))


def _surest(hits: Hits, kept: Mask) -> Hits:
    rows = np.flatnonzero(kept)
    return hits.take(rows[np.argsort(-hits["score"][rows], kind="stable")])


def _listed(expressions: Expressions, said: Hits) -> Hits:
    """Those whose predicate a source domain lists, and which are no hit already."""
    hits = expressions.reviewed
    hits = hits.take((hits["score"] >= expressions.cut) & np.isin(hits.place, said.place))
    tagged = set(zip(hits.place.tolist(), hits["predicate_start"].tolist(), strict=True))
    said = said.take(said.has("predicate", filter(expressions.sources.of, said.names["predicate"])))
    words = zip(said.place.tolist(), said["predicate_start"].tolist(), strict=True)
    said = said.take(np.array([word not in tagged for word in words], bool))
    # A word that is rarely said of the topic is less likely to be its literal company.
    return said.take(np.argsort(np.bincount(said["predicate"])[said["predicate"]], kind="stable"))


def _some_sentences(
    expressions: Expressions, selection: Selection, random: np.random.Generator
) -> Ints:
    documents = expressions.documents
    lengths = pc.fill_null(documents.table["sentences"], 0).to_numpy()
    ends = np.append(0, np.cumsum(lengths * documents.where(selection.where)))
    drawn = random.choice(ends[-1], min(_DRAWN, ends[-1]), replace=False)
    document = np.searchsorted(ends, drawn, side="right") - 1
    return np.asarray(document << 32 | drawn - ends[document] + 1)

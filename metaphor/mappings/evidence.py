"""The sentences behind counted pairs."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.arrays import Ints
from metaphor.counting.stored import PAIR, Corpus
from metaphor.mappings.profiles import Profiles

_MARKS = ("noun_start", "noun_end", "predicate_start", "predicate_end")
_COMFORTABLE = 160  # characters


def find_hits(
    corpus: Corpus, profiles: Profiles, entries: Ints, enough: Ints | None = None
) -> pa.Table:
    """The occurrences of distinct entries, in the order of the text. `pair` indexes `entries`.

    A very large corpus is searched only until each entry has `enough` of them.
    """
    found: list[pa.Table] = []
    counts = np.zeros(len(entries), np.int64)
    for hits in corpus.find(profiles.pairs(entries)):
        found.append(hits)
        counts += np.bincount(hits["pair"].to_numpy(), minlength=len(entries))
        if enough is not None and (counts >= np.minimum(enough, profiles.count[entries])).all():
            break
    return in_text_order(pa.concat_tables(found))


def in_text_order(hits: pa.Table) -> pa.Table:
    order = "document", "sentence", "noun_start", "predicate_start"
    return hits.sort_by([(name, "ascending") for name in order])


def best_first(hits: pa.Table) -> pa.Table:
    """One hit of each pair, in their order, then a second of each, and so on.

    Within a pair, words that stand close together and early in their sentence come first: they
    are the easiest to read, and the least likely to be a parser's mistake.
    """
    pair, noun, predicate = (
        hits[name].to_numpy() for name in ("pair", "noun_start", "predicate_start")
    )
    order = np.lexsort((np.abs(noun - predicate) // 12 + noun // _COMFORTABLE, pair))
    turn = np.arange(len(order)) - np.searchsorted(pair[order], pair[order])
    return hits.take(order[np.argsort(turn, kind="stable")])


def marked(text: str, hit: dict[str, Any]) -> str:
    """The sentence with the noun and the predicate between double asterisks."""
    spans = sorted(
        {(hit[f"{w}_start"], hit[f"{w}_end"]) for w in ("noun", "predicate")}, reverse=True
    )
    for start, end in spans:
        text = f"{text[:start]}**{text[start:end]}**{text[end:]}"
    return text


def _texts(corpus: Corpus, hits: pa.Table) -> tuple[list[str], list[str]]:
    texts = corpus.texts(hits["document"].to_numpy(), hits["sentence"].to_numpy())
    return texts, list(map(marked, texts, hits.select(_MARKS).to_pylist()))


def one_example_each(
    corpus: Corpus, profiles: Profiles, entries: Sequence[int]
) -> list[dict[str, Any]]:
    if not len(entries):
        return []
    distinct, place = np.unique(entries, return_inverse=True)
    hits = best_first(find_hits(corpus, profiles, distinct, np.ones(len(distinct), np.int64))).take(
        place
    )
    return examples_of(corpus, hits)


def examples_of(corpus: Corpus, hits: pa.Table) -> list[dict[str, str]]:
    ids = corpus.run.read("documents", ["id"])["id"].take(hits["document"]).to_pylist()
    return [
        {"example": e, "document": d} for e, d in zip(_texts(corpus, hits)[1], ids, strict=True)
    ]


def counted_anew(corpus: Corpus, profiles: Profiles, rows: list[Ints]) -> list[dict[str, Any]]:
    """For each list of entries, best first: its hits, its documents and one example."""
    distinct = np.unique(np.concatenate([np.zeros(0, np.int64), *rows]))
    hits = best_first(find_hits(corpus, profiles, distinct))
    pair, document = hits["pair"].to_numpy(), hits["document"].to_numpy()
    first, attested = np.unique(pair, return_index=True)[::-1]
    found, examples = [], []
    for entries in rows:
        places = np.searchsorted(distinct, entries)
        own = document[np.isin(pair, places)]
        found.append({"count": len(own), "documents": len(np.unique(own))})
        examples += first[np.searchsorted(attested, places[np.isin(places, attested)][:1])].tolist()
    shown = iter(examples_of(corpus, hits.take(pa.array(examples, pa.int64()))))
    return [
        row | (next(shown) if row["count"] else {"example": "", "document": None}) for row in found
    ]


def concordance(
    corpus: Corpus, pairs: pa.Table, hits: pa.Table, context: int, **more: pa.Array
) -> pa.Table:
    """Hits with their words, their sentence, `context` sentences around it, and the metadata."""
    documents = corpus.run.read("documents").take(hits["document"])
    texts, with_marks = _texts(corpus, hits)
    columns = {"document": documents["id"], "sentence": hits["sentence"]}
    columns |= {name: pairs[name].take(hits["pair"]) for name in PAIR} | more
    columns |= {"marked": pa.array(with_marks, pa.string()), "text": pa.array(texts, pa.string())}
    if context:
        lengths = documents["sentences"].to_numpy()
        columns["before"] = _neighbours(corpus, hits, lengths, np.arange(-context, 0))
        columns["after"] = _neighbours(corpus, hits, lengths, np.arange(1, context + 1))
    columns |= {name: hits[name] for name in _MARKS}
    metadata = documents.drop_columns(["id", "sentences", "tokens"])
    names = [f"meta_{name}" if name in columns else name for name in metadata.column_names]
    return pa.table(columns | dict(zip(names, metadata.columns, strict=True)))


def _neighbours(corpus: Corpus, hits: pa.Table, lengths: Ints, steps: Ints) -> pa.Array:
    numbers = hits["sentence"].to_numpy()[:, None] + steps
    inside = (numbers >= 1) & (numbers <= lengths[:, None])
    texts = iter(corpus.texts(hits["document"].to_numpy()[inside.nonzero()[0]], numbers[inside]))
    return pa.array([" ".join(islice(texts, n)) for n in inside.sum(axis=1).tolist()], pa.string())

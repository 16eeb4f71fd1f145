"""Hits with their sentences, as `tag` and `examples` list them."""

from itertools import islice

import numpy as np
import pyarrow as pa

from metaphor.analysis.hits import Hits
from metaphor.analysis.quotes import quoted
from metaphor.arrays import Ints
from metaphor.counting.stored import PAIR, Corpus

_MARKS = ("noun_start", "noun_end", "predicate_start", "predicate_end")


def sentences(corpus: Corpus, hits: Hits) -> tuple[list[str], list[str]]:
    """Each hit's sentence: plain, and with the hit's words between double asterisks."""
    texts = corpus.texts(hits["document"], hits["sentence"])
    return texts, list(map(marked, texts, *(hits[name].tolist() for name in _MARKS)))


def marked(text: str, *offsets: int) -> str:
    limit = len(text)
    for start, end in sorted({offsets[:2], offsets[2:]}, reverse=True):
        if 0 <= start < (end := min(end, limit)):  # Both may lie in one written word.
            text, limit = f"{text[:start]}**{text[start:end]}**{text[end:]}", start
    return text


def concordance(corpus: Corpus, hits: Hits, context: int = 0) -> pa.Table:
    """With `context` sentences on each side, and the documents' metadata."""
    documents = corpus.run.read("documents").take(hits["document"])
    texts, starred = sentences(corpus, hits)
    columns = {"document": documents["id"], "sentence": hits["sentence"]}
    columns |= {name: hits.text(name) for name in PAIR}
    for name in "score", "mipvu":
        columns[name] = pa.array(hits[name].astype(float).round(4), mask=np.isnan(hits[name]))
    columns |= {name: hits.text(name) for name in ("source", "target")}
    columns |= {"negated": hits["negated"], "quoted": quoted(corpus, hits, texts)}
    columns |= {"marked": pa.array(starred, pa.string()), "text": pa.array(texts, pa.string())}
    if context:
        lengths = documents["sentences"].to_numpy()
        columns["before"] = _neighbours(corpus, hits, lengths, np.arange(-context, 0))
        columns["after"] = _neighbours(corpus, hits, lengths, np.arange(1, context + 1))
    columns |= {name: pa.array(hits[name], mask=hits[name] < 0) for name in _MARKS}
    if "status" in hits.names:
        columns |= {"verdict": hits.text("status"), "comment": hits.text("comment")}
    metadata = documents.drop_columns(["id", "sentences", "tokens"])
    names = [f"meta_{name}" if name in columns else name for name in metadata.column_names]
    return pa.table(columns | dict(zip(names, metadata.columns, strict=True)))


def _neighbours(corpus: Corpus, hits: Hits, lengths: Ints, steps: Ints) -> pa.Array:
    numbers = hits["sentence"][:, None] + steps
    inside = (numbers >= 1) & (numbers <= lengths[:, None])
    texts = iter(corpus.texts(hits["document"][inside.nonzero()[0]], numbers[inside]))
    return pa.array([" ".join(islice(texts, n)) for n in inside.sum(axis=1).tolist()], pa.string())

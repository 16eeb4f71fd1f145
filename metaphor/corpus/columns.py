"""Reading a column layout, such as CoNLL-U, into a batch."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Ints
from metaphor.corpus import scanner
from metaphor.corpus.batch import Batch, DocumentMark, spell

CONLLU = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "label", "_", "misc")
WORD_COLUMNS = ("form", "lemma", "upos", "xpos", "feats")
LONGEST_SENTENCE = 4 << 20  # bytes: about 100,000 tokens


class SentenceTooLongError(Exception):
    pass


def count_lines(data: bytes | memoryview) -> int:
    view, step = np.frombuffer(data, np.uint8), 1 << 18  # Steps stay in the cache.
    return sum(
        int(np.count_nonzero(view[at : at + step] == 10)) for at in range(0, len(view), step)
    )


def read_columns(texts: Sequence[bytes | memoryview], layout: Sequence[str] = CONLLU) -> Batch:
    """Read runs of whole sentences in UTF-8. Positions count two bytes between the runs."""
    raw = b"\n\n".join([*texts, scanner.PADDING])
    data = np.frombuffer(raw, np.uint8)
    at = {name: index for index, name in enumerate(layout)}
    word_at = [at[name] for name in WORD_COLUMNS if name in at]
    columns = at["id"], min(word_at), max(word_at), at["head"], at["label"], at.get("misc", -1)
    tokens, sentences, tables = scanner.scan(data, count_lines(raw), (*columns, len(layout)))
    word, written, spaced, head, label = tokens
    first_token, position, longest = sentences
    word_spans, label_spans, comments, broken = tables
    if longest > LONGEST_SENTENCE:
        raise SentenceTooLongError

    fields = pc.split_pattern(_strings(data, word_spans), "\t")
    words = {
        name: pc.list_element(fields, at[name] - min(word_at))
        if name in at
        else pa.repeat("_", len(fields))
        for name in WORD_COLUMNS
    }
    text, start, end = spell(words["form"], written, spaced, first_token)
    dependent = np.flatnonzero(head >= 0).astype(np.int32)
    return Batch(
        words=pa.table(words),
        word=word,
        start=start,
        end=end,
        labels=_strings(data, label_spans).to_pylist(),
        head=head[dependent],
        dependent=dependent,
        label=label[dependent],
        first_token=first_token,
        position=position,
        text=text,
        documents=_document_marks(raw, comments.tolist()),
        broken=[(where, scanner.CAUSES[cause]) for where, cause in broken.tolist()],
    )


def _strings(data: scanner.Bytes, spans: Ints) -> pa.Array:
    offsets, joined = scanner.gather(data, spans)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(joined)]
    return pa.Array.from_buffers(pa.string(), len(spans), buffers)


def _document_marks(raw: bytes, comments: list[list[int]]) -> list[DocumentMark]:
    marks: list[DocumentMark] = []
    previous_end = -1
    for start, end in comments:
        name, _, value = (part.strip() for part in raw[start + 1 : end].decode().partition("="))
        if name in ("newdoc", "newdoc id", "newdoc_id"):
            marks.append(DocumentMark(start, value or None))
            previous_end = end
        elif name == "meta" and marks and start - previous_end <= 2:
            marks[-1].metadata = value
    return marks

"""Reading a column layout, such as CoNLL-U, into a batch."""

import html
import json
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Ints
from metaphor.corpus.parsed import scanner
from metaphor.corpus.parsed.batch import Batch, DocumentMark, spell
from metaphor.corpus.parsed.layouts import WORD_COLUMNS, Layout

_DOCUMENT_TAG = re.compile(r"<(?:text|doc|speech)\s")
_SPEAKER = re.compile(rb"# speaker(?:[_ ]id)?\s*[=:](.*)")
LONGEST_SENTENCE = 4 << 20  # bytes: about 100,000 tokens


class SentenceTooLongError(Exception):
    pass


def count_lines(data: bytes | memoryview) -> int:
    view, step = np.frombuffer(data, np.uint8), 1 << 18  # Steps stay in the cache.
    return sum(
        int(np.count_nonzero(view[at : at + step] == 10)) for at in range(0, len(view), step)
    )


def read_columns(texts: Sequence[bytes | memoryview], layout: Layout) -> Batch:
    """Read runs of whole sentences in UTF-8. Positions count two bytes between the runs."""
    raw = b"\n\n".join([*texts, scanner.PADDING])
    data = np.frombuffer(raw, np.uint8)
    at = {name: index for index, name in enumerate(layout.columns)}
    word_at = [at[name] for name in WORD_COLUMNS if name in at]
    others = map(layout.at, ("head", "label", "misc", "sentence"))
    columns = layout.at("id"), min(word_at), max(word_at), *others
    tokens, sentences, tables = scanner.scan(
        data, count_lines(raw), columns, len(layout.columns), layout.open_ended, layout.vertical
    )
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
        speakers=_speakers(raw, comments.tolist(), position, broken[:, 0]),
    )


def _strings(data: scanner.Bytes, spans: Ints) -> pa.Array:
    offsets, joined = scanner.gather(data, spans)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(joined)]
    return pa.Array.from_buffers(pa.string(), len(spans), buffers)


def _speakers(
    raw: bytes, comments: list[list[int]], sentences: Ints, broken: Ints
) -> list[str | None]:
    """A comment belongs to the one sentence below it, which may be a broken one."""
    named = [found for start, end in comments if (found := _SPEAKER.match(raw, start, end))]
    if not named:
        return []
    starts = np.append(np.union1d(sentences, broken), -1)
    below = starts[np.searchsorted(starts[:-1], [found.start() for found in named])].tolist()
    speakers = {at: found[1].decode().strip() for at, found in zip(below, named, strict=True)}
    return [speakers.get(at) or None for at in sentences.tolist()]


def _document_marks(raw: bytes, comments: list[list[int]]) -> list[DocumentMark]:
    marks: list[DocumentMark] = []
    previous_end = -1
    for start, end in comments:
        if _DOCUMENT_TAG.match(line := raw[start:end].decode()):
            # Not XML: a bare & is common, and must not be read as the start of an entity.
            found = re.findall(r'([\w.-]+)="([^"]*)"', line)
            attributes = {k: re.sub(r"&#?\w+;", lambda m: html.unescape(m[0]), v) for k, v in found}
            marks.append(DocumentMark(start, attributes.pop("id", None), json.dumps(attributes)))
            continue
        name, _, value = (part.strip() for part in line[1:].partition("="))
        if name in ("newdoc", "newdoc id", "newdoc_id"):
            marks.append(DocumentMark(start, value or None))
            previous_end = end
        elif name == "meta" and marks and start - previous_end <= 2:
            marks[-1].metadata = value
    return marks

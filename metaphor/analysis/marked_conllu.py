"""Tagged text as CoNLL-U, with the marks in MISC.

A run keeps sentences but no trees, so its input is read again.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from conllu import TokenList

from metaphor.analysis.counted_files import counted_files
from metaphor.arrays import Mask
from metaphor.corpus.parsed.batch import Batch
from metaphor.corpus.parsed.blocks import read_blocks
from metaphor.corpus.parsed.pieces import Piece
from metaphor.corpus.speakers import share_of
from metaphor.store.reader import StoredRun

_BLOCK = 8 << 20  # bytes


def conllu_lines(run: StoredRun, tagged: pa.Table, kept: Mask) -> Iterator[str]:
    """The documents that are `kept`, a sentence at a time."""
    marks = defaultdict(list)
    for number, hit in enumerate(tagged.to_pylist(), 1):
        marks[hit["document"], hit["sentence"], hit["text"]].append((number, hit))
    ids = set(run.read("origins", ["id"])["id"].to_pylist())
    origins = run.read("origins", ["file", "id"]).filter(kept)
    wanted = set(zip(*(column.to_pylist() for column in origins), strict=True))
    for file in counted_files(run, {name for name, _ in wanted}):
        whole, starts, opened, numbers = file.stem, 0, -1, Counter[str]()
        for block in read_blocks([Piece(file)], _BLOCK, [0]):
            batch, pending = block.batch, block.batch.documents[::-1]
            for at, (text, tokens) in enumerate(_sentences(batch)):
                while pending and pending[-1].position <= batch.position[at]:
                    starts, numbers = starts + 1, Counter()
                    whole = pending.pop().id or f"{file.stem}:{starts}"
                speaker = batch.speakers[at] if batch.speakers else None
                share = share_of(whole, speaker, alone=False)[0]
                document = share if share in ids else whole
                numbers[share] = number = numbers[share] + 1
                if (file.name, document) in wanted:
                    comments: Any = {} if opened == starts else {"newdoc id": whole}
                    opened = starts
                    comments |= {"sent_id": f"{document}-{number}", "text": text}
                    comments |= {"speaker": speaker} if speaker else {}
                    marked = _marked(tokens, text, marks.get((document, number, text), []))
                    yield TokenList(marked, comments).serialize()
            while pending:  # A document may start at the very end of a block.
                starts, numbers = starts + 1, Counter()
                whole = pending.pop().id or f"{file.stem}:{starts}"


def _sentences(batch: Batch) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    words, first = batch.words.to_pylist(), batch.first_token.tolist()
    head, label = np.full((2, len(batch.word)), -1)
    head[batch.dependent], label[batch.dependent] = batch.head, batch.label
    labels = [*batch.labels, "root"]
    for at, text in enumerate(batch.text.to_pylist()):
        some = slice(first[at], first[at + 1])
        columns = (
            values[some].tolist() for values in (batch.word, head, label, batch.start, batch.end)
        )
        yield (
            text,
            [
                {
                    "id": number,
                    **{
                        name: words[word][name] or None
                        for name in ("form", "lemma", "upos", "xpos", "feats")
                    },
                    "head": above - first[at] + 1 if above >= 0 else 0,
                    "deprel": labels[role],
                    "deps": None,
                    "misc": (start, end),
                }
                for number, (word, above, role, start, end) in enumerate(
                    zip(*columns, strict=True), 1
                )
            ],
        )


def _marked(tokens: list[Any], text: str, hits: list[tuple[int, dict[str, Any]]]) -> list[Any]:
    """Each token's `misc` holds its offsets, which give way to the marks."""
    spans, lines = [token["misc"] for token in tokens], []
    for token, (start, end) in zip(tokens, spans, strict=True):
        misc: dict[str, list[str]] = defaultdict(list)
        for number, hit in hits:
            roles = [
                role
                for role, word in (("Target", "noun"), ("Source", "predicate"))
                if hit[word] and hit[f"{word}_start"] < end and start < hit[f"{word}_end"]
            ]
            if roles:
                facts = {
                    "Metaphor": number,
                    "MetaphorRole": "+".join(roles),
                    **{f"Metaphor{key.title()}": hit[key] for key in ("source", "target", "score")},
                    **{
                        f"Metaphor{key.title()}": "Yes" if hit[key] else "No"
                        for key in ("negated", "quoted")
                    },
                }
                for key, value in facts.items():
                    misc[key].append(re.sub(r"[\s|=,]+", "_", str(value)) or "_")
        joined = {key: ",".join(values) for key, values in misc.items()}
        spacing = {"SpaceAfter": "No"} if text[end : end + 1].strip() else {}
        sharing = spans.count((start, end))  # as "de" and "el" share the written "del"
        if sharing > 1 and spans.index((start, end)) == token["id"] - 1:
            whole = {"id": (token["id"], "-", token["id"] + sharing - 1), "form": text[start:end]}
            lines.append(dict.fromkeys(token) | whole | {"misc": spacing or None})
        lines.append(token | {"misc": (joined if sharing > 1 else joined | spacing) or None})
    return lines

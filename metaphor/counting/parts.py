"""The extract task: pieces of files in, parts out.

A part holds one block of text as five tables that refer to each other by row number:

    lexicon      its lemmas, sorted
    occurrences  each relation, sorted by noun: lemma rows, sentence row, character offsets
    mentions     how often each segment names each noun
    sentences    the text
    segments     the stretches of sentences that belong to one document
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Ints
from metaphor.corpus.batch import Batch
from metaphor.corpus.columns import SentenceTooLongError, count_lines, read_columns
from metaphor.corpus.languages import language
from metaphor.corpus.pieces import Piece, read_piece, too_long
from metaphor.corpus.schemes import Tag, schemes
from metaphor.counting.analysed import Analysed, analyse
from metaphor.counting.rules import Occurrences, find_occurrences
from metaphor.counting.terms import join_terms
from metaphor.store import paths
from metaphor.store.parquet import write_table
from metaphor.store.receipts import Receipt, write_receipt

VERSION = 1
_PACKED = "DELTA_BINARY_PACKED"
_SPLIT = "BYTE_STREAM_SPLIT"


@dataclass(frozen=True)
class Recipe:
    """The settings that decide what a part holds."""

    lang: str
    proper_names: bool
    terms: tuple[str, ...]
    piece_bytes: int

    @property
    def key(self) -> str:
        return paths.digest(VERSION, vars(self))


class _Chunk(NamedTuple):
    piece: int
    data: bytes
    first_line: int  # lines of the piece before it


def extract_task(folder: str, recipe: Recipe, pieces: list[Piece]) -> Receipt:
    name = paths.attempt_name(paths.digest(recipe.key, [piece.key for piece in pieces])[:12])
    lines = [0] * len(pieces)
    parts, files, broken, unknown = [], [], [], Counter[str]()
    for number, block in enumerate(_blocks(pieces, recipe, lines)):
        try:
            batch = read_columns([chunk.data for chunk in block])
        except SentenceTooLongError:
            raise too_long(pieces[max(block, key=lambda c: len(c.data)).piece].file) from None
        analysed = analyse(batch, schemes(), language(recipe.lang), recipe.proper_names)
        join_terms(analysed, recipe.terms)
        found = find_occurrences(analysed, language(recipe.lang))
        starts = np.cumsum([0] + [len(chunk.data) + 2 for chunk in block[:-1]])
        tables = _tables(analysed, found, _segments(analysed, found, block, starts))
        for table_name, (table, options) in tables.items():
            files.append(f"{name}-{number}.{table_name}.parquet")
            write_table(f"{folder}/{files[-1]}", table, compression_level=1, **options)
        decided = np.bincount(analysed.scheme + 1, minlength=len(schemes()) + 1)[1:]
        by_scheme = {s.title: n for s, n in zip(schemes(), decided.tolist(), strict=True) if n}
        parts.append({"name": f"{name}-{number}", "schemes": by_scheme})
        broken += _broken(batch, block, starts)
        unknown += _unknown_labels(batch)
    return write_receipt(
        folder,
        name,
        files,
        recipe=recipe.key,
        pieces=[piece.key for piece in pieces],
        lines=lines,
        parts=parts,
        broken=broken,
        unknown_labels=dict(unknown.most_common(20)),
    )


def _blocks(pieces: list[Piece], recipe: Recipe, lines: list[int]) -> Iterator[list[_Chunk]]:
    """Chunks gathered up to a piece's size. Counts each piece's lines on the way."""
    block, size = [], 0
    for number, piece in enumerate(pieces):
        for data in read_piece(piece, recipe.piece_bytes):
            block.append(_Chunk(number, data, lines[number]))
            lines[number] += count_lines(data)
            size += len(data)
            if size >= recipe.piece_bytes:
                yield block
                block, size = [], 0
    if block:
        yield block


def _broken(batch: Batch, block: list[_Chunk], starts: Ints) -> list[tuple[int, int, str]]:
    """The piece, the line in the piece and the cause of each sentence that was left out."""
    rows, counted_to, line = [], -1, 0
    for position, cause in batch.broken:
        number = int(np.searchsorted(starts, position, side="right")) - 1
        chunk, start = block[number], int(starts[number])
        if counted_to < start:
            counted_to, line = start, chunk.first_line + 1
        line += chunk.data.count(b"\n", counted_to - start, position - start)
        counted_to = position
        rows.append((chunk.piece, line, cause))
    return rows


def _unknown_labels(batch: Batch) -> Counter[str]:
    unknown = {
        number: label
        for number, label in enumerate(batch.labels)
        if all(scheme.role(label) is None for scheme in schemes())
    }
    counts = np.bincount(batch.label, minlength=len(batch.labels)) if unknown else batch.label
    return Counter({label: int(counts[number]) for number, label in unknown.items()})


def _segments(
    analysed: Analysed, found: Occurrences, block: list[_Chunk], starts: Ints
) -> pa.Table:
    """A segment starts with each chunk and at each document mark."""
    batch = analysed.batch
    marks = [None] * len(block) + batch.documents
    position = np.concatenate([starts, [mark.position for mark in batch.documents]])
    order = np.argsort(position, kind="stable")
    position, ordered = position[order], [marks[index] for index in order]
    chunk = np.searchsorted(starts, position, side="right") - 1
    bounds = np.append(np.searchsorted(batch.position, position), len(batch.position))

    def totals(per_sentence: Any) -> Any:
        return np.diff(np.append(0, np.cumsum(per_sentence))[bounds])

    relations = np.bincount(analysed.sentence[found.noun_token], minlength=len(batch.position))
    return pa.table(
        {
            "piece": np.array([c.piece for c in block])[chunk],
            "first_sentence": bounds[:-1],
            "starts_document": [mark is not None for mark in ordered],
            "id": pa.array([mark and mark.id for mark in ordered], pa.string()),
            "metadata": pa.array([mark and mark.metadata for mark in ordered], pa.string()),
            "sentences": np.diff(bounds),
            "tokens": np.diff(batch.first_token[bounds]),
            "relations": totals(relations),
            "unknown_labels": totals(analysed.unknown),
        }
    )


def _tables(
    analysed: Analysed, found: Occurrences, segments: pa.Table
) -> dict[str, tuple[pa.Table, dict[str, Any]]]:
    """Each table of a part, with the options that write it small and fast."""
    batch = analysed.batch
    nouns = np.flatnonzero(analysed.tag & int(Tag.NOUN) != 0)
    lexicon, row_of = _lexicon(analysed, analysed.lemma[nouns], found)

    segment = np.repeat(np.arange(len(segments)), segments["tokens"].to_numpy())[nouns]
    keys = row_of[analysed.lemma[nouns]].astype(np.int64) << 32 | segment
    keys, counts = np.unique(keys, return_counts=True)
    mentions = {"noun": keys >> 32, "segment": keys & 0xFFFFFFFF, "count": counts}

    # Sorting the noun and the row as one integer is several times faster than an argsort.
    noun = row_of[analysed.lemma[found.noun_token]].astype(np.int64)
    in_text_order = np.argsort(found.noun_token, kind="stable")
    keys = np.sort(noun[in_text_order] << 32 | np.arange(len(noun)))
    order = in_text_order[keys & 0xFFFFFFFF]
    noun_token, predicate_token = found.noun_token[order], found.predicate_token[order]
    noun_start, predicate_start = batch.start[noun_token], batch.start[predicate_token]
    occurrences = {
        "noun": keys >> 32,
        "relation": found.relation[order],
        "predicate": row_of[found.predicate[order]],
        "preposition": row_of[found.preposition[order]],
        "sentence": analysed.sentence[noun_token],
        "noun_start": noun_start,
        "noun_length": batch.end[noun_token] - noun_start,
        "predicate_shift": predicate_start - noun_start,
        "predicate_length": batch.end[predicate_token] - predicate_start,
    }
    plain = {"use_dictionary": False, "write_statistics": False}
    return {
        "lexicon": (lexicon, plain | {"rows_per_group": 1 << 20}),
        "occurrences": _integers(occurrences, rising=("noun", "sentence")),
        "mentions": _integers(mentions, rising=("noun", "segment")),
        "sentences": (pa.table({"text": batch.text}), plain | {"rows_per_group": 512}),
        "segments": (segments, plain),
    }


def _lexicon(analysed: Analysed, nouns: Ints, found: Occurrences) -> tuple[pa.Table, Ints]:
    """The lemmas in use, sorted, and the row of each lemma's number."""
    spelling = pa.array(list(analysed.lemmas.numbers), pa.string())
    used, preposition = np.zeros((2, len(spelling)), bool)
    preposition[0] = preposition[found.preposition] = True
    used[nouns] = used[found.predicate] = True
    numbers = np.flatnonzero(used | preposition)
    numbers = numbers[pc.sort_indices(spelling.take(numbers)).to_numpy()]
    row_of = np.zeros(len(spelling), np.int32)
    row_of[numbers] = np.arange(len(numbers))
    return pa.table({"lemma": spelling.take(numbers), "preposition": preposition[numbers]}), row_of


def _integers(columns: dict[str, Any], rising: tuple[str, ...]) -> tuple[pa.Table, dict[str, Any]]:
    table = pa.table(
        {name: values.astype(np.int32, copy=False) for name, values in columns.items()}
    )
    return table, {
        "rows_per_group": 1 << 15,
        "use_dictionary": False,
        "write_statistics": ["noun"],
        "column_encoding": {name: _PACKED if name in rising else _SPLIT for name in columns},
    }

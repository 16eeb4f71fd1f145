"""Pieces of files, in any parsed format, as batches of bounded size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from metaphor.arrays import Ints
from metaphor.corpus.parsed.batch import Batch
from metaphor.corpus.parsed.columns import SentenceTooLongError, count_lines, read_columns
from metaphor.corpus.parsed.corenlp import read_corenlp
from metaphor.corpus.parsed.pieces import Piece, read_piece, too_long
from metaphor.corpus.parsed.rasp import read_rasp_text, read_rasp_xml
from metaphor.corpus.parsed.trees import BatchBuilder, Tree

_TREE_READERS = {"rasp": read_rasp_text, "rasp-xml": read_rasp_xml, "corenlp-xml": read_corenlp}
_BYTES_PER_TOKEN = 100  # Tokens that are Python objects for a while get smaller batches.


class Block(NamedTuple):
    batch: Batch
    pieces: Ints  # the piece that each stretch of the batch comes from
    starts: Ints  # and its position in the batch
    broken: list[tuple[int, int, str]]  # piece, line in the piece, cause


class _Chunk(NamedTuple):
    piece: int
    data: bytes
    first_line: int  # lines of the piece before it


def read_blocks(pieces: list[Piece], size: int, lines: list[int]) -> Iterator[Block]:
    """The pieces must share their layout. Each one's lines are added to `lines` on the way."""
    return (
        _column_blocks(pieces, size, lines) if pieces[0].file.layout else _tree_blocks(pieces, size)
    )


def _column_blocks(pieces: list[Piece], size: int, lines: list[int]) -> Iterator[Block]:
    chunks, filled = [], 0
    for number, piece in enumerate(pieces):
        for data in read_piece(piece, size):
            chunks.append(_Chunk(number, data, lines[number]))
            lines[number] += count_lines(data)
            filled += len(data)
            if filled >= size:
                yield _scanned(chunks, pieces)
                chunks, filled = [], 0
    if chunks:
        yield _scanned(chunks, pieces)


def _scanned(chunks: list[_Chunk], pieces: list[Piece]) -> Block:
    file = pieces[max(chunks, key=lambda chunk: len(chunk.data)).piece].file
    assert file.layout
    try:
        batch = read_columns([chunk.data for chunk in chunks], file.layout)
    except SentenceTooLongError:
        raise too_long(file) from None
    starts = np.cumsum([0] + [len(chunk.data) + 2 for chunk in chunks[:-1]])
    broken, counted_to, line = [], -1, 0
    for position, cause in batch.broken:
        number = int(np.searchsorted(starts, position, side="right")) - 1
        chunk, start = chunks[number], int(starts[number])
        if counted_to < start:
            counted_to, line = start, chunk.first_line + 1
        line += chunk.data.count(b"\n", counted_to - start, position - start)
        counted_to = position
        broken.append((chunk.piece, line, cause))
    return Block(batch, np.array([chunk.piece for chunk in chunks]), starts, broken)


def _tree_blocks(pieces: list[Piece], size: int) -> Iterator[Block]:
    builder, starts, broken = BatchBuilder(), dict[int, int](), list[tuple[int, int, str]]()

    def block() -> Block:
        return Block(
            builder.batch(), np.array(list(starts)), np.array(list(starts.values())), broken
        )

    for number, piece in enumerate(pieces):
        for item in _TREE_READERS[piece.file.kind](piece.file):
            starts.setdefault(number, builder.position + 1)
            if isinstance(item, Tree) and item.fault:
                builder.position += 1
                broken.append((number, item.line, item.fault))
            elif not isinstance(item, Tree) or item.words:
                builder.add(item)
            if builder.tokens * _BYTES_PER_TOKEN >= size:
                yield block()
                builder, starts, broken = BatchBuilder(), {}, []
    if starts:
        yield block()

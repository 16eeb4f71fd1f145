"""Cutting parsed files into pieces that hold whole sentences, and reading them."""

import struct
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import IO

import pyarrow as pa

from metaphor.corpus.inputs import InputFile
from metaphor.corpus.parsed.columns import LONGEST_SENTENCE
from metaphor.corpus.streams import compression
from metaphor.errors import MetaphorError
from metaphor.store import paths

_USUAL_COMPRESSION = 6
_LONG_STREAM = 4  # pieces
_STEP = 1 << 16


@dataclass(frozen=True)
class Piece:
    """The sentences between the first cuts after `start` and after `end`; or a whole stream."""

    file: InputFile
    start: int = 0
    end: int | None = None

    @property
    def key(self) -> str:
        return paths.digest(self.file.fingerprint, self.start, self.end)

    @property
    def weight(self) -> int:
        """About how many bytes of text it holds."""
        if self.end is not None:
            return self.end - self.start
        return self.file.size * (_USUAL_COMPRESSION if compression(self.file.url) else 1)


def cut(file: InputFile, size: int) -> list[Piece]:
    if compression(file.url) or file.encoding != "utf-8" or not file.layout:
        return [Piece(file)]
    count = -(-file.size // size)
    return [Piece(file, file.size * n // count, file.size * (n + 1) // count) for n in range(count)]


def too_long(file: InputFile) -> MetaphorError:
    return MetaphorError(
        f"{paths.shown(file.url)} has a line or a sentence of more than "
        f"{LONGEST_SENTENCE >> 20} MB. Sentences must end with a blank line, "
        "and lines with a line feed."
    )


def read_piece(piece: Piece, size: int) -> Iterator[bytes]:
    """The piece as valid UTF-8, in chunks of whole sentences of about `size` bytes."""
    try:
        yield from _read(piece, size)
    except MetaphorError:
        source = piece.file.source
        if source.encoding == "utf-8" and source.start(2) in (BOM_UTF16_LE, BOM_UTF16_BE):
            raise MetaphorError(
                f"{source.name} is not valid utf-8 but UTF-16, which cannot be cut into pieces. "
                "Save it as UTF-8, or give --encoding utf-16."
            ) from None
        raise


def _read(piece: Piece, size: int) -> Iterator[bytes]:
    source = piece.file.source
    if source.encoding != "utf-8":
        with source.text(newline="") as text:
            yield from _chunks(lambda count: text.read(count).encode(), size, piece.file)
        return
    with source.open() as stream, ExitStack() as stack:
        if piece.end is None:
            chunks = _chunks(stream.read, size, piece.file)
            if piece.weight > _LONG_STREAM * size:
                chunks = stack.enter_context(closing(_read_ahead(chunks)))
        else:
            start = piece.start and _next_cut(stream, piece.start, piece.file)
            end = _next_cut(stream, piece.end, piece.file)
            stream.seek(start)
            chunks = iter([stream.read(end - start)])
        for chunk in chunks:
            _check_utf8(chunk)
            yield chunk


def _read_ahead(chunks: Iterator[bytes]) -> Generator[bytes, None, None]:
    """Decompress the next chunk while this one is counted: a long stream has a core to spare."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, chunks, b"")
        while chunk := coming.result():
            coming = thread.submit(next, chunks, b"")
            yield chunk


def _check_utf8(data: bytes) -> None:
    """Arrow checks in place, where Python would make a decoded copy."""
    try:
        buffers = [None, pa.py_buffer(struct.pack("2q", 0, len(data))), pa.py_buffer(data)]
        pa.Array.from_buffers(pa.large_string(), 1, buffers).validate(full=True)
    except pa.ArrowInvalid:
        raise UnicodeError from None


def _next_cut(stream: IO[bytes], position: int, file: InputFile) -> int:
    if position >= file.size:
        return file.size
    stream.seek(position)
    return position + len(_to_sentence_end(stream.read, file)[0])


def _chunks(read: Callable[[int], bytes], size: int, file: InputFile) -> Iterator[bytes]:
    rest = b""
    while body := read(size):
        ending, following = _to_sentence_end(read, file)
        yield b"".join([rest, body, ending])
        rest = following
    if rest:
        yield rest


def _to_sentence_end(read: Callable[[int], bytes], file: InputFile) -> tuple[bytes, bytes]:
    """What comes before the next cut, and what was read beyond it."""
    assert file.layout
    seen, boundary = b"", file.layout.boundary
    while more := read(_STEP):
        seen += more
        if found := boundary.search(seen, max(0, len(seen) - len(more) - 4096)):
            return seen[: found.end()], seen[found.end() :]
        if len(seen) > LONGEST_SENTENCE:
            raise too_long(file)
    return seen, b""

"""Cutting parsed files into pieces that hold whole sentences, and reading them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

from metaphor.corpus.columns import LONGEST_SENTENCE
from metaphor.corpus.inputs import InputFile
from metaphor.corpus.streams import compression, open_bytes, open_text, reading
from metaphor.errors import MetaphorError
from metaphor.store import paths

# A blank line before a comment or a first token. A line break inside a token never looks so.
_BETWEEN_SENTENCES = re.compile(rb"\n[ \t\r]*\n(?=[#1])")
_USUAL_COMPRESSION = 6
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
    if compression(file.url) or file.encoding != "utf-8":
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
    url, encoding = piece.file.url, piece.file.encoding
    if encoding != "utf-8":
        with open_text(url, encoding, newline="") as text:
            yield from _chunks(lambda count: text.read(count).encode(), size, piece.file)
        return
    with reading(url), open_bytes(url) as stream:
        if piece.end is None:
            chunks = _chunks(stream.read, size, piece.file)
        else:
            start = piece.start and _next_cut(stream, piece.start, piece.file)
            end = _next_cut(stream, piece.end, piece.file)
            stream.seek(start)
            chunks = iter([stream.read(end - start)])
        for chunk in chunks:
            if not chunk.isascii():
                chunk.decode()
            yield chunk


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
    seen = b""
    while more := read(_STEP):
        seen += more
        if found := _BETWEEN_SENTENCES.search(seen, max(0, len(seen) - len(more) - 256)):
            return seen[: found.end()], seen[found.end() :]
        if len(seen) > LONGEST_SENTENCE:
            raise too_long(file)
    return seen, b""

"""Opening an input file: decompression, decoding, and what to say when either fails."""

import io
import lzma
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

import pyarrow as pa

from metaphor.errors import MetaphorError
from metaphor.store import paths

_CODECS = {"gz": "gzip", "bz2": "bz2", "zst": "zstd", "xz": "xz"}


def compression(url: str) -> str | None:
    return _CODECS.get(url.rpartition(".")[2].lower())


def uncompressed_name(name: str) -> str:
    return name.rpartition(".")[0] if compression(name) else name


@contextmanager
def reading(url: str, encoding: str = "utf-8", option: str = "--encoding ") -> Iterator[None]:
    """Turn a failure to read this file into a message that names it and the cause."""
    name = paths.shown(url)
    try:
        yield
    except UnicodeError:
        other = f", or name its encoding with {option}latin-1, cp1251, utf-16 or the like"
        raise MetaphorError(
            f"{name} is not valid {encoding}. Save it as UTF-8{other * bool(option)}."
        ) from None
    except (OSError, EOFError, lzma.LZMAError) as error:
        if compression(url) and getattr(error, "errno", None) is None:
            raise MetaphorError(
                f"{name} is truncated or damaged ({error}). Fetch or compress it again."
            ) from None
        cause = getattr(error, "strerror", None) or paths.shown(str(error))
        culprit = paths.shown(str(getattr(error, "filename", None) or name))
        raise MetaphorError(f"Cannot read {culprit}: {cause}.") from None


@contextmanager
def open_bytes(url: str) -> Iterator[IO[bytes]]:
    """The decompressed content. Unlike some others, these decoders all notice a cut-off file."""
    with paths.open_file(url) as file:
        codec = compression(url)
        if codec is None:
            yield file
        elif codec == "xz":
            with lzma.open(file) as stream:
                yield cast("IO[bytes]", stream)
        else:
            with pa.CompressedInputStream(file, codec) as stream:
                yield stream


@contextmanager
def open_text(
    url: str, encoding: str = "utf-8", newline: str | None = None, option: str = "--encoding "
) -> Iterator[IO[str]]:
    with reading(url, encoding, option), open_bytes(url) as stream:
        yield decoded(stream, encoding, newline)


def decoded(stream: IO[bytes], encoding: str, newline: str | None = None) -> IO[str]:
    return io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, None, newline)

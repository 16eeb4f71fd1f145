"""Opening an input file: decompression, decoding, and what to say when either fails."""

import codecs
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

import pyarrow as pa
import xz

from metaphor.corpus.languages import code_page
from metaphor.errors import MetaphorError
from metaphor.store import paths

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_CODECS = {"gz": "gzip", "bz2": "bz2", "zst": "zstd", "xz": "xz"}
_TAR_CODECS = {"tgz": "gzip", "tbz2": "bz2", "txz": "xz"}
_ZSTD_WINDOW = 31  # bits, as `zstd --long=31` writes the Reddit dumps
_STEP = 1 << 20


def compression(url: str) -> str | None:
    return (_CODECS | _TAR_CODECS).get(url.rpartition(".")[2].lower())


def uncompressed_name(name: str) -> str:
    stem, _, extension = name.rpartition(".")
    if extension.lower() in _TAR_CODECS:
        return f"{stem}.tar"
    return stem if compression(name) else name


@contextmanager
def reading(
    url: str, encoding: str = "utf-8", option: str = "--encoding ", lang: str = ""
) -> Iterator[None]:
    """Turn a failure to read this file into a message that names it and the cause."""
    name = paths.shown(url)
    try:
        yield
    except UnicodeError:
        likely = code_page(lang)
        other = f", or name its encoding: for a file from Windows, {option}{likely}"
        advice = other * bool(option and encoding != likely)
        raise MetaphorError(f"{name} is not valid {encoding}. Save it as UTF-8{advice}.") from None
    except (OSError, EOFError, xz.XZError, zstd.ZstdError) as error:
        if compression(url) and getattr(error, "errno", None) is None:
            raise MetaphorError(
                f"{name} is truncated or damaged ({error}). Fetch or compress it again."
            ) from None
        cause = getattr(error, "strerror", None) or paths.shown(str(error))
        culprit = paths.shown(str(getattr(error, "filename", None) or name))
        raise MetaphorError(f"Cannot read {culprit}: {cause}.") from None


@dataclass(frozen=True)
class Source:
    """A file or, with an `opener`, a member of an archive, whose `url` only names it."""

    url: str
    encoding: str = "utf-8"  # for text that is not UTF-8 and does not say what it is
    lang: str = ""
    opener: Callable[[], AbstractContextManager[IO[bytes]]] | None = field(default=None, repr=False)
    option: str = "--encoding "

    @property
    def name(self) -> str:
        return paths.shown(self.url)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The decompressed content. Unlike some others, these decoders notice a cut-off file."""
        with reading(self.url, self.encoding, self.option, self.lang), ExitStack() as stack:
            file = stack.enter_context(self.opener() if self.opener else paths.open_file(self.url))
            codec = compression(self.url)
            yield stack.enter_context(_decompressed(file, codec)) if codec else file

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    @contextmanager
    def text(self, newline: str | None = None, markup: bool = False) -> Iterator[IO[str]]:
        """In `markup`, which is HTML or XML, the file may declare its encoding."""
        encoding, mark = self._encoding(markup)
        with self.open() as stream, reading(self.url, encoding, self.option, self.lang):
            stream.read(mark)
            text = io.TextIOWrapper(stream, encoding, None, newline)
            try:
                yield text
            finally:
                text.detach()  # The stream is its opener's to close.

    def _encoding(self, markup: bool) -> tuple[str, int]:
        """And the length of its byte order mark. UTF-8 files stay so beside files that are not."""
        from w3lib.encoding import html_body_declared_encoding, read_bom

        start = self.start(4096)
        marked, mark = read_bom(start)
        if marked and mark:
            return marked, len(mark)
        declared = html_body_declared_encoding(start) if markup else None
        other = declared if declared and not declared.startswith("utf") else self.encoding
        return "utf-8" if other == "utf-8" or self._is_utf8() else other, 0

    def _is_utf8(self) -> bool:
        with self.open() as stream:
            try:
                texts = codecs.iterdecode(iter(lambda: stream.read(_STEP), b""), "utf-8")
                return all(text.count("\0") <= len(text) / 20 for text in texts)  # else UTF-16
            except UnicodeError:
                return False


def _decompressed(file: Any, codec: str) -> Any:
    if codec == "xz":  # Python's own lzma stops silently at padding, or at a damaged stream.
        return xz.XZFile(file)
    if codec == "zstd":
        return zstd.open(file, options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW})
    return pa.CompressedInputStream(file, codec)


def open_text(
    url: str,
    encoding: str = "utf-8",
    newline: str | None = None,
    option: str = "--encoding ",
    lang: str = "",
) -> AbstractContextManager[IO[str]]:
    return Source(url, encoding, lang, option=option).text(newline)


class Utf8:
    """Text as a file of UTF-8, for parsers that read bytes."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces = pieces

    def read(self, size: int = -1) -> bytes:
        return next(self._pieces, "").encode() if size else b""

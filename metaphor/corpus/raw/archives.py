"""The members of zip and tar archives. No name in an archive ever becomes a path."""

import io
import posixpath
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from lzma import LZMAError
from typing import IO

from metaphor.corpus.streams import Source
from metaphor.errors import MetaphorError
from metaphor.store import paths

_ALWAYS_UNPACKED = 50 << 20  # bytes
_MOST_GROWTH = 100  # Text shrinks to a third, and XML to a twentieth.
_DEEPEST = 3
_IN_MEMORY = 1 << 24

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass
class Allowance:
    """What one file may still unpack to, with all the archives inside it."""

    name: str
    size: int
    unpacked: int = 0

    def spend(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > max(_ALWAYS_UNPACKED, _MOST_GROWTH * self.size):
            raise MetaphorError(
                f"{self.name} unpacks to more than {_ALWAYS_UNPACKED >> 20} MB and more than "
                f"{_MOST_GROWTH} times its size, which no ordinary text does. It was not read."
            )


def check_zip(content: bytes, name: str, most_xml: int) -> None:
    """For Word files and workbooks, which are zip archives. Their reader reports other faults."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as zipped:
        parts = zipped.infolist()
        for part in parts:
            Allowance(name, part.compress_size).spend(part.file_size)
        Allowance(name, len(content)).spend(sum(part.file_size for part in parts))
        if sum(part.file_size for part in parts if part.filename.endswith(".xml")) > most_xml:
            raise MetaphorError(f"{name} unpacks to more than {most_xml >> 20:,} MB. Split it.")


def members(
    archive: Source, kind: str, allowance: Allowance, depth: int
) -> Iterator[tuple[str, int, Source]]:
    """The name, size and content of each file. It can be read until the next is asked for."""
    if depth >= _DEEPEST:
        raise MetaphorError(f"{archive.name} lies in {_DEEPEST} other archives. Unpack them first.")
    with _damage(archive.name), archive.open() as stream:
        for name, size, opener in (_zipped if kind == "zip" else _tarred)(stream, allowance):
            name = posixpath.normpath(name.replace("\\", "/")).lstrip("/")
            guarded = partial(_guarded, opener, f"{archive.name}/{name}")
            yield name, size, replace(archive, url=f"{archive.url}/{name}", opener=guarded)


@contextmanager
def _damage(name: str) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, LZMAError, RuntimeError) as error:
        cause = "it needs a password" if "password" in str(error) else error
        raise MetaphorError(f"{name} is not a readable archive: {cause}.") from None


@contextmanager
def _guarded(opener: Opener, name: str) -> Iterator[IO[bytes]]:
    with _damage(name), opener() as stream:
        yield stream


def _zipped(stream: IO[bytes], allowance: Allowance) -> Iterator[tuple[str, int, Opener]]:
    with zipfile.ZipFile(stream) as zipped:
        files = [member for member in zipped.infolist() if not member.is_dir()]
        allowance.spend(sum(member.file_size for member in files))  # zipfile reads no further.
        for member in files:
            yield member.filename, member.file_size, partial(zipped.open, member)


def _tarred(stream: IO[bytes], allowance: Allowance) -> Iterator[tuple[str, int, Opener]]:
    with tarfile.open(fileobj=stream, mode="r|*") as tar:
        for member in tar:
            allowance.spend(member.size + tarfile.BLOCKSIZE)
            if member.isfile() and (content := tar.extractfile(member)):
                with _copied(content, member.size) as opener:
                    yield member.name, member.size, opener
    while rest := stream.read(_IN_MEMORY):  # Only its end shows whether a compressed file is whole.
        allowance.spend(len(rest))


@contextmanager
def _copied(content: IO[bytes], size: int) -> Iterator[Opener]:
    """A tar archive is read once, in order, but a member is opened several times."""
    if size <= _IN_MEMORY:
        yield partial(io.BytesIO, content.read())
        return
    with tempfile.TemporaryDirectory(prefix="metaphor-") as folder:
        with open(path := f"{folder}/member", "wb") as copy:
            shutil.copyfileobj(content, copy)
        yield partial(paths.open_file, path)

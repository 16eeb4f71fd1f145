"""The path layer: every file, local or remote, is opened through here."""

from __future__ import annotations

import errno
import hashlib
import io
import json
import os
import re
import stat
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, TypeVar

from metaphor.errors import UnavailableError
from metaphor.store.secrecy import shown as shown

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

PathLike = str | os.PathLike[str]
Item = TypeVar("Item")
Result = TypeVar("Result")

# What each file system calls the value that changes when a file does.
_VERSION_FIELDS = ("ETag", "mtime", "modificationTime", "LastModified", "created")
_FILE_SCHEME = re.compile(r"^file://(/(?=[A-Za-z]:))?")
_READ_AHEAD = 1 << 20
_REQUESTS_AT_ONCE = 10


def absolute(path: PathLike) -> str:
    """A spelling of the path that means the same on an executor. Its parts are joined by "/"."""
    text = _FILE_SCHEME.sub("", os.fspath(path))
    if is_remote(text):
        scheme, _, rest = text.partition("://")
        return f"{scheme.lower().replace('s3a', 's3')}://{rest}".rstrip("/")
    return os.path.abspath(os.path.expanduser(text)).replace(os.path.sep, "/")


def is_remote(url: str) -> bool:
    return url.find("://") > 1  # One letter is a drive, as in C://corpus.


@contextmanager
def _remote(url: str) -> Iterator[tuple[AbstractFileSystem, str]]:
    from metaphor.store import remote  # Questions about a local run never pay for fsspec.

    connected = remote.connect(url)
    with remote.reaching(url):
        yield connected


class _RemoteReader(io.RawIOBase):
    """Tells a failure of the network from one of the code that reads."""

    def __init__(self, url: str) -> None:
        self._url = url
        with _remote(url) as (filesystem, path):
            self._file = filesystem.open(path, "rb", block_size=_READ_AHEAD)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, position: int, whence: int = 0) -> int:
        return int(self._file.seek(position, whence))

    def readinto(self, buffer: Any) -> int:
        from metaphor.store.remote import reaching

        with reaching(self._url):
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def open_file(url: str) -> IO[bytes]:
    """For reading."""
    return io.BufferedReader(_RemoteReader(url), 1 << 16) if is_remote(url) else open(url, "rb")


def read_bytes(url: str) -> bytes:
    if is_remote(url):
        with _remote(url) as (filesystem, path):
            return bytes(filesystem.cat_file(path))
    with open(url, "rb") as file:
        return file.read()


@contextmanager
def create(url: str) -> Iterator[IO[bytes]]:
    """A file to write. A remote one is sent whole at the end, so a request can be repeated."""
    if is_remote(url):
        yield (buffer := io.BytesIO())
        with _remote(url) as (filesystem, path):
            filesystem.pipe_file(path, buffer.getvalue())
        return
    try:
        os.makedirs(os.path.dirname(url), exist_ok=True)
        with open(url, "wb") as file:
            yield file
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise UnavailableError(
                f"Cannot write {url}: {error.strerror}. Free some space and run the command again."
            ) from None
        raise


def write_bytes(url: str, data: bytes) -> None:
    with create(url) as file:
        file.write(data)


def replace_bytes(url: str, data: bytes) -> None:
    """For a file with a fixed name. If writing fails, the old content stays."""
    if is_remote(url):
        return write_bytes(url, data)
    draft = os.path.join(os.path.dirname(url), attempt_name(".draft"))
    try:
        write_bytes(draft, data)
        return os.replace(draft, url)
    finally:
        remove(draft)


def make_durable(url: str) -> None:
    """Wait until a local file would outlive a power cut. A remote one does once it is written."""
    if not is_remote(url):
        # Windows syncs only a writable handle. Elsewhere the file may be an executor's own.
        with open(url, "r+b" if os.name == "nt" else "rb") as file:
            os.fsync(file.fileno())


def map_files(work: Callable[[Item], Result], items: Iterable[Item], near: str) -> list[Result]:
    """Work on many small files, several at a time if they are remote, as `near` is."""
    if not is_remote(near):
        return list(map(work, items))
    pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


def names_in(url: str) -> list[str]:
    """The sorted names directly inside a folder; none if there is no such folder."""
    try:
        if not is_remote(url):
            return sorted(os.listdir(url))
        with _remote(url) as (filesystem, path):
            entries = [entry.rstrip("/") for entry in filesystem.ls(path, detail=False)]
        return sorted({entry.rpartition("/")[2] for entry in entries if entry != path})
    except (FileNotFoundError, NotADirectoryError):
        return []


def files_under(url: str) -> dict[str, dict[str, Any]]:
    """The details of every file below a folder, by its path relative to the folder."""
    if not is_remote(url):
        return dict(sorted(_local_files(url, "", frozenset()).items()))
    try:
        with _remote(url) as (filesystem, path):
            flat = url.startswith("s3://")
            found = filesystem.find(path, detail=True) if flat else dict(_walk(filesystem, path))
    except FileNotFoundError:
        if names_in(url):
            raise  # Something inside it went away, so the listing is not whole.
        return {}
    below = len(path.rstrip("/")) + 1
    return {name[below:]: found[name] for name in sorted(found) if name[-1] != "/"}


def _walk(filesystem: AbstractFileSystem, path: str) -> Iterator[tuple[str, dict[str, Any]]]:
    # fsspec's own walk leaves out the folders that it fails to list.
    for info in filesystem.ls(path, detail=True):
        if info["type"] == "directory":
            yield from _walk(filesystem, info["name"])
        else:
            yield info["name"], info


def _local_files(folder: str, prefix: str, above: frozenset[str]) -> dict[str, dict[str, Any]]:
    # fsspec neither enters linked folders nor reports unreadable ones; either would lose text.
    real = os.path.realpath(folder)
    if real in above or not os.path.isdir(folder):
        return {}
    found = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                found.update(_local_files(entry.path, f"{prefix}{entry.name}/", above | {real}))
            elif entry.is_file() or not entry.name.startswith("."):
                try:
                    status = entry.stat()
                except FileNotFoundError:
                    if entry.is_symlink():
                        raise
                    continue  # It was deleted a moment ago.
                found[prefix + entry.name] = {"size": status.st_size, "mtime": status.st_mtime}
    return found


def details(url: str) -> dict[str, Any]:
    if is_remote(url):
        with _remote(url) as (filesystem, path):
            return dict(filesystem.info(path))
    status = os.stat(url)
    kind = "directory" if stat.S_ISDIR(status.st_mode) else "file"
    return {"type": kind, "size": status.st_size, "mtime": status.st_mtime}


def version(info: dict[str, Any]) -> str:
    """What tells this state of a file from its earlier ones."""
    stamp = next((info[field] for field in _VERSION_FIELDS if field in info), "")
    return f"{info['size']}:{stamp}"


def remove(url: str) -> None:
    with suppress(FileNotFoundError):  # Another run tidied it away first.
        if not is_remote(url):
            os.remove(url)
            return
        with _remote(url) as (filesystem, path):
            filesystem.rm_file(path)


def digest(*parts: object) -> str:
    """A short stable key for anything that JSON can spell."""
    spelled = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(spelled.encode()).hexdigest()[:20]


def attempt_name(key: str) -> str:
    """A name that no retry of a task, and no run beside this one, will also write."""
    return f"{key}-{uuid.uuid4().hex[:8]}"


def modified(info: dict[str, Any]) -> float:
    """When a file was written, in seconds since 1970; never, if its file system does not say."""
    if "modificationTime" in info:
        return float(info["modificationTime"]) / 1000
    stamp = info.get("mtime") or info.get("LastModified") or float("inf")
    return float(stamp.timestamp() if hasattr(stamp, "timestamp") else stamp)


def is_file(url: str) -> bool:
    try:
        return bool(details(url)["type"] == "file")
    except (FileNotFoundError, NotADirectoryError):
        return False

"""The path layer: every file, local or remote, is opened through here."""

from __future__ import annotations

import hashlib
import json
import os
import re
import uuid
from typing import IO, TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

PathLike = str | os.PathLike[str]

_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]*@")
# What each file system calls the value that changes when a file does.
_VERSION_FIELDS = ("ETag", "mtime", "modificationTime", "LastModified", "created")


def absolute(path: PathLike) -> str:
    """A spelling of the path that means the same on an executor."""
    text = os.fspath(path).removeprefix("file://")
    if "://" in text:
        return text.replace("s3a://", "s3://", 1).rstrip("/")
    return os.path.abspath(os.path.expanduser(text))


def shown(text: str) -> str:
    """The text without any user name and password that a URL in it holds."""
    return _CREDENTIALS.sub("", text)


def locate(url: str) -> tuple[AbstractFileSystem, str]:
    from fsspec.core import url_to_fs

    if "://" not in url:
        from fsspec.implementations.local import LocalFileSystem

        return LocalFileSystem(auto_mkdir=True), url
    return cast("tuple[AbstractFileSystem, str]", url_to_fs(url, use_listings_cache=False))


def open_file(url: str, mode: str = "rb") -> IO[bytes]:
    if "://" not in url and mode == "rb":
        return open(url, "rb")  # Queries on a local run never pay for importing fsspec.
    filesystem, path = locate(url)
    return cast("IO[bytes]", filesystem.open(path, mode))


def read_bytes(url: str) -> bytes:
    with open_file(url) as file:
        return file.read()


def write_bytes(url: str, data: bytes) -> None:
    with open_file(url, "wb") as file:
        file.write(data)


def names_in(url: str) -> list[str]:
    """The sorted names directly inside a folder; none if there is no such folder."""
    try:
        if "://" not in url:
            return sorted(os.listdir(url))
        filesystem, path = locate(url)
        entries = (entry.rstrip("/") for entry in filesystem.ls(path, detail=False))
        return sorted(entry.rpartition("/")[2] for entry in entries if entry != path)
    except (FileNotFoundError, NotADirectoryError):
        return []


def files_under(url: str) -> dict[str, dict[str, Any]]:
    """The details of every file below a folder, by its path relative to the folder."""
    if "://" not in url:
        return dict(sorted(_local_files(url, "", frozenset()).items()))
    filesystem, path = locate(url)
    found = filesystem.find(path, detail=True)
    return {name[len(path) + 1 :]: found[name] for name in sorted(found) if name[-1] != "/"}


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
                status = entry.stat()
                found[prefix + entry.name] = {"size": status.st_size, "mtime": status.st_mtime}
    return found


def details(url: str) -> dict[str, Any]:
    filesystem, path = locate(url)
    return dict(filesystem.info(path))


def version(info: dict[str, Any]) -> str:
    """What tells this state of a file from its earlier ones."""
    stamp = next((info[field] for field in _VERSION_FIELDS if field in info), "")
    return f"{info['size']}:{stamp}"


def remove(url: str) -> None:
    filesystem, path = locate(url)
    try:
        filesystem.rm_file(path)
    except FileNotFoundError:
        return  # Another run tidied it away first.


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
    filesystem, path = locate(url)
    return bool(filesystem.isfile(path))

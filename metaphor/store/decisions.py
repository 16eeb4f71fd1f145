"""The store of decisions: a log of changes, in files that are written once and never edited.

Each change gets a file of its own, so two tabs, two servers or a kill cannot damage another's
work, on any file system. Files are gathered into one from time to time.
"""

import json
import time
import uuid
from functools import lru_cache
from typing import Any

from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.folder import RunFolder

DECISIONS = "decisions"
_GATHERED_FROM = 200  # files

Entry = dict[str, Any]  # Its `kind` says what else it has; analysis/codes.py reads them.
Change = dict[str, Any]  # `id`, `time`, `coder`, and the `entries` that are undone together


def read_changes(folder: RunFolder) -> list[Change]:
    """The oldest first."""
    while True:
        urls = _urls(folder)
        try:
            return _changes_in(urls, folder)
        except FileNotFoundError:
            if urls == _urls(folder):  # Otherwise they were gathered meanwhile.
                raise


def add_change(folder: RunFolder, coder: str, entries: list[Entry], name: str = "") -> Change:
    """It is on disk when this returns. A change sent twice under one `name` is kept once."""
    earlier = read_changes(folder)
    if same := [change for change in earlier if change["id"] == name]:
        return same[0]
    # Later changes must sort later, even if they come from a machine whose clock is behind.
    now = max(time.time(), earlier[-1]["time"] + 1e-3 if earlier else 0)
    change = {"id": name or uuid.uuid4().hex, "time": now, "coder": coder, "entries": entries}
    _write(folder, [change])
    if len(urls := _urls(folder)) >= _GATHERED_FROM:
        _gather(folder, urls)
    return change


def _gather(folder: RunFolder, urls: list[str]) -> None:
    """A file goes only once its changes are safe in another, and a change in two counts once."""
    try:
        whole = [url for url in urls if _read(url)]
        _write(folder, _changes_in(whole, folder))
    except FileNotFoundError:  # Someone else is at it.
        return
    paths.map_files(paths.remove, whole, folder.url)


def _write(folder: RunFolder, changes: list[Change]) -> None:
    url = folder / f"{DECISIONS}/{paths.attempt_name(str(time.time_ns()))}.json"
    paths.replace_bytes(url, json.dumps(changes, ensure_ascii=False).encode())
    paths.make_durable(url)


def _urls(folder: RunFolder) -> list[str]:
    names = paths.names_in(folder / DECISIONS)
    return [folder / f"{DECISIONS}/{n}" for n in names if n.endswith(".json") and n[0] != "."]


def _changes_in(urls: list[str], folder: RunFolder) -> list[Change]:
    files = paths.map_files(_read, urls, folder.url)
    distinct = {change["id"]: change for changes in files for change in changes}
    return sorted(distinct.values(), key=lambda change: (change["time"], change["id"]))


def _read(url: str) -> list[Change]:
    try:
        return _whole(url)
    except EOFError:  # HDFS shows a file before it has content.
        return []


@lru_cache(2 * _GATHERED_FROM)
def _whole(url: str) -> list[Change]:
    if not (content := paths.read_bytes(url)):
        raise EOFError
    try:
        return list(json.loads(content))
    except ValueError:
        raise MetaphorError(
            f"{paths.shown(url)} is damaged. Restore it from a backup, or move it out of its "
            "folder to go on without the decisions in it."
        ) from None

"""Who is updating a run folder, and how the updates that did not finish ended.

A note in `updates/` is no lock: it never keeps another update out. It only keeps tidying away
from files that a live update may be about to publish.
"""

import os
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.folder import RunFolder
from metaphor.store.receipts import read_json, write_json

_BEAT = 30  # seconds between two signs of life
_SILENCE = 15 * 60  # after which an update on another machine counts as dead


class Activity(NamedTuple):
    url: str
    started: float
    state: str  # updating, failed or interrupted
    error: str | None


@contextmanager
def announced(folder: RunFolder) -> Iterator[str]:
    """Keep a note in the folder for as long as an update runs. Yields the note's URL."""
    url = folder / f"updates/{paths.attempt_name('update')}.json"
    note = {"started": time.time(), "machine": _machine(), "process": os.getpid()}
    write_json(url, note)
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(_BEAT):
            with suppress(MetaphorError, OSError):
                write_json(url, note)

    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        try:
            yield url
        finally:
            stop.set()
            heart.join()
    except BaseException as error:
        # Another exception's text may hold anything, credentials included.
        cause = str(error) if isinstance(error, MetaphorError) else type(error).__name__
        with suppress(MetaphorError, OSError):
            write_json(url, note | {"error": paths.shown(cause)})
        raise
    paths.remove(url)


def activities(folder: RunFolder) -> list[Activity]:
    """Oldest first."""
    found = []
    for name, info in paths.files_under(folder / "updates").items():
        url, written = folder / f"updates/{name}", paths.modified(info)
        note = read_json(url) or {}  # It may be in the middle of a beat.
        if "error" in note:
            state = "failed"
        else:
            alive = written > time.time() - _SILENCE and not _has_exited(note)
            state = "updating" if alive else "interrupted"
        found.append(Activity(url, note.get("started", written), state, note.get("error")))
    return sorted(found, key=lambda activity: activity.started)


def _machine() -> str:
    """What process numbers are unique in. Containers can share a host's name."""
    namespace = "/proc/self/ns/pid"
    return paths.digest(platform.node(), os.path.islink(namespace) and os.readlink(namespace))


def _has_exited(note: dict[str, Any]) -> bool:
    from psutil import pid_exists

    return note.get("machine") == _machine() and not pid_exists(note["process"])

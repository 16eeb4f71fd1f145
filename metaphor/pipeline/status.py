"""`status`: the state of a run folder, and what its last update changed."""

from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from metaphor.store import paths, snapshots
from metaphor.store.activity import activities
from metaphor.store.folder import MARKER, RunFolder
from metaphor.store.reader import StoredRun

_TEXT, _TEXTS, _NUMBER = pa.string(), pa.list_(pa.string()), pa.int64()
FILE_CHANGES = ("added_files", "changed_files", "removed_files")
_SCHEMA = pa.schema(
    dict.fromkeys(("run", "state", "published", "snapshot", "frozen_at"), _TEXT)
    | dict.fromkeys(("update", "update_started", "update_error"), _TEXT)
    | dict.fromkeys(("number", "documents", "tokens", "mappings"), _NUMBER)
    | dict.fromkeys(("documents_change", "tokens_change", *FILE_CHANGES), _NUMBER)
    | dict.fromkeys((f"{name}_listed" for name in FILE_CHANGES), _TEXTS)
    | dict.fromkeys(("stages_redone", "new_mappings", "vanished_mappings", "snapshots"), _TEXTS)
)


def status(path: paths.PathLike) -> pa.Table:
    """One row. It also describes a folder that has no result yet."""
    folder, row = RunFolder(path), dict[str, Any](state="unfinished")
    if folder.latest() or MARKER not in paths.names_in(folder.url):
        run = StoredRun.open(path)
        folder, row = run.folder, _result(run)
    row |= {
        "run": str(folder),
        "snapshots": snapshots.snapshot_names(folder),
        "frozen_at": snapshots.frozen_at(folder),
    }
    if found := activities(folder):
        last = next((each for each in reversed(found) if each.state == "updating"), found[-1])
        row |= {
            "update": last.state,
            "update_started": _time(last.started),
            "update_error": last.error,
        }
    return pa.Table.from_pylist([row], _SCHEMA)


def _result(run: StoredRun) -> dict[str, Any]:
    manifest, read = run.manifest, run.counters("extract")
    row = {
        "state": "complete" if "mappings" in run.tables else "partial",
        "number": manifest["number"],
        "published": _time(manifest["published"]),
        "snapshot": manifest.get("snapshot"),
        "documents": read["documents"],
        "tokens": read["tokens"],
        "mappings": run.counters("mappings").get("mappings"),
    }
    if changes := manifest.get("changes"):
        row |= {name: changes[name]["count"] for name in FILE_CHANGES}
        row |= {f"{name}_listed": changes[name]["examples"] for name in FILE_CHANGES}
        row |= {f"{unit}_change": changes[unit] for unit in ("documents", "tokens")}
        row |= {name: changes[name] for name in ("new_mappings", "vanished_mappings")}
        row["stages_redone"] = changes["stages"]
    return row


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")

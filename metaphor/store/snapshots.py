"""Named snapshots: copies of a manifest, whose files are never tidied away."""

import re
import time

from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.annotations import read_annotations
from metaphor.store.folder import Manifest, RunFolder
from metaphor.store.receipts import read_json, write_json

_NAME = re.compile(r"\w[\w.-]{0,99}")
_FROZEN = "frozen.json"


def snapshot_names(folder: RunFolder) -> list[str]:
    names = paths.names_in(folder / "snapshots")
    return [name.removesuffix(".json") for name in names if name.endswith(".json")]


def read_snapshot(folder: RunFolder, name: str) -> Manifest:
    if _NAME.fullmatch(name) and (manifest := folder.manifest(f"snapshots/{name}.json")):
        return manifest
    names = ", ".join(snapshot_names(folder)) or "none"
    raise MetaphorError(f"{folder} has no snapshot '{name}'. Its snapshots: {names}.")


def save_snapshot(folder: RunFolder, manifest: Manifest, name: str) -> None:
    """A name may be cited, so it never comes to mean another result."""
    if not _NAME.fullmatch(name):
        raise MetaphorError(
            f"'{name}' cannot name a snapshot. Use letters, digits, '.', '-' and '_'."
        )
    kept = {"annotations": read_annotations(folder, manifest)}
    if earlier := folder.manifest(file := f"snapshots/{name}.json"):
        if (earlier["stages"], earlier["annotations"]) != (manifest["stages"], kept["annotations"]):
            raise MetaphorError(
                f"{folder} has a snapshot '{name}' of another result. Choose a new name."
            )
        return
    write_json(folder / file, {**manifest, **kept, "snapshot": name, "saved": time.time()})
    paths.make_durable(folder / file)


def frozen_at(folder: RunFolder) -> str | None:
    """The snapshot whose concepts every update keeps."""
    if content := read_json(folder / _FROZEN):
        return str(content["snapshot"])
    if paths.is_file(folder / _FROZEN):
        raise MetaphorError(f"{folder}/{_FROZEN} is damaged. Run `metaphor freeze` again.")
    return None


def set_frozen(folder: RunFolder, name: str | None) -> None:
    if name:
        write_json(folder / _FROZEN, {"snapshot": name})
    else:
        paths.remove(folder / _FROZEN)

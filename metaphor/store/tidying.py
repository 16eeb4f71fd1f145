"""Deleting the files that no result needs any more."""

import time

from metaphor.store import paths, receipts
from metaphor.store.activity import activities
from metaphor.store.folder import RunFolder, files_of
from metaphor.store.snapshots import snapshot_names

GRACE_SECONDS = 24 * 3600
_OWN_FOLDERS = ("parsed", "parts", "tables")


def tidy(folder: RunFolder, own_note: str = "", grace: float = GRACE_SECONDS) -> None:
    """Delete what no manifest has listed for `grace` seconds, so that open readers finish.

    An update announces itself and then reads receipts; this deletes receipts and then looks for
    updates. So either the update never finds the old work, or its data is spared.
    """

    def others_at_work() -> bool:
        return any(a.state == "updating" and a.url != own_note for a in activities(folder))

    for activity in activities(folder):
        if activity.state != "updating":
            paths.remove(activity.url)
    if others_at_work():
        return
    horizon = time.time() - grace
    needed, outdated = _needed(folder, horizon)
    unneeded = {
        f"{own}/{name}"
        for own in _OWN_FOLDERS
        for name, info in paths.files_under(folder / own).items()
        if f"{own}/{name}" not in needed and paths.modified(info) <= horizon
    }
    first = {file for file in unneeded if f"/{receipts.FOLDER}/" in file}
    _remove(folder, first | outdated)
    if unneeded and not others_at_work():
        # An update may have come and gone meanwhile.
        _remove(folder, unneeded - first - _needed(folder, horizon)[0])


def _needed(folder: RunFolder, horizon: float) -> tuple[set[str], set[str]]:
    """The files of snapshots and of recent results; and the manifests of older ones."""
    needed, outdated, past = set[str](), set[str](), False
    for name in reversed(paths.names_in(folder / "manifests")):
        if past:
            outdated.add(f"manifests/{name}")
        elif manifest := folder.manifest(f"manifests/{name}"):
            needed |= files_of(manifest)
            past = manifest["published"] <= horizon
    for name in snapshot_names(folder):
        if manifest := folder.manifest(f"snapshots/{name}.json"):
            needed |= files_of(manifest)
    return needed, outdated


def _remove(folder: RunFolder, files: set[str]) -> None:
    paths.map_files(paths.remove, [folder / file for file in files], folder.url)

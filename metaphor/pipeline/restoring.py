"""`restore`: making an earlier result current again."""

from metaphor.analysis.judgement import tie_to_text
from metaphor.errors import MetaphorError
from metaphor.pipeline.changes import changes_between
from metaphor.pipeline.migration import upgraded
from metaphor.pipeline.reporting import refresh_report
from metaphor.store import paths, snapshots
from metaphor.store.activity import announced
from metaphor.store.folder import Manifest, files_of
from metaphor.store.reader import StoredRun

_OF_A_SNAPSHOT = ("snapshot", "saved", "annotations")


def restore(path: paths.PathLike, name: str | None = None) -> StoredRun:
    """Publish a snapshot again or, without one, the result before the current one.

    The researcher's judgement stays as it is now.
    """
    named = StoredRun.open(path)
    folder, name = named.folder, name or named.manifest.get("snapshot")
    current = StoredRun.open(folder.url)
    manifest = snapshots.read_snapshot(folder, name) if name else _before(current)
    with announced(folder):  # From here on, no other update tidies its files away.
        if lost := folder.missing(files_of(manifest)):
            raise MetaphorError(f"That result has lost its file {folder}/{min(lost)}.")
        manifest = upgraded(StoredRun(folder, manifest), lambda _: None).manifest
        manifest = {key: value for key, value in manifest.items() if key not in _OF_A_SNAPSHOT}
        manifest["anchors"] = tie_to_text(current)
        manifest["changes"] = changes_between(current, StoredRun(folder, manifest)) | {"stages": []}
        restored = StoredRun(folder, folder.publish(manifest))
    if "mappings" in restored.tables and paths.is_file(folder / "report.html"):
        refresh_report(restored)
    return restored


def _before(run: StoredRun) -> Manifest:
    folder = run.folder
    files = [f"manifests/{name}" for name in paths.names_in(folder / "manifests")]
    files += [f"snapshots/{name}.json" for name in snapshots.snapshot_names(folder)]
    for manifest in filter(None, map(folder.manifest, files)):
        if manifest["number"] == run.manifest["number"] - 1:
            return manifest
    names = ", ".join(snapshots.snapshot_names(folder)) or "none"
    raise MetaphorError(f"{folder} does not hold the result before. Its snapshots: {names}.")

"""The run folder: immutable files, and numbered manifests that say which are current."""

import json
import time
from typing import Any

from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.receipts import read_json

FORMAT = 1
MARKER = "METAPHOR-RUN"
GRACE_SECONDS = 24 * 3600
_OWN_FOLDERS = ("parsed", "parts", "tables")

Manifest = dict[str, Any]


class RunFolder:
    def __init__(self, path: paths.PathLike) -> None:
        self.url = paths.absolute(path)

    def __str__(self) -> str:
        return paths.shown(self.url)

    def __truediv__(self, name: str) -> str:
        return f"{self.url}/{name}"

    def claim(self) -> None:
        """Mark the folder as a run, unless it holds something else."""
        names = [name for name in paths.names_in(self.url) if name != ".DS_Store"]
        if MARKER in names:
            return
        if names or paths.is_file(self.url):
            raise MetaphorError(
                f"{self} exists and is not a run folder, so nothing was written. "
                "Give --out a new or empty folder."
            )
        paths.write_bytes(self / MARKER, b"A metaphor run. The newest manifest lists its files.\n")

    def latest(self) -> Manifest | None:
        """The newest whole manifest."""
        for name in reversed(paths.names_in(self / "manifests")):
            if manifest := read_json(self / f"manifests/{name}"):
                if manifest["format"] > FORMAT:
                    raise MetaphorError(
                        f"{self} was written by a newer metaphor. Upgrade to open it."
                    )
                return manifest
        return None

    def publish(self, manifest: Manifest) -> Manifest:
        """Make a result current. Every file that it lists must be written already."""
        numbers = [name.partition("-")[0] for name in paths.names_in(self / "manifests")]
        number = max(map(int, filter(str.isdigit, numbers)), default=0) + 1
        manifest = {**manifest, "format": FORMAT, "number": number, "published": time.time()}
        name = paths.attempt_name(f"{number:06}")
        paths.write_bytes(self / f"manifests/{name}.json", json.dumps(manifest, indent=1).encode())
        return manifest

    def tidy(self, grace: float = GRACE_SECONDS) -> None:
        """Delete what no manifest has listed for `grace` seconds, so that open readers finish."""
        horizon, needed, outdated = time.time() - grace, set[str](), False
        for name in reversed(paths.names_in(self / "manifests")):
            if outdated:
                paths.remove(self / f"manifests/{name}")
            elif manifest := read_json(self / f"manifests/{name}"):
                needed.update(file for s in manifest["stages"].values() for file in s["files"])
                outdated = manifest["published"] <= horizon
        for folder in _OWN_FOLDERS:
            for name, info in paths.files_under(self / folder).items():
                if f"{folder}/{name}" not in needed and paths.modified(info) <= horizon:
                    paths.remove(self / f"{folder}/{name}")

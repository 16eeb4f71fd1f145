"""The run folder: immutable files, and numbered manifests that say which are current."""

import time
from collections.abc import Iterable
from typing import Any

from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.receipts import read_json, write_json

FORMAT = 2
MARKER = "METAPHOR-RUN"

Manifest = dict[str, Any]


def files_of(manifest: Manifest) -> set[str]:
    return {file for stage in manifest["stages"].values() for file in stage["files"]}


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
            if manifest := self.manifest(f"manifests/{name}"):
                return manifest
        return None

    def manifest(self, file: str) -> Manifest | None:
        manifest = read_json(self / file)
        if manifest and manifest["format"] > FORMAT:
            raise MetaphorError(f"{self} was written by a newer metaphor. Upgrade to open it.")
        return manifest

    def missing(self, files: Iterable[str]) -> set[str]:
        wanted = set(files)
        folders = {file.rpartition("/")[0] for file in wanted}
        return wanted - {f"{f}/{name}" for f in folders for name in paths.names_in(self / f)}

    def publish(self, manifest: Manifest) -> Manifest:
        """Make a result current. Every file that it lists must be written already."""
        numbers = [name.partition("-")[0] for name in paths.names_in(self / "manifests")]
        number = max(map(int, filter(str.isdigit, numbers)), default=0) + 1
        manifest = {**manifest, "format": FORMAT, "number": number, "published": time.time()}
        url = self / f"manifests/{paths.attempt_name(f'{number:06}')}.json"
        write_json(url, manifest)
        paths.make_durable(url)
        return manifest

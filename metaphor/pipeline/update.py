"""One update of a run folder: stages are reused or built, and then published together."""

import importlib.metadata
import platform
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from metaphor.store import paths
from metaphor.store.folder import RunFolder
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage

_LIBRARIES = ("metaphor", "pyspark", "dask", "numpy", "scipy", "numba", "pyarrow", "spacy")


class Update:
    def __init__(self, folder: RunFolder, description: dict[str, Any]) -> None:
        self.folder = folder
        latest = folder.latest()
        self.previous = StoredRun(folder, latest) if latest else None
        self.manifest: dict[str, Any] = {**description, "stages": {}}
        self.built: list[str] = []

    @property
    def so_far(self) -> StoredRun:
        """The run as the stages up to now have made it."""
        return StoredRun(self.folder, self.manifest)

    def stage(self, name: str, depends_on: object, build: Callable[[Stage], None]) -> Stage:
        """The published stage if it was made from the same things, or else a new one."""
        key = paths.digest(name, depends_on)
        earlier = self.previous.manifest["stages"].get(name) if self.previous else None
        if earlier and earlier["key"] == key and self._intact(earlier["files"]):
            stage = Stage(**earlier)
        else:
            stage, started = Stage(key), time.perf_counter()
            build(stage)
            stage.seconds = round(time.perf_counter() - started, 2)
            self.built.append(name)
        self.manifest["stages"][name] = asdict(stage)
        return stage

    def _intact(self, files: list[str]) -> bool:
        folders = {file.rpartition("/")[0] for file in files}
        present = {f"{f}/{name}" for f in folders for name in paths.names_in(self.folder / f)}
        return present.issuperset(files)

    def publish(self) -> StoredRun:
        previous = self.previous.manifest if self.previous else {}
        if self.built or any(previous.get(key) != value for key, value in self.manifest.items()):
            previous = self.folder.publish({**self.manifest, "versions": _versions()})
        self.folder.tidy()
        return StoredRun(self.folder, previous)


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in _LIBRARIES:
        try:
            versions[library] = importlib.metadata.version(library)
        except importlib.metadata.PackageNotFoundError:
            continue
    return versions

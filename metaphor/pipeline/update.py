"""One update of a run folder: stages are reused or built, and then published together."""

import importlib.metadata
import platform
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from metaphor import __version__
from metaphor.analysis.judgement import tie_to_text
from metaphor.errors import UnavailableError
from metaphor.pipeline.changes import changes_between
from metaphor.store import paths, receipts
from metaphor.store.folder import RunFolder, files_of
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage

_LIBRARIES = (
    "pyspark dask numpy scipy numba pyarrow spacy onnxruntime scikit-learn simplemma".split()
)


class Update:
    def __init__(
        self, folder: RunFolder, previous: StoredRun | None, description: dict[str, Any]
    ) -> None:
        self.folder, self.previous = folder, previous
        self.manifest: dict[str, Any] = {**description, "stages": {}}
        self.built: list[str] = []

    @property
    def so_far(self) -> StoredRun:
        """The run as the stages up to now have made it."""
        return StoredRun(self.folder, self.manifest)

    def stage(self, name: str, depends_on: object, build: Callable[[Stage], None]) -> Stage:
        """A stage that was made from the same things, published or not; or else a new one."""
        key = paths.digest(name, depends_on)
        receipt = self.folder / f"tables/{receipts.FOLDER}/{name}-{key}.json"
        earlier = self._published.get(name)
        if not earlier or earlier["key"] != key or self.folder.missing(earlier["files"]):
            earlier = receipts.read_json(receipt)
            earlier = None if not earlier or self.folder.missing(earlier["files"]) else earlier
        if earlier:
            stage = Stage(**earlier)
        else:
            stage, started = Stage(key), time.perf_counter()
            build(stage)
            stage.seconds = round(time.perf_counter() - started, 2)
            for file in set(stage.files) - set(self._published.get(name, {}).get("files", ())):
                paths.make_durable(self.folder / file)
            receipts.write_json(receipt, asdict(stage))
            self.built.append(name)
        self.manifest["stages"][name] = asdict(stage)
        return stage

    def keys(self, *stages: str) -> list[str]:
        return [self.manifest["stages"][name]["key"] for name in stages]

    def keep(self, name: str, run: StoredRun) -> Stage:
        """Take a stage over from another result in the same folder."""
        self.manifest["stages"][name] = run.manifest["stages"][name]
        return Stage(**run.manifest["stages"][name])

    @property
    def _published(self) -> dict[str, Any]:
        return dict(self.previous.manifest["stages"]) if self.previous else {}

    @property
    def changed(self) -> list[str]:
        """The stages that differ from the published ones."""
        stages = self.manifest["stages"]
        return [name for name in stages if stages[name] != self._published.get(name)]

    def publish(self) -> StoredRun:
        if self.previous and all(
            self.previous.manifest.get(key) == self.manifest.get(key)
            for key in (*self.manifest, "frozen_at")
        ):
            return self.previous
        changes = changes_between(self.previous, self.so_far) | {"stages": self.changed}
        if lost := self.folder.missing(files_of(self.manifest)):
            raise UnavailableError(
                f"{self.folder}/{min(lost)} was deleted during the update, so nothing was "
                "published. Run the command again."
            )
        anchors = tie_to_text(self.previous) if self.previous else {}
        manifest = {
            **self.manifest,
            "changes": changes,
            "anchors": anchors,
            "versions": _versions(),
        }
        return StoredRun(self.folder, self.folder.publish(manifest))


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "metaphor": __version__}
    for library in _LIBRARIES:
        try:
            versions[library] = importlib.metadata.version(library)
        except importlib.metadata.PackageNotFoundError:
            continue
    return versions

"""Reading one published result of a run."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.folder import MARKER, Manifest, RunFolder
from metaphor.store.parquet import groups_holding, open_table, read_table
from metaphor.store.snapshots import read_snapshot


class StoredRun:
    """The files of one manifest. A later update of the folder does not change what it shows."""

    def __init__(self, folder: RunFolder, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest

    @classmethod
    def open(cls, path: paths.PathLike) -> "StoredRun":
        """A run's current result or, as RUN@NAME, one of its snapshots."""
        folder = RunFolder(path)
        if manifest := folder.latest():
            return cls(folder, manifest)
        url, _, name = folder.url.rpartition("@")
        if url and "/" not in name and MARKER in paths.names_in(url):
            return cls(RunFolder(url), read_snapshot(RunFolder(url), name))
        if MARKER in paths.names_in(folder.url):
            raise MetaphorError(f"The run in {folder} has not finished. Run its command again.")
        raise MetaphorError(
            f"{folder} is not a run. Make one with `metaphor run` or `metaphor demo`."
        )

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.manifest["settings"])

    @property
    def tables(self) -> dict[str, list[str]]:
        stages = self.manifest["stages"].values()
        return {name: files for stage in stages for name, files in stage["tables"].items()}

    def has(self, name: str) -> bool:
        """The manifest lists the table, and none of its files is lost."""
        return name in self.tables and not self.folder.missing(self.tables[name])

    def counters(self, stage: str) -> dict[str, Any]:
        return dict(self.manifest["stages"].get(stage, {}).get("counters", {}))

    def urls(self, name: str) -> list[str]:
        if name not in self.tables:
            state = "no mappings" if "profiles" in self.tables else "only counts"
            raise MetaphorError(
                f"{self.folder} holds {state} so far. Finish it with `metaphor run`, given the "
                "same input and --out."
            )
        return [self.folder / file for file in self.tables[name]]

    def read(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        return pa.concat_tables(read_table(url, columns, threads=True) for url in self.urls(name))

    def batches(self, name: str) -> Iterator[pa.Table]:
        """A table in bounded pieces; at least one, so that its columns are known."""
        for url in self.urls(name):
            with open_table(url) as file:
                for group in range(file.num_row_groups):
                    yield file.read_row_group(group)
                if not file.num_row_groups:
                    yield file.read()

    def rows_of(self, name: str, values: Sequence[Any]) -> pa.Table:
        """The rows whose first column, by which the table is sorted, has one of the values."""
        found = []
        for url in self.urls(name):
            with open_table(url) as file:
                table = file.read_row_groups(groups_holding(file, [(v, v) for v in values]))
            first = table.column(0)
            found.append(table.filter(pc.is_in(first, pa.array(values, first.type))))
        return pa.concat_tables(found)

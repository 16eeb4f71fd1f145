"""What a finished stage leaves in the manifest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from metaphor.store import paths
from metaphor.store.folder import RunFolder
from metaphor.store.parquet import write_table


def tally(items: Sequence[object], most: int = 5) -> dict[str, Any]:
    """A counter for the summary: how many there are, and the first few."""
    return {"count": len(items), "examples": [str(item) for item in items[:most]]}


@dataclass
class Stage:
    """`key` covers the stage's inputs, settings and version. Paths are relative to the run."""

    key: str
    tables: dict[str, list[str]] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)  # all that it needs, its tables included
    counters: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0

    def add(self, name: str, file: str) -> None:
        self.tables.setdefault(name, []).append(file)
        self.files.append(file)

    def write(self, folder: RunFolder, name: str, table: pa.Table, **options: Any) -> None:
        file = f"tables/{name}-{paths.attempt_name(self.key[:12])}.parquet"
        write_table(folder / file, table, **options)
        self.add(name, file)

"""An open run. Its answers are Arrow tables for the commands, and DataFrames for Python."""

from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar

import pyarrow as pa

from metaphor.analysis.expressions import Expressions
from metaphor.analysis.methods import Methods
from metaphor.api import conversion
from metaphor.pipeline.migration import upgraded
from metaphor.store.annotations import read_annotations
from metaphor.store.paths import PathLike
from metaphor.store.reader import StoredRun

Rows = TypeVar("Rows")


class Opened(Generic[Rows]):
    def __init__(self, stored: StoredRun, note: Callable[[str], None] = conversion.note) -> None:
        """`note` is told what the asker should know beside an answer."""
        self.stored, self._note = upgraded(stored, note), note
        self.manifest = self.stored.manifest
        self._annotations: dict[str, Any] = {}
        self._kept: Methods | None = None

    @classmethod
    def open(cls, path: PathLike, note: Callable[[str], None] = conversion.note) -> Self:
        return cls(StoredRun.open(path), note)

    def _give(self, table: pa.Table) -> Rows:
        raise NotImplementedError

    @property
    def _methods(self) -> Methods:
        """What was worked out is kept, until the researcher's judgement changes."""
        found = read_annotations(self.stored.folder, self.manifest)
        if self._kept is None or found != self._annotations:
            before = self._kept and self._kept.expressions
            fresh = before.rejudged() if before else Expressions(self.stored, self._note)
            self._annotations, self._kept = found, Methods(fresh)
        return self._kept

    @property
    def expressions(self) -> Expressions:
        """The table behind every answer."""
        return self._methods.expressions

"""Between Python's callers and the rest: lists, notes and DataFrames."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from metaphor.errors import MetaphorError
from metaphor.store.paths import PathLike

if TYPE_CHECKING:
    import pandas as pd

Paths = PathLike | Sequence[PathLike]


def several(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def check_top(top: int | None) -> None:
    if top is not None and top < 1:
        raise MetaphorError("top must be at least 1.")


def note(message: str) -> None:
    print(message, file=sys.stderr)


def frame(table: pa.Table) -> pd.DataFrame:
    import pandas as pd  # Commands never come here, and it takes longer than their answers.

    result = table.to_pandas()
    for field in table.schema:
        if pa.types.is_list(field.type):  # Lists, not the arrays that Arrow would give.
            result[field.name] = pd.Series(table[field.name].to_pylist(), dtype=object)
    return result

"""Between Python's callers and the rest: lists, notes and DataFrames."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from metaphor.store.paths import PathLike

Paths = PathLike | Sequence[PathLike]


def several(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def note(message: str) -> None:
    print(message, file=sys.stderr)


def frame(table: pa.Table) -> pd.DataFrame:
    result = table.to_pandas()
    for field in table.schema:
        if pa.types.is_list(field.type):  # Lists, not the arrays that Arrow would give.
            result[field.name] = pd.Series(table[field.name].to_pylist(), dtype=object)
    return result

"""Parquet files, through the path layer."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile, ParquetWriter

from metaphor.errors import MetaphorError
from metaphor.store import paths


def write_table(url: str, table: pa.Table, rows_per_group: int = 1 << 16, **options: Any) -> None:
    options = {"compression": "zstd", **options}
    with paths.create(url) as file, ParquetWriter(file, table.schema, **options) as writer:
        writer.write_table(table, rows_per_group)


@contextmanager
def open_table(url: str, whole: bool = False) -> Iterator[ParquetFile]:
    """A remote file that will be read `whole` is fetched in one request."""
    try:
        if not paths.is_remote(url):
            source = pa.OSFile(url)
        else:
            source = pa.BufferReader(paths.read_bytes(url)) if whole else paths.open_file(url)
        with source:
            yield ParquetFile(source)
    except (FileNotFoundError, pa.ArrowInvalid) as error:
        raise MetaphorError(
            f"{paths.shown(url)} is missing or damaged ({paths.shown(str(error))}). "
            "Open the run again if it was updated; otherwise run the job into a new folder."
        ) from None


def read_table(url: str, columns: Sequence[str] | None = None, threads: bool = False) -> pa.Table:
    with open_table(url, whole=True) as file:
        return file.read(columns, use_threads=threads)


def groups_holding(file: ParquetFile, ranges: Sequence[tuple[Any, Any]]) -> list[int]:
    """The row groups whose first column may hold a value in one of the closed ranges."""
    groups = []
    for number in range(file.num_row_groups):
        seen = file.metadata.row_group(number).column(0).statistics
        if seen is None or not seen.has_min_max:
            groups.append(number)
            continue
        least, most = seen.min, seen.max
        if any(low <= most and least <= high for low, high in ranges):
            groups.append(number)
    return groups

"""Tables as CSV and JSON text, a piece at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

import pyarrow as pa

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_lines(tables: Iterable[pa.Table], separator: str = ",") -> Iterator[str]:
    for number, table in enumerate(tables):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator="\n")
        if number == 0:
            writer.writerow(map(_cell, table.column_names))
        writer.writerows(zip(*map(_cells, table), strict=True))
        yield text.getvalue()


def _cells(column: pa.ChunkedArray) -> Iterable[object]:
    values = column.to_pylist()
    return values if pa.types.is_primitive(column.type) else map(_cell, values)


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    elif isinstance(value, bytes):
        value = value.hex()
    # A spreadsheet would run corpus text that starts like a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def json_lines(tables: Iterable[pa.Table]) -> Iterator[str]:
    """One array, with an object on each line."""
    encode, opening = json.JSONEncoder(ensure_ascii=False, default=bytes.hex).encode, "[\n"
    for table in tables:
        if len(table):
            yield opening + ",\n".join(map(encode, table.to_pylist()))
            opening = ",\n"
    yield "[]\n" if opening == "[\n" else "\n]\n"

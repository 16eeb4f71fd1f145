"""The documents table: each document with its own metadata and its row of a metadata table."""

import json
import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from metaphor.corpus.fields import Column, Conventions, cell, read_fields
from metaphor.corpus.joining import ID_COLUMNS, Named, join
from metaphor.corpus.naming import INPUT_FOLDER, folder_fields
from metaphor.corpus.sheets import Sheet, column_key, read_sheet
from metaphor.store.stage import tally

# Names that the tables made from documents use themselves.
_RESERVED = frozenset(
    "id document sentence sentences tokens text noun relation predicate preposition count "
    "source target score before after marked noun_start noun_end predicate_start "
    "predicate_end".split()
)


def read_metadata(path: str, encoding: str, lang: str) -> Sheet:
    def is_header(keys: list[str]) -> bool:
        return sum(map(bool, keys)) > 1 and any(key in ID_COLUMNS for key in keys)

    return read_sheet(
        path,
        is_header,
        "a column named id, and others beside it",
        encoding,
        "--set metadata_encoding=",
        lang,
    )


def merged(sheets: list[Sheet]) -> Sheet:
    """ParlaMint has a table for each sitting."""
    header = list(dict.fromkeys(title for sheet in sheets for title in sheet.header))
    records = (dict(zip(sheet.header, row, strict=True)) for sheet in sheets for row in sheet.rows)
    rows = [[record.get(title, "") for title in header] for record in records]
    name = sheets[0].name + (" and the tables beside it" if len(sheets) > 1 else "")
    return Sheet(name, header, rows, [line for sheet in sheets for line in sheet.lines])


def documents_table(
    origins: pa.Table,
    sheet: Sheet | None,
    left_out: Sequence[Named],
    folders: Mapping[str, str],
    conventions: Conventions,
) -> tuple[pa.Table, dict[str, Any]]:
    """The table, and what did not match or could not be read. `folders` is by file name."""
    records = [own_metadata(text) for text in origins["metadata"].to_pylist()]
    columns = (origins[name].to_pylist() for name in ("id", "file", "tokens"))
    documents = []
    for record, name, counted_file, tokens in zip(records, *columns, strict=True):
        file = str(record.setdefault("file", counted_file))
        inner = str(record.pop(INPUT_FOLDER, ""))
        if counted_file not in folders:  # The run parsed it.
            folder = posixpath.join(folders.get(file, ""), inner).rstrip("/")
        else:
            folder = inner or folders[counted_file]
        documents.append(Named(name, file, folder, tokens, str(record.get("transcript", ""))))
    for key, values in folder_fields([document.folder for document in documents]).items():
        for record, value in zip(records, values, strict=True):
            record.setdefault(key, value)
    rows, report = join([*documents, *left_out], sheet) if sheet else ({}, {})

    # A file of one document shows nothing of how it writes numbers and dates, so those are pooled.
    sizes = Counter(document.file for document in documents)
    sources = [document.file if sizes[document.file] > 1 else "" for document in documents]

    def cells(key: str) -> Column:
        return [
            cell(rows[number][key], sheet.name)
            if sheet and rows.get(number, {}).get(key)
            else cell(record.get(key), sources[number])
            for number, record in enumerate(records)
        ]

    keys = sorted({key for record in (*records, *rows.values()) for key in record})
    fields = read_fields({"meta_" * (k in _RESERVED) + k: cells(k) for k in keys}, conventions)
    if fields.strays:
        report["stray_cells"] = tally(list(dict.fromkeys(fields.strays)))
        report["stray_cells"]["count"] = len(fields.strays)
    if fields.ambiguous:
        report["ambiguous"] = fields.ambiguous
    sized = {name: origins[name] for name in ("sentences", "tokens")}
    return pa.table({"id": origins["id"], **fields.columns, **sized}), report


def own_metadata(text: str | None) -> dict[str, Any]:
    try:
        return {column_key(key): value for key, value in json.loads(text or "{}").items()}
    except (ValueError, AttributeError):
        return {"meta": text}  # Another tool's comment of the same name.

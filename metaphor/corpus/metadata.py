"""The documents table: each document with its own metadata and its row of a metadata table."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from metaphor.corpus.sheets import Sheet, column_key, read_sheet
from metaphor.errors import MetaphorError
from metaphor.store.stage import tally

ID_COLUMNS = (
    "id",
    "doc_id",
    "docid",
    "document_id",
    "document",
    "doc",
    "text_id",
    "filename",
    "file",
)
# Names that the tables made from documents use themselves.
_RESERVED = frozenset(
    "id document sentence sentences tokens text noun relation predicate preposition count "
    "source target score before after marked noun_start noun_end predicate_start "
    "predicate_end".split()
)
_NO_NUMBER = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "n.d.", "?"})
_YEAR = re.compile(r"(?<![\d.,])(\d{4})(?:[01]\d[0-3]\d)?(?!\d)|(?<=\d\.)(\d{4})$")


def read_metadata(path: str, encoding: str) -> Sheet:
    def is_header(keys: list[str]) -> bool:
        return sum(map(bool, keys)) > 1 and any(key in ID_COLUMNS for key in keys)

    return read_sheet(
        path,
        is_header,
        "a column named id, and others beside it",
        encoding,
        "--set metadata_encoding=",
    )


def merged(sheets: list[Sheet]) -> Sheet:
    """ParlaMint has a table for each sitting."""
    header = list(dict.fromkeys(title for sheet in sheets for title in sheet.header))
    records = (dict(zip(sheet.header, row, strict=True)) for sheet in sheets for row in sheet.rows)
    rows = [[record.get(title, "") for title in header] for record in records]
    name = sheets[0].name + (" and the tables beside it" if len(sheets) > 1 else "")
    return Sheet(name, header, rows, [line for sheet in sheets for line in sheet.lines])


def documents_table(
    origins: pa.Table, sheet: Sheet | None, duplicates: Sequence[str] = ()
) -> tuple[pa.Table, dict[str, Any]]:
    """The table, and what did not match."""
    ids = origins["id"].to_pylist()
    records = [own_metadata(text) for text in origins["metadata"].to_pylist()]
    report = _join(records, ids, duplicates, sheet) if sheet else {}
    for record, file in zip(records, origins["file"].to_pylist(), strict=True):
        record.setdefault("file", file)

    columns = {"id": origins["id"]}
    for key in sorted({key for record in records for key in record}):
        values = [record.get(key) for record in records]
        columns[f"meta_{key}" if key in _RESERVED else key] = _typed(values)
    dated = next((key for key in ("year", "date") if key in columns), None)
    if dated and not (dated == "year" and pa.types.is_integer(columns[dated].type)):
        years = [_year(value) for value in columns[dated].to_pylist()]
        unread = [v for v, y in zip(columns[dated].to_pylist(), years, strict=True) if v and not y]
        report["unread_dates"] = tally(unread)
        if dated == "year":
            columns["year_as_given"] = columns["year"]
        columns["year"] = pa.array(years, pa.int64())
    return pa.table(columns | {name: origins[name] for name in ("sentences", "tokens")}), report


def own_metadata(text: str | None) -> dict[str, Any]:
    try:
        return {column_key(key): value for key, value in json.loads(text or "{}").items()}
    except (ValueError, AttributeError):
        return {"meta": text}  # Another tool's comment of the same name.


def _join(
    records: list[dict[str, Any]], ids: list[str], duplicates: Sequence[str], sheet: Sheet
) -> dict[str, Any]:
    known = {_comparable(name) for name in (*ids, *duplicates)}

    def matched(cell: str) -> str:
        name = _comparable(cell)
        return name if name in known else re.sub(r"\.(txt|conllu|xml)$", "", name)

    candidates = [key for key in ID_COLUMNS if key in sheet.keys]
    id_key = max(
        candidates, key=lambda key: len(known.intersection(map(matched, sheet.column(key))))
    )
    rows: dict[str, dict[str, str]] = {}
    repeated, unmatched = [], []
    for cells, line in zip(sheet.rows, sheet.lines, strict=True):
        row = dict(zip(sheet.keys, cells, strict=True))
        given = row.pop(id_key)
        if (name := matched(given)) not in known:
            unmatched.append(given or f"line {line}")
        elif name not in rows:
            rows[name] = row
        elif rows[name] == row:
            repeated.append(given)
        else:
            raise MetaphorError(
                f"{sheet.name}, line {line}: the id {given} has an earlier row with other values. "
                "Keep one of the two."
            )
    if not rows:
        raise MetaphorError(
            f"No id in {sheet.name} matches a document. Its ids look like "
            f"{', '.join(unmatched[:3]) or 'nothing'}; the corpus's like {', '.join(ids[:3])}."
        )
    for record, name in zip(records, ids, strict=True):
        for key, value in rows.get(_comparable(name), {}).items():
            if value or key not in record:
                record[key] = value
    return {
        "rows_without_document": tally(unmatched),
        "documents_without_row": tally([name for name in ids if _comparable(name) not in rows]),
        "repeated_rows": tally(repeated),
    }


def _comparable(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _typed(values: list[Any]) -> pa.Array:
    """Numbers if every value is one, else text. "NA" in a text column is Namibia."""
    texts = [
        value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for value in ("" if value is None else value for value in values)
    ]
    texts = [text.encode("utf-8", "replace").decode() for text in texts]
    given = {text for text in texts if text not in ("", "-")}
    numbers = {text for text in given if text.lower() not in _NO_NUMBER}
    if numbers and all(re.fullmatch(r"-?(0|[1-9]\d{0,17})(\.0)?", text) for text in numbers):
        return pa.array([int(t.removesuffix(".0")) if t in numbers else None for t in texts])
    if numbers and all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?", text) for text in numbers):
        return pa.array([float(text) if text in numbers else None for text in texts])
    return pa.array([text if text in given else None for text in texts], pa.string())


def _year(date: object) -> int | None:
    """The four-digit year in a date, however the day and month are spelled."""
    found = _YEAR.search(str(date or ""))
    return int(found[1] or found[2]) if found else None

"""Sheets for judges: blank ones, filled ones, and the precision that they show."""

from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

import pyarrow as pa

from metaphor.analysis.codes import ACCEPTED, BORDERLINE, REJECTED
from metaphor.corpus.sheets import read_columns_named
from metaphor.errors import MetaphorError
from metaphor.evaluation.agreement import cohens_kappa
from metaphor.store import paths
from metaphor.store.export import csv_lines

Verdicts = dict[str, dict[str, bool]]  # by judge and item

_SPELLINGS = {
    ACCEPTED: "1 1.0 1,0 y yes true x ja sí si да wahr accept",
    REJECTED: "0 0.0 0,0 n no false nein нет falsch reject",
    BORDERLINE: "? b 0.5 0,5",
}
_VERDICTS = {
    word: verdict for verdict, text in _SPELLINGS.items() for word in (verdict, *text.split())
}


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    verdict: str | None


class Sheet(NamedTuple):
    name: str
    rows: list[Row]


def blank_sheet_url(out: paths.PathLike) -> str:
    url = paths.absolute(out)
    if paths.is_file(url):
        raise MetaphorError(f"{paths.shown(url)} exists, and may hold judgements. Name a new file.")
    if url.lower().endswith((".xlsx", ".xls", ".ods")):
        raise MetaphorError("A blank sheet is text. Give it a name that ends in .csv or .tsv.")
    return url


def write_rows(url: str, rows: list[dict[str, Any]]) -> int:
    separator = "\t" if url.lower().endswith(".tsv") else ","
    text = "".join(csv_lines([pa.Table.from_pylist(rows)], separator))
    paths.write_bytes(url, text.encode("utf-8-sig"))  # The mark tells Excel that it is UTF-8.
    return len(rows)


def read_filled(path: paths.PathLike) -> Sheet:
    sheet, rows = read_columns_named(path, ["item", "accept"]), []
    for line, values in zip(sheet.lines, sheet.rows, strict=True):
        cells = dict(zip(sheet.keys, values, strict=True))
        if (cell := cells["accept"].lower()) and cell not in _VERDICTS:
            raise MetaphorError(
                f"{sheet.name}, line {line}: write 1 or 0 under accept, or ? for a borderline "
                f"case, not '{cells['accept']}'."
            )
        rows.append(Row(line, cells, _VERDICTS.get(cell)))
    if not any(row.verdict for row in rows):
        raise MetaphorError(f"{sheet.name} has nothing under accept. Write 1 or 0 in each row.")
    return Sheet(paths.shown(str(path)), rows)


def precision_rows(column: str, sets: dict[str, list[str]], verdicts: Verdicts) -> pa.Table:
    """For each set of items: its precision by each judge and on average, and their agreement."""
    rows = []
    for name, items in sets.items():
        judged = {
            j: {i: v for i in items if (v := vs.get(i)) is not None} for j, vs in verdicts.items()
        }
        kappas = [cohens_kappa(*pair) for pair in combinations(judged.values(), 2)]
        defined = [kappa for kappa in kappas if kappa is not None]
        for judge, given in judged.items():
            rows.append({column: name} | _precision(judge, list(given.values()), len(items), None))
        if len(judged) > 1:
            pooled = [verdict for given in judged.values() for verdict in given.values()]
            kappa = round(fmean(defined), 3) if defined else None
            rows.append({column: name} | _precision("all", pooled, len(items) * len(judged), kappa))
    return pa.Table.from_pylist(rows)


def _precision(judge: str, verdicts: list[bool], items: int, kappa: float | None) -> dict[str, Any]:
    return {
        "judge": judge,
        "judged": len(verdicts),
        "unjudged": items - len(verdicts),
        "accepted": sum(verdicts),
        "precision": round(fmean(verdicts), 3) if verdicts else None,
        "kappa": kappa,
    }

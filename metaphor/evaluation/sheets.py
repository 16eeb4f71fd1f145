"""Sheets for judges: blank ones, filled ones, and the precision that they show."""

import random
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import pyarrow as pa

from metaphor.corpus.sheets import read_columns_named
from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.export import csv_lines

# By judge and item; None where a row was left blank.
Verdicts = dict[str, dict[str, bool | None]]

_YES = {"1", "1.0", "y", "yes", "true", "x", "ja", "sí", "si", "да", "wahr"}
_NO = {"0", "0.0", "n", "no", "false", "nein", "нет", "falsch"}


def blank_sheet_url(out: paths.PathLike) -> str:
    url = paths.absolute(out)
    if paths.is_file(url):
        raise MetaphorError(f"{paths.shown(url)} exists, and may hold judgements. Name a new file.")
    if url.lower().endswith((".xlsx", ".xls", ".ods")):
        raise MetaphorError("A blank sheet is text. Give it a name that ends in .csv or .tsv.")
    return url


def write_blank_sheet(url: str, rows: list[dict[str, Any]], seed: int) -> int:
    sheet = [row | {"accept": ""} for row in sorted(rows, key=lambda row: row["item"])]
    random.Random(seed).shuffle(sheet)
    separator = "\t" if url.lower().endswith(".tsv") else ","
    text = "".join(csv_lines([pa.Table.from_pylist(sheet)], separator))
    paths.write_bytes(url, text.encode("utf-8-sig"))  # The mark tells Excel that it is UTF-8.
    return len(sheet)


def read_verdicts(sheets: Sequence[paths.PathLike]) -> Verdicts:
    return {paths.shown(str(sheet)): _verdicts(sheet) for sheet in sheets}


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


def cohens_kappa(first: dict[str, bool], second: dict[str, bool]) -> float | None:
    """Over the items that both judged; None where chance alone would give full agreement."""
    shared = first.keys() & second.keys()
    if not shared:
        return None
    one, other = fmean(first[item] for item in shared), fmean(second[item] for item in shared)
    chance = one * other + (1 - one) * (1 - other)
    observed = fmean(first[item] == second[item] for item in shared)
    return (observed - chance) / (1 - chance) if chance < 1 else None


def _verdicts(path: paths.PathLike) -> dict[str, bool | None]:
    sheet, verdicts = read_columns_named(path, ["item", "accept"]), {}
    for item, cell, line in zip(
        sheet.column("item"), sheet.column("accept"), sheet.lines, strict=True
    ):
        if cell and cell.lower() not in _YES | _NO:
            raise MetaphorError(
                f"{sheet.name}, line {line}: write 1 or 0 under accept, not '{cell}'."
            )
        verdicts[item.lower()] = cell.lower() in _YES if cell else None
    if all(verdict is None for verdict in verdicts.values()):
        raise MetaphorError(f"{sheet.name} has nothing under accept. Write 1 or 0 in each row.")
    return verdicts

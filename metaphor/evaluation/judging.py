"""Blind judging: a shuffled sheet that hides the methods, and what the filled sheets say."""

import json
import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import pyarrow as pa

from metaphor.corpus.sheets import read_columns_named
from metaphor.errors import MetaphorError
from metaphor.evaluation.recall import CONCEPTS, NOUNS_PER_CONCEPT
from metaphor.mappings.lookup import spelled
from metaphor.mappings.questions import METHODS, Questions
from metaphor.store import paths
from metaphor.store.export import csv_lines
from metaphor.store.receipts import read_json

_YES = {"1", "1.0", "y", "yes", "true", "x", "ja", "sí", "si", "да", "wahr"}
_NO = {"0", "0.0", "n", "no", "false", "nein", "нет", "falsch"}


def write_sheet(
    questions: Questions,
    out: paths.PathLike,
    sources: Sequence[str],
    methods: Sequence[str] | None,
    top: int | None,
) -> int:
    """With no sources, the sheet holds the run's strongest mappings. Returns its length.

    The key stays in the run folder, so the sheet can go to a judge as it is.
    """
    url = paths.absolute(out)
    if paths.is_file(url):
        raise MetaphorError(f"{paths.shown(url)} exists, and may hold judgements. Name a new file.")
    if url.lower().endswith((".xlsx", ".xls", ".ods")):
        raise MetaphorError("A blank sheet is text. Give it a name that ends in .csv or .tsv.")
    rows = (
        _asked(questions, sources, methods or METHODS, top or CONCEPTS)
        if sources
        else questions.run.read("mappings")[: top or 20].to_pylist()
    )
    items: dict[str, dict[str, Any]] = {}
    key = defaultdict(list)
    for row in rows:
        shown = {
            "source": row["source"],
            "target_nouns": ", ".join(row["nouns"][:NOUNS_PER_CONCEPT]),
            "predicates": ", ".join(row["predicates"][:5]),
            "example": row["example"],
        }
        item = f"m{paths.digest(shown)[:8]}"  # A letter first, or a spreadsheet may see a number.
        items[item] = {"item": item, **shown, "accept": ""}
        key[item].append(row["method"])
    if not items:
        raise MetaphorError("There are no mappings to judge.")
    sheet = [items[item] for item in sorted(items)]
    random.Random(questions.run.settings["seed"]).shuffle(sheet)
    key_url = questions.run.folder / f"judging/{paths.digest(sorted(key))}.json"
    paths.write_bytes(key_url, json.dumps(key).encode())
    separator = "\t" if url.lower().endswith(".tsv") else ","
    text = "".join(csv_lines([pa.Table.from_pylist(sheet)], separator))
    paths.write_bytes(url, text.encode("utf-8-sig"))  # The mark tells Excel that it is UTF-8.
    return len(sheet)


def _asked(
    questions: Questions, sources: Sequence[str], methods: Sequence[str], top: int
) -> list[dict[str, Any]]:
    rows = []
    for source in spelled(sources):
        for method in map(questions.method, methods):
            try:
                found = questions.targets(source, method, top).to_pylist()
            except MetaphorError as error:
                questions.note(f"No rows from {method}: {error}")
                continue
            rows += [{**row, "source": source} for row in found]
    return rows


def read_sheets(questions: Questions, sheets: Sequence[paths.PathLike]) -> pa.Table:
    """Each method's precision by each judge and on average, and the judges' agreement."""
    verdicts = {paths.shown(str(sheet)): _verdicts(sheet) for sheet in sheets}
    methods_of = _key(questions, verdicts)
    rows = []
    for method in [*sorted({m for methods in methods_of.values() for m in methods}), "all"]:
        items = [item for item, methods in methods_of.items() if method in (*methods, "all")]
        judged = {
            j: {i: v for i in items if (v := vs.get(i)) is not None} for j, vs in verdicts.items()
        }
        kappas = [cohens_kappa(*pair) for pair in combinations(judged.values(), 2)]
        defined = [kappa for kappa in kappas if kappa is not None]
        for judge, given in judged.items():
            rows.append(_precision(method, judge, list(given.values()), len(items), None))
        if len(judged) > 1:
            pooled = [verdict for given in judged.values() for verdict in given.values()]
            kappa = round(fmean(defined), 3) if defined else None
            rows.append(_precision(method, "all", pooled, len(items) * len(judged), kappa))
    return pa.Table.from_pylist(rows)


def _precision(
    method: str, judge: str, verdicts: list[bool], items: int, kappa: float | None
) -> dict[str, Any]:
    return {
        "method": method,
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


def _key(questions: Questions, verdicts: dict[str, dict[str, bool | None]]) -> dict[str, list[str]]:
    folder = questions.run.folder
    items = {item for given in verdicts.values() for item in given}
    keys = (read_json(folder / f"judging/{name}") for name in paths.names_in(folder / "judging"))
    if not (fitting := [key for key in keys if key and items <= key.keys()]):
        raise MetaphorError(
            f"{', '.join(verdicts)}: these items are not those of one sheet written for {folder}."
        )
    return min(fitting, key=len)

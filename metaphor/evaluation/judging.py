"""Blind judging: a shuffled sheet that hides the methods, and what the filled sheets say."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from metaphor.analysis.codes import REJECTED
from metaphor.analysis.expressions import Expressions
from metaphor.analysis.lookup import spelled
from metaphor.analysis.mappings import strongest
from metaphor.analysis.methods import METHODS, Methods
from metaphor.errors import MetaphorError
from metaphor.evaluation.coding_sheets import read_coded
from metaphor.evaluation.recall import CONCEPTS, NOUNS_PER_CONCEPT
from metaphor.evaluation.sampling import PREFIX
from metaphor.evaluation.sheets import (
    Verdicts,
    blank_sheet_url,
    precision_rows,
    read_filled,
    write_rows,
)
from metaphor.store import paths
from metaphor.store.folder import RunFolder
from metaphor.store.receipts import read_json, write_json


def write_sheet(
    asked: Methods,
    out: paths.PathLike,
    sources: Sequence[str],
    methods: Sequence[str] | None,
    top: int | None,
) -> int:
    """With no sources, the sheet holds the run's strongest mappings. Returns its length.

    The key stays in the run folder, so the sheet can go to a judge as it is.
    """
    url = blank_sheet_url(out)
    rows = (
        _asked(asked, sources, methods or METHODS, top or CONCEPTS)
        if sources
        else strongest(asked.expressions)[: top or 20].to_pylist()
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
        items[item] = {"item": item, **shown}
        key[item].append(row["method"])
    if not items:
        raise MetaphorError("There are no mappings to judge.")
    write_json(asked.expressions.run.folder / f"judging/{paths.digest(sorted(key))}.json", key)
    sheet = [items[item] | {"accept": ""} for item in sorted(items)]
    random.Random(asked.expressions.run.settings["seed"]).shuffle(sheet)
    return write_rows(url, sheet)


def _asked(
    asked: Methods, sources: Sequence[str], methods: Sequence[str], top: int
) -> list[dict[str, Any]]:
    rows = []
    for source in spelled(sources):
        for method in map(asked.chosen, methods):
            try:
                found = asked.targets(source, method, top).to_pylist()
            except MetaphorError as error:
                asked.expressions.note(f"No rows from {method}: {error}")
                continue
            rows += [{**row, "source": source} for row in found]
    return rows


def read_sheets(
    expressions: Expressions, files: Sequence[paths.PathLike], coder: str = ""
) -> pa.Table:
    """Each method's precision by each judge and on average, and the judges' agreement."""
    sheets = list(map(read_filled, files))
    if any(row.cells["item"].lower().startswith(PREFIX) for sheet in sheets for row in sheet.rows):
        return read_coded(expressions, sheets, coder)
    verdicts = {
        sheet.name: {
            row.cells["item"].lower(): row.verdict != REJECTED for row in sheet.rows if row.verdict
        }
        for sheet in sheets
    }
    methods_of = _key(expressions.run.folder, verdicts)
    sets = {
        method: [item for item, methods in methods_of.items() if method in (*methods, "all")]
        for method in [*sorted({m for methods in methods_of.values() for m in methods}), "all"]
    }
    return precision_rows("method", sets, verdicts)


def _key(folder: RunFolder, verdicts: Verdicts) -> dict[str, list[str]]:
    items = {item for given in verdicts.values() for item in given}
    keys = (read_json(folder / f"judging/{name}") for name in paths.names_in(folder / "judging"))
    if not (fitting := [key for key in keys if key and items <= key.keys()]):
        raise MetaphorError(
            f"{', '.join(verdicts)}: these items are not those of one sheet written for {folder}."
        )
    return min(fitting, key=len)

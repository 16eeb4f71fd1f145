"""Blind judging of tagged expressions, sampled by group. The verdicts then correct the rates."""

import json
from collections import defaultdict
from dataclasses import asdict, replace
from itertools import chain
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.analysis.anchors import anchor
from metaphor.analysis.concordance import sentences
from metaphor.analysis.documents import conditions
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.lookup import spelled
from metaphor.analysis.units import known
from metaphor.errors import MetaphorError
from metaphor.evaluation.sheets import Verdicts, blank_sheet_url, precision_rows, write_blank_sheet
from metaphor.store import paths
from metaphor.store.annotations import VERDICTS, sheet_keys
from metaphor.store.folder import RunFolder
from metaphor.store.receipts import read_json, write_json

PREFIX = "e"
_OF_A_GROUP, _IN_ALL = 30, 100


def write_sample(
    expressions: Expressions,
    out: paths.PathLike,
    selection: Selection,
    by: str | None = None,
    size: int | None = None,
) -> int:
    """`size` expressions of each group, drawn at random. The sheet does not show the groups."""
    url, run, documents = blank_sheet_url(out), expressions.run, expressions.documents
    hits = expressions.select(selection).in_text_order()
    codes, values = documents.codes(by) if by else (np.zeros(len(documents), np.int64), ["all"])
    group = known(expressions, codes, documents.where(selection.where), by or "")[hits["document"]]
    order = np.random.default_rng(run.settings["seed"]).permutation(len(group))
    size = size or (_OF_A_GROUP if by else _IN_ALL)
    drawn = [order[group[order] == code][:size] for code in np.unique(group[group >= 0])]
    if not drawn:
        raise MetaphorError("No tagged expression fits, so there is nothing to judge.")
    rows = np.concatenate(drawn)
    hits = hits.take(rows)

    words = {
        end: spelled(given) if (given := getattr(selection, end)) else []
        for end in ("source", "target")
    }
    scope = {
        "selection": asdict(replace(selection, where=conditions(selection.where))) | words,
        "by": by,
        "model": run.counters("expressions")["model"],
    }
    sheet, items = [], {}
    sources, examples = hits.text("source").to_pylist(), sentences(expressions.corpus, hits)[1]
    positions = list(zip(hits["document"].tolist(), hits["sentence"].tolist(), strict=True))
    keys = zip(anchor(expressions.corpus, positions), hits["predicate_start"].tolist(), strict=True)
    for at, key in enumerate(keys):
        item = PREFIX + paths.digest(scope, key, sources[at])[:10]
        items[item] = {"hit": key, "group": str(values[group[rows[at]]])}
        sheet.append({"item": item, "source": sources[at], "example": examples[at]})
    name = paths.digest(sorted(items))
    write_json(run.folder / f"judging/sample-{name}.json", scope | {"items": items})
    return write_blank_sheet(url, sheet, run.settings["seed"])


def read_sample(expressions: Expressions, verdicts: Verdicts) -> pa.Table:
    """Precision by group. The verdicts are kept in the run folder."""
    folder, asked = expressions.run.folder, {item for given in verdicts.values() for item in given}
    if not (fitting := [key for key in sheet_keys(folder) if asked <= key["items"].keys()]):
        raise MetaphorError(
            f"{', '.join(verdicts)}: these items are not those of one sheet written for {folder}."
        )
    sample = min(fitting, key=lambda key: len(key["items"]))
    by_group: dict[str, list[str]] = defaultdict(list)
    for item, facts in sample["items"].items():
        by_group[facts["group"]].append(item)
    judges = _keep_verdicts(folder, sample, verdicts)
    expressions.note(f"Every answer now follows the verdicts of: {', '.join(judges)}.")
    return precision_rows("group", {**by_group, "all": list(sample["items"])}, verdicts)


def _keep_verdicts(folder: RunFolder, sample: dict[str, Any], verdicts: Verdicts) -> list[str]:
    """Sheets add up. One that was read before, under the same name, has its verdicts replaced."""
    scope = {key: sample[key] for key in sample if key != "items"}
    url = folder / f"{VERDICTS}/{paths.digest(scope)}.json"
    sheets = (read_json(url) or {}).get("sheets", {})
    names = [sheet.rpartition("/")[2] for sheet in verdicts]
    for number, (name, given) in enumerate(zip(names, verdicts.values(), strict=True)):
        sheets[f"{name} ({number + 1})" if name in names[:number] else name] = [
            [sample["items"][item]["hit"], accepted]
            for item, accepted in given.items()
            if accepted is not None
        ]
    by_hit = defaultdict(list)
    for hit, accepted in chain(*sheets.values()):
        by_hit[json.dumps(hit)].append(accepted)
    items = [{"hit": json.loads(hit), "accepted": fmean(given)} for hit, given in by_hit.items()]
    paths.replace_bytes(url, json.dumps(scope | {"sheets": sheets, "items": items}).encode())
    return list(sheets)

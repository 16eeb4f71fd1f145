"""Blind judging of tagged expressions, sampled by group. The verdicts then correct the rates."""

import json
from collections import defaultdict
from dataclasses import asdict, replace
from itertools import chain
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.analysis.documents import conditions
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.precision import hit_keys
from metaphor.analysis.units import known
from metaphor.errors import MetaphorError
from metaphor.evaluation.sheets import Verdicts, blank_sheet_url, precision_rows, write_blank_sheet
from metaphor.mappings.evidence import examples_of
from metaphor.mappings.lookup import spelled
from metaphor.mappings.questions import Questions
from metaphor.store import paths
from metaphor.store.annotations import VERDICTS
from metaphor.store.folder import RunFolder
from metaphor.store.receipts import read_json, write_json

PREFIX = "e"
_OF_A_GROUP, _IN_ALL = 30, 100


def write_sample(
    questions: Questions,
    out: paths.PathLike,
    selection: Selection,
    by: str | None = None,
    size: int | None = None,
) -> int:
    """`size` expressions of each group, drawn at random. The sheet does not show the groups."""
    url, expressions, documents = blank_sheet_url(out), Expressions(questions), questions.documents
    found = expressions.find(selection)
    codes, values = documents.codes(by) if by else (np.zeros(len(documents), np.int64), ["all"])
    group = known(questions, codes, documents.where(selection.where), by or "")
    group = group[found.hits["document"].to_numpy()]
    order = np.random.default_rng(questions.run.settings["seed"]).permutation(len(group))
    size = size or (_OF_A_GROUP if by else _IN_ALL)
    drawn = [order[group[order] == code][:size] for code in np.unique(group[group >= 0])]
    if not drawn:
        raise MetaphorError("No tagged expression fits, so there is nothing to judge.")
    rows = np.concatenate(drawn)
    found = found._replace(hits=found.hits.take(rows))

    words = {
        end: spelled(given) if (given := getattr(selection, end)) else []
        for end in ("source", "target")
    }
    scope = {
        "selection": asdict(replace(selection, where=conditions(selection.where))) | words,
        "by": by,
    }
    sheet, items = [], {}
    sources, examples = (
        found.of_hits("source").to_pylist(),
        examples_of(questions.corpus, found.hits),
    )
    for at, key in enumerate(hit_keys(expressions, found)):
        item = PREFIX + paths.digest(scope, key, sources[at])[:10]
        items[item] = {"hit": key, "group": str(values[group[rows[at]]])}
        sheet.append({"item": item, "source": sources[at], "example": examples[at]["example"]})
    name = paths.digest(sorted(items))
    write_json(questions.run.folder / f"judging/sample-{name}.json", scope | {"items": items})
    return write_blank_sheet(url, sheet, questions.run.settings["seed"])


def read_sample(questions: Questions, verdicts: Verdicts) -> pa.Table:
    """Precision by group. The verdicts are kept in the run folder."""
    folder, asked = questions.run.folder, {item for given in verdicts.values() for item in given}
    names = [name for name in paths.names_in(folder / "judging") if name.startswith("sample-")]
    keys = {name: read_json(folder / f"judging/{name}") for name in names}
    fitting = {name: key for name, key in keys.items() if key and asked <= key["items"].keys()}
    if not fitting:
        raise MetaphorError(
            f"{', '.join(verdicts)}: these items are not those of one sheet written for {folder}."
        )
    sample = min(fitting.values(), key=lambda key: len(key["items"]))
    by_group: dict[str, list[str]] = defaultdict(list)
    for item, facts in sample["items"].items():
        by_group[facts["group"]].append(item)
    judges = _keep_verdicts(folder, sample, verdicts)
    questions.note(
        f"`compare` and `trends` now correct these expressions' rates by: {', '.join(judges)}."
    )
    return precision_rows("group", {**by_group, "all": list(sample["items"])}, verdicts)


def _keep_verdicts(folder: RunFolder, sample: dict[str, Any], verdicts: Verdicts) -> list[str]:
    """Sheets add up. One that was read before, under the same name, has its verdicts replaced."""
    scope = {key: sample[key] for key in ("selection", "by")}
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
        by_hit[tuple(hit)].append(accepted)
    items = [{"hit": hit, "accepted": fmean(given)} for hit, given in by_hit.items()]
    paths.replace_bytes(url, json.dumps(scope | {"sheets": sheets, "items": items}).encode())
    return list(sheets)

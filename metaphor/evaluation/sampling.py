"""Random samples of hits. Once coded, a sample corrects the rates of the hits that are not."""

from dataclasses import asdict, replace

import numpy as np

from metaphor.analysis.anchors import anchor
from metaphor.analysis.codes import Codes, sentence_of
from metaphor.analysis.documents import conditions
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.judgement import scoring_of
from metaphor.analysis.lookup import spelled
from metaphor.analysis.units import groups_of
from metaphor.errors import MetaphorError
from metaphor.evaluation.coding import Coding, reading_of
from metaphor.store import paths
from metaphor.store.decisions import Entry, add_change, read_changes
from metaphor.store.reader import StoredRun

PREFIX = "e"  # of an item: a letter first, or a spreadsheet may see a number
_OF_A_GROUP, _IN_ALL, _MOST = 30, 100, 20_000


def draw_sample(
    coding: Coding, selection: Selection, by: str | None = None, size: int | None = None
) -> Entry:
    """`size` hits of each group, whatever coders have made of them, in a random order.

    The same request gives the same sample, so every coder gets it. A larger one takes it in.
    """
    expressions = coding.expressions
    run, kept = expressions.run, expressions.documents.where(selection.where)
    check_writable(run)
    hits = expressions.select(selection).in_text_order()
    group, values = groups_of(expressions, by, kept) if by else (kept - 1, ["all"])
    group, random = group[hits["document"]], np.random.default_rng(run.settings["seed"])
    order, size = random.permutation(len(group)), size or (_OF_A_GROUP if by else _IN_ALL)
    drawn = [order[group[order] == code][:size] for code in np.unique(group[group >= 0])]
    if not drawn:
        raise MetaphorError("No tagged expression fits, so there is nothing to judge.")
    if len(rows := random.permutation(np.concatenate(drawn))) > _MOST:
        raise MetaphorError(f"That is {len(rows):,} hits. A sample takes at most {_MOST:,}.")

    ends = {
        end: spelled(w) if (w := getattr(selection, end)) else [] for end in ("source", "target")
    }
    scope: Entry = {
        "selection": asdict(replace(selection, where=conditions(selection.where))) | ends,
        "by": by and expressions.documents.field(by),
        "scoring": scoring_of(run, expressions.judgement.refit),
    }
    positions = list(zip(*(hits[c][rows].tolist() for c in ("document", "sentence")), strict=True))
    items: list[Entry] = [
        {
            "place": place,
            "start": int(hits["predicate_start"][row]),
            "proposed": coding.stored_form(reading_of(hits, row)),
            "group": str(values[group[row]]),
        }
        for row, place in zip(rows, anchor(expressions.corpus, positions), strict=True)
    ]
    for item in items:
        item["item"] = PREFIX + paths.digest(scope, sentence_of(item["place"]), item["start"])[:10]
    counts = np.bincount(group + 1, minlength=len(values) + 1)[1:].tolist()
    sample: Entry = scope | {
        "kind": "sample",
        "name": "s" + paths.digest(sorted(item["item"] for item in items))[:5],
        "sizes": dict(zip(map(str, values), counts, strict=True)),
        "items": items,
    }
    if known := Codes(read_changes(run.folder)).samples.get(sample["name"]):
        return known
    add_change(run.folder, "", [sample])
    return sample


def sample_named(expressions: Expressions, name: str) -> Entry:
    samples = expressions.judgement.codes.samples
    if name.lower() not in samples:
        raise MetaphorError(
            f"This run has no sample '{name}'. It has: {', '.join(samples) or 'none'}."
        )
    return samples[name.lower()]


def drop(expressions: Expressions, name: str) -> str:
    """Takes back a sample, whose hits stay coded; or else all that a coder decided. Says which."""
    check_writable(expressions.run)
    folder, codes = expressions.run.folder, expressions.judgement.codes
    if name.lower() in codes.samples:
        add_change(folder, "", [{"kind": "sample", "name": name.lower(), "items": []}])
        return f"The sample {name} no longer corrects any rate. The decisions on its hits stay."
    if (coder := codes.coder(name)) not in codes.coders:
        known = ", ".join([*codes.coders, *codes.samples]) or "none"
        raise MetaphorError(f"'{name}' is neither a coder nor a sample. This run has: {known}.")
    own = [change["id"] for change in read_changes(folder) if codes.coder(change["coder"]) == coder]
    add_change(folder, "", [{"kind": "undo", "change": change} for change in own])
    return f"The decisions of {coder} no longer count."


def check_writable(run: StoredRun) -> None:
    if name := run.manifest.get("snapshot"):
        raise MetaphorError(
            f"The snapshot '{name}' keeps its decisions as they were. Code in {run.folder} itself."
        )


def described(sample: Entry) -> str:
    asked = sample["selection"]
    ends = [f"{end} {', '.join(asked[end])}" for end in ("source", "target") if asked[end]]
    least = [f"score from {asked['min_score']}"] if asked["min_score"] else []
    scope = "; ".join([*ends, *asked["where"], *least]) or "all hits"
    return scope + (f", by {sample['by']}" if sample["by"] else "")

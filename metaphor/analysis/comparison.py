"""`compare RUN --by FIELD`: which mappings one group uses more than the others."""

from collections.abc import Iterator, Sequence
from typing import Any, SupportsFloat

import numpy as np
import pyarrow as pa

from metaphor.analysis import statistics
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.tally import Design, Mapping, Tally
from metaphor.analysis.units import Units, known, strata_of, units_of
from metaphor.arrays import Floats, Ints
from metaphor.errors import MetaphorError

FEWEST_HITS = 10  # A rarer mapping is not tested, which spares the others' power.
_MOST_GROUPS = 1000
WORDS = pa.list_(pa.string())
EVIDENCE = {"nouns": WORDS, "predicates": WORDS, "example": pa.string(), "document": pa.string()}
_RATES = ("per_million_tokens", "per_thousand_mentions")
_FIELDS = (
    dict.fromkeys(("source", "target"), pa.string())
    | dict.fromkeys(("ratio", "low", "high", "p", "q"), pa.float64())
    | {"significant": pa.bool_()}
    | dict.fromkeys(("hits", "mentions", "tokens", "others_hits"), pa.int64())
    | dict.fromkeys((*_RATES, *(f"others_{rate}" for rate in _RATES)), pa.float64())
    | {"precision": pa.float64(), "units": pa.int64()}
    | {"top_unit": pa.string(), "top_share": pa.float64()}
    | EVIDENCE
)


def compare_groups(
    expressions: Expressions,
    selection: Selection,
    by: str,
    unit: str | None = None,
    within: str | None = None,
    per: str = "mention",
    every: bool = False,
) -> pa.Table:
    """A row for each group and mapping that it uses more; with `every`, significant or not."""
    questions = expressions.text
    documents, units = questions.documents, units_of(questions, unit, by)
    codes, values = documents.codes(by)
    group = known(questions, codes, documents.where(selection.where), by)
    present = np.unique(group[group >= 0])
    if not 2 <= len(present) <= _MOST_GROUPS:
        raise MetaphorError(
            f"'{by}' has {len(present):,} value{'s' * (len(present) > 1)} in these documents. A "
            f"comparison takes from 2 to {_MOST_GROUPS:,} groups."
        )
    group, values = (
        np.where(group < 0, -1, np.searchsorted(present, group)),
        [values[n] for n in present],
    )
    design = Design.of(units.codes, group, strata_of(questions, within, group))
    tally = Tally(expressions, expressions.find(selection))
    named = bool(selection.source and selection.target)
    mappings = [m for m in tally.mappings() if named or len(m.hits) >= FEWEST_HITS]
    p = p_values(tally, design, mappings, len(values), per)
    q = statistics.false_discovery_rates(p)
    detail = f"The unit is the {units.field}: {len(np.unique(design.unit)):,} of them"
    questions.note(tested(len(mappings), f"in {len(values):,} groups, per {per}. {detail}"))

    rows, hits = [], []
    for mapping, own_p, own_q in zip(mappings, p, q, strict=True):
        groups = design.groups_of(tally.document[mapping.hits])
        listed = np.unique(groups[groups >= 0])
        if not named:
            listed = listed[every | (own_q[listed] < statistics.LEVEL)]
        for number, row in _rows(
            tally, design, units, mapping, range(len(values)) if named else listed.tolist(), per
        ):
            above = (row["low"] or 0) > 1
            differs = above or (row["high"] is not None and row["high"] < 1)
            significant = bool(own_q[number] < statistics.LEVEL and differs)
            if named or every or (significant and above):
                tests = {"p": own_p[number], "q": own_q[number], "significant": significant}
                rows.append({"group": values[number], **row, **tests})
                hits.append(mapping.hits[groups == number])
    rows = [row | more for row, more in zip(rows, tally.evidence(hits), strict=True)]
    rows.sort(key=lambda row: (not row["significant"], -(row["low"] or 0)))
    if mappings and not rows:
        questions.note("No difference is significant. --all shows the rest.")
    return pa.Table.from_pylist(rows, pa.schema({"group": documents.column(by).type} | _FIELDS))


def tested(count: int, how: str) -> str:
    if not count:
        return f"Nothing was tested: that takes a mapping with {FEWEST_HITS} hits."
    return f"Tested {count:,} mapping{'s' * (count > 1)} {how}."


def p_values(
    tally: Tally, design: Design, mappings: list[Mapping], groups: int, per: str
) -> Floats:
    """Mappings x groups."""
    found = np.ones((len(mappings), groups))
    for row, mapping in zip(found, mappings, strict=True):
        cells = design.cells(tally, mapping.hits, tally.exposure(mapping.target, per))
        if len(cells.hits):
            row[:] = statistics.group_p_values(cells, groups)
    return found


def _rows(
    tally: Tally, design: Design, units: Units, mapping: Mapping, listed: Sequence[int], per: str
) -> Iterator[tuple[int, dict[str, Any]]]:
    if not listed:
        return
    cells = design.cells(tally, mapping.hits, tally.exposure(mapping.target, per))
    size, document = design.group.max() + 1, tally.document[mapping.hits]
    size, groups = max(size, max(listed) + 1), design.groups_of(document)
    counted = np.bincount(groups + 1, tally.correction.weight[mapping.hits], size + 1)[1:]
    tokens = design.by_group(tally.documents.tokens, size)
    mentions = design.by_group(tally.mentions(mapping.target), size)
    for number in listed:
        own, others = groups == number, np.arange(size) != number
        estimate = statistics.rate_ratio(cells, number)
        yield (
            number,
            {
                "source": mapping.source,
                "target": mapping.target,
                **dict(zip(("ratio", "low", "high"), estimate, strict=True)),
                "hits": int(own.sum()),
                "mentions": int(mentions[number]),
                "tokens": int(tokens[number]),
                "others_hits": int((~own & (groups >= 0)).sum()),
                "per_million_tokens": rate(counted[number], tokens[number], 1e6),
                "per_thousand_mentions": rate(counted[number], mentions[number], 1e3),
                "others_per_million_tokens": rate(counted @ others, tokens @ others, 1e6),
                "others_per_thousand_mentions": rate(counted @ others, mentions @ others, 1e3),
                "precision": tally.precision(mapping.hits[own]),
                **contributors(units, document[own]),
            },
        )


def rate(hits: SupportsFloat, exposure: SupportsFloat, per: float) -> float | None:
    return per * float(hits) / float(exposure) if exposure else None


def contributors(units: Units, documents: Ints) -> dict[str, Any]:
    """Of some hits, given by their documents: how many units have one, and which has most."""
    if not len(documents):
        return {"units": 0}
    codes, counts = np.unique(units.codes[documents], return_counts=True)
    top, share = str(units.names[codes[counts.argmax()]]), counts.max() / len(documents)
    return {"units": len(codes), "top_unit": top, "top_share": round(float(share), 3)}

"""`compare RUN --by FIELD`: which mappings one group uses more than the others."""

from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.analysis import statistics
from metaphor.analysis.design import Design
from metaphor.analysis.evidence import EVIDENCE
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.ranking import is_literal
from metaphor.analysis.tally import RATES, Mapping, Tally, rates
from metaphor.analysis.units import Units, groups_of, strata_of, units_of
from metaphor.errors import MetaphorError

FEWEST_HITS = 10  # A rarer mapping is not tested, which spares the others' power.
_MOST_TESTED = 1000  # for the same reason, and for speed
TEST = dict.fromkeys(("low", "high", "p", "q"), pa.float64()) | {"significant": pa.bool_()}
UNITS = {"units": pa.int64(), "top_unit": pa.string(), "top_share": pa.float64()}
_FIELDS = (
    dict.fromkeys(("source", "target"), pa.string())
    | {"ratio": pa.float64()}
    | TEST
    | dict.fromkeys(("hits", "mentions", "tokens", "others_hits"), pa.int64())
    | RATES
    | {f"others_{name}": kind for name, kind in RATES.items()}
    | {"precision": pa.float64()}
    | UNITS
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
    top: int | None = None,
    commonest: int | None = None,
) -> pa.Table:
    """A row for each group and mapping that it uses more; with `every`, significant or not."""
    documents = expressions.documents
    units = units_of(documents, unit, by)
    group, values = groups_of(expressions, by, documents.where(selection.where))
    if len(values) < 2:
        raise MetaphorError(f"'{by}' has 1 value in these documents. A comparison takes two.")
    design = Design.of(units.codes, group, strata_of(expressions, within, group))
    tally = Tally(expressions, expressions.select(selection))
    named = bool(selection.source and selection.target)
    mappings = tally.mappings() if named else most_used(testable(tally, selection), commonest)
    p = np.ones((len(mappings), len(values)))
    for at, mapping in enumerate(mappings):
        p[at] = statistics.group_p_values(design.cells(tally, mapping, per), len(values))
    q = statistics.false_discovery_rates(p)
    detail = f"The unit is the {units.field}: {len(np.unique(design.unit)):,} of them"
    expressions.note(tested(len(mappings), f"in {len(values):,} groups, per {per}. {detail}"))

    found = []
    for mapping, own_p, own_q in zip(mappings, p, q, strict=True):
        used = np.bincount(
            1 + design.groups_of(tally.document[mapping.hits]), None, 1 + len(values)
        )
        listed = np.flatnonzero(named | (used[1:] > 0) & (every | (own_q < statistics.LEVEL)))
        cells = design.cells(tally, mapping, per) if len(listed) else None
        for number in listed.tolist():
            assert cells is not None
            ratio, low, high = statistics.rate_ratio(cells, number)
            above, below = (low or 0) > 1, high is not None and high < 1
            significant = bool(own_q[number] < statistics.LEVEL and (above or below))
            if named or every or (significant and above):
                row = {"group": values[number], "ratio": ratio, "low": low, "high": high}
                row |= {"p": own_p[number], "q": own_q[number], "significant": significant}
                found.append((row, mapping, number))
    found.sort(key=lambda each: (not each[0]["significant"], -(each[0]["low"] or 0)))
    if mappings and not found:
        expressions.note("No difference is significant. --all shows the rest.")
    found = found[: expressions.shown(len(found), "row", top)]
    sets = [m.hits[design.groups_of(tally.document[m.hits]) == number] for _, m, number in found]
    rows = [
        row | _amounts(tally, design, units, mapping, number, len(values)) | evidence
        for (row, mapping, number), evidence in zip(found, tally.evidence(sets), strict=True)
    ]
    return pa.Table.from_pylist(rows, pa.schema({"group": documents.column(by).type} | _FIELDS))


def testable(tally: Tally, selection: Selection, least: int = FEWEST_HITS) -> list[Mapping]:
    """Those with hits enough. Unless a target was asked for: the commonest, and no literal ones."""
    mappings = tally.mappings(least=least)
    if selection.target:
        return mappings
    literal = is_literal(tally.expressions, tally.hits, [mapping[:2] for mapping in mappings])
    mappings = [mapping for mapping, left in zip(mappings, literal, strict=True) if not left]
    if least > 1 and len(mappings) > _MOST_TESTED:
        least = sorted(len(mapping.hits) for mapping in mappings)[-_MOST_TESTED]
        tally.expressions.note(
            f"Of {len(mappings):,} mappings, those with {least} hits or more are tested. "
            "--source or --target takes in rarer ones."
        )
    return [mapping for mapping in mappings if len(mapping.hits) >= least]


def most_used(mappings: list[Mapping], count: int | None) -> list[Mapping]:
    """The `count` with the most hits, in their order; by default, all."""
    kept = sorted(range(len(mappings)), key=lambda at: -len(mappings[at].hits))[:count]
    return [mappings[at] for at in sorted(kept)]


def tested(count: int, how: str) -> str:
    if not count:
        return f"Nothing was tested: that takes a mapping with {FEWEST_HITS} hits."
    return f"Tested {count:,} mapping{'s' * (count > 1)} {how}."


def _amounts(
    tally: Tally, design: Design, units: Units, mapping: Mapping, number: int, size: int
) -> dict[str, Any]:
    groups = design.groups_of(tally.document[mapping.hits])
    own, others = mapping.hits[groups == number], mapping.hits[(groups != number) & (groups >= 0)]
    tokens = design.by_group(tally.documents.tokens, size)
    mentions = design.by_group(tally.mentions(mapping.target), size)
    rest = mentions.sum() - mentions[number], tokens.sum() - tokens[number]
    return {
        "source": mapping.source,
        "target": mapping.target,
        "hits": len(own),
        "mentions": int(mentions[number]),
        "tokens": int(tokens[number]),
        "others_hits": len(others),
        **rates(tally.counted(own), mentions[number], tokens[number]),
        **{f"others_{name}": rate for name, rate in rates(tally.counted(others), *rest).items()},
        "precision": tally.precision(own),
        **units.behind(tally.document[own]),
    }

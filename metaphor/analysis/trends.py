"""`trends`: a mapping's rate in each period, and the mappings that rise and fall."""

from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.analysis import statistics
from metaphor.analysis.comparison import FEWEST_HITS, TEST, UNITS, most_used, testable, tested
from metaphor.analysis.design import Design
from metaphor.analysis.evidence import EVIDENCE
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.hits import ANY
from metaphor.analysis.periods import periods_of
from metaphor.analysis.tally import RATES, Mapping, Tally, rates
from metaphor.analysis.units import strata_of, units_of
from metaphor.errors import MetaphorError

_FLOAT = pa.float64()
_SERIES = (
    dict.fromkeys(("source", "target"), pa.string())
    | dict.fromkeys(("rate", "low", "high"), _FLOAT)
    | dict.fromkeys(("hits", "mentions", "documents", "tokens"), pa.int64())
    | {"coverage": _FLOAT}
    | RATES
    | {"precision": _FLOAT}
    | UNITS
)
_MOVERS = pa.schema(
    dict.fromkeys(("source", "target", "direction"), pa.string())
    | {"change": _FLOAT}
    | TEST
    | {"hits": pa.int64(), "precision": _FLOAT}
    | UNITS
    | EVIDENCE
)


class Timeline:
    def __init__(
        self,
        tally: Tally,
        selection: Selection,
        by: str | int | None = None,
        unit: str | None = None,
        within: str | None = None,
        per: str = "mention",
    ) -> None:
        self.tally, self._selection, self._per = tally, selection, per
        expressions = tally.expressions
        self.periods = periods_of(expressions, by, tally.documents.where(selection.where))
        self._units = units_of(tally.documents, unit)
        strata = strata_of(expressions, within, self.periods.codes)
        self._design = Design.of(self._units.codes, self.periods.codes, strata)

    def asked(self) -> list[Mapping]:
        """A source alone gives one series. A target gives one in all, and one for each source."""
        tally, selection = self.tally, self._selection
        if selection.source and not selection.target:
            return tally.mappings(by_target=False)
        apart = sorted(tally.mappings(), key=lambda mapping: -len(mapping.hits))
        return apart if selection.source else [*tally.mappings(by_source=False), *apart]

    def series(self, mappings: list[Mapping]) -> pa.Table:
        """A row for each mapping and period. A period with no text has no rate, not a zero."""
        tally, design, size = self.tally, self._design, len(self.periods.names)
        documents = design.by_group(np.ones(len(tally.documents)), size)
        tokens = design.by_group(tally.documents.tokens, size)
        counted = tally.expressions.mentions
        known, nouns = (
            design.by_group(n, size) for n in (counted.of_vocabulary, counted.of_all_nouns)
        )
        scale, rows = 1e3 if self._per == "mention" else 1e6, []
        for mapping in mappings:
            cells = design.cells(tally, mapping, self._per)
            mentions = design.by_group(tally.mentions(mapping.target), size)
            period = design.groups_of(tally.document[mapping.hits])
            for at, estimate in enumerate(statistics.group_rates(cells, size)):
                hits = mapping.hits[period == at]
                scaled = (None if value is None else scale * value for value in estimate)
                rows.append(
                    {
                        "period": self.periods.names[at],
                        "source": mapping.source,
                        "target": mapping.target,
                        **dict(zip(("rate", "low", "high"), scaled, strict=True)),
                        "hits": len(hits) if documents[at] else None,
                        "mentions": int(mentions[at]),
                        "documents": int(documents[at]),
                        "tokens": int(tokens[at]),
                        "coverage": known[at] / nouns[at] if nouns[at] else None,
                        **rates(tally.counted(hits), mentions[at], tokens[at]),
                        "precision": tally.precision(hits),
                        **self._units.behind(tally.document[hits]),
                    }
                )
        kind = pa.array(self.periods.names).type
        return pa.Table.from_pylist(rows, pa.schema({"period": kind} | _SERIES))

    def movers(
        self, every: bool = False, top: int | None = None, commonest: int | None = None
    ) -> pa.Table:
        """What rises and falls, the surest change first; with `every`, significant or not."""
        tally, design, time = self.tally, self._design, self.periods.time
        if len(np.unique(design.group)) < 2:
            raise MetaphorError("All the text is from one period, so nothing can rise or fall.")
        dated = design.cell[tally.document] >= 0
        mappings = [
            m._replace(hits=m.hits[dated[m.hits]]) for m in testable(tally, self._selection)
        ]
        mappings = most_used([m for m in mappings if len(m.hits) >= FEWEST_HITS], commonest)
        p = np.array(
            [statistics.trend_p_value(design.cells(tally, m, self._per), time) for m in mappings]
        )
        q = statistics.false_discovery_rates(p)
        detail = f"A change is a factor for each {self.periods.step}. The unit is the"
        tally.expressions.note(
            tested(len(mappings), f"per {self._per}. {detail} {self._units.field}")
        )

        found = []
        for at in np.flatnonzero(every | (q < statistics.LEVEL)).tolist():
            row = self._change(mappings[at])
            unchanged = row["low"] and row["high"] and row["low"] <= 1 <= row["high"]
            row |= {
                "p": p[at],
                "q": q[at],
                "significant": bool(q[at] < statistics.LEVEL and not unchanged),
            }
            if every or row["significant"]:
                found.append((row, mappings[at].hits))
        found.sort(key=lambda each: (not each[0]["significant"], -_least_change(each[0])))
        if mappings and not found:
            tally.expressions.note("No change is significant. --all shows the rest.")
        found = found[: tally.expressions.shown(len(found), "row", top)]
        rows = [
            row
            | {"hits": len(hits), "precision": tally.precision(hits)}
            | self._units.behind(tally.document[hits])
            | evidence
            for (row, hits), evidence in zip(
                found, tally.evidence([h for _, h in found]), strict=True
            )
        ]
        return pa.Table.from_pylist(rows, _MOVERS)

    def _change(self, mapping: Mapping) -> dict[str, Any]:
        cells = self._design.cells(self.tally, mapping, self._per)
        change, low, high = statistics.trend(cells, self.periods.time)
        late = (cells.hits - statistics.expected_hits(cells)) @ self.periods.time[cells.group] > 0
        ends = {"source": mapping.source, "target": mapping.target}
        direction = "rises" if late else "falls"
        return ends | {"direction": direction, "change": change, "low": low, "high": high}


def _least_change(row: dict[str, Any]) -> float:
    return float(max(row["low"], 1 / row["high"])) if row["change"] else 1.0


def trends(
    expressions: Expressions,
    selection: Selection,
    movers: bool,
    every: bool,
    top: int | None,
    **options: Any,
) -> pa.Table:
    """Series for what the selection names; if it names nothing, or on request, the movers."""
    timeline = Timeline(Tally(expressions, expressions.select(selection)), selection, **options)
    if movers or not (selection.source or selection.target):
        return timeline.movers(every, top)
    asked = timeline.asked()
    common = [
        m
        for m in asked
        if every or selection.source or m.source == ANY or len(m.hits) >= FEWEST_HITS
    ]
    if len(common) < len(asked):
        expressions.note(
            f"{len(asked) - len(common)} rare sources have no series; --all adds them."
        )
    return timeline.series(common)[:top]

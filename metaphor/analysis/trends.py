"""`trends`: a mapping's rate in each period, and the mappings that rise and fall."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from metaphor.analysis import statistics
from metaphor.analysis.comparison import EVIDENCE, FEWEST_HITS, contributors, rate, tested
from metaphor.analysis.documents import PERIODS
from metaphor.analysis.expressions import ANY, Expressions, Selection
from metaphor.analysis.tally import Design, Mapping, Tally
from metaphor.analysis.units import known, strata_of, units_of
from metaphor.arrays import Floats, Ints
from metaphor.errors import MetaphorError

_WIDTHS = (1, 10, 25, 50, 100)  # years
_USUAL_PERIODS, _MOST_PERIODS = 80, 5000
_FLOAT = pa.float64()
_CONTRIBUTORS = {"units": pa.int64(), "top_unit": pa.string(), "top_share": _FLOAT}
_SERIES = (
    dict.fromkeys(("source", "target"), pa.string())
    | dict.fromkeys(("rate", "low", "high"), _FLOAT)
    | dict.fromkeys(("hits", "mentions", "documents", "tokens"), pa.int64())
    | dict.fromkeys(("coverage", "per_million_tokens", "per_thousand_mentions"), _FLOAT)
    | {"precision": _FLOAT}
    | _CONTRIBUTORS
)
_MOVERS = pa.schema(
    dict.fromkeys(("source", "target", "direction"), pa.string())
    | dict.fromkeys(("change", "low", "high", "p", "q"), _FLOAT)
    | {"significant": pa.bool_(), "hits": pa.int64(), "precision": _FLOAT}
    | _CONTRIBUTORS
    | EVIDENCE
)


class Periods(NamedTuple):
    codes: Ints  # for each document
    names: list[Any]
    time: Floats  # for each period: in decades, or in steps if the periods are not years
    step: str


class Timeline:
    """`by` is a number of years, "year", "decade", "century", or a field of named periods."""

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
        self._questions = tally.expressions.text
        self.periods = self._periods(str(by or "").lower())
        self._units = units_of(self._questions, unit)
        strata = strata_of(self._questions, within, self.periods.codes)
        self._design = Design.of(self._units.codes, self.periods.codes, strata)

    def _periods(self, by: str) -> Periods:
        questions, documents = self._questions, self._questions.documents
        kept = documents.where(self._selection.where)
        width = int(by) if by.isdigit() else {"": 0, "year": 1, **PERIODS}.get(by)
        if width is None:
            codes, names = documents.codes(by)
            numeric = not any(isinstance(name, str) for name in names)
            time = np.array(names if numeric else range(len(names)), float)
            return Periods(known(questions, codes, kept, by), names, time, f"step of {by}")
        if "year" not in documents.fields:
            raise MetaphorError(
                "The documents have no year. Add a `year` or `date` column with --metadata, or "
                "name another field with --by."
            )
        codes, years = documents.codes("year")
        codes = known(questions, codes, kept, "year")
        year = np.array(years)[codes]
        first, last = year[codes >= 0].min(), year[codes >= 0].max()
        width = width or _fitting_width(year[codes >= 0])
        if last - first >= width * _MOST_PERIODS:
            raise MetaphorError(
                f"The years run from {first} to {last}. Mend the odd one, or use --where."
            )
        starts = np.arange(first // width, last // width + 1) * width
        codes = np.where(codes < 0, -1, year // width - first // width)
        return Periods(codes, starts.tolist(), starts / 10, "decade")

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
        known_nouns, nouns = (design.by_group(counts, size) for counts in tally.nouns)
        scale, rows = 1e3 if self._per == "mention" else 1e6, []
        for mapping in mappings:
            cells = design.cells(tally, mapping.hits, tally.exposure(mapping.target, self._per))
            mentions = design.by_group(tally.mentions(mapping.target), size)
            period = design.groups_of(tally.document[mapping.hits])
            for at, estimate in enumerate(statistics.group_rates(cells, size)):
                hits = mapping.hits[period == at]
                counted = tally.correction.weight[hits].sum()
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
                        "coverage": rate(known_nouns[at], nouns[at], 1),
                        "per_million_tokens": rate(counted, tokens[at], 1e6),
                        "per_thousand_mentions": rate(counted, mentions[at], 1e3),
                        "precision": tally.precision(hits),
                        **contributors(self._units, tally.document[hits]),
                    }
                )
        kind = pa.array(self.periods.names).type
        return pa.Table.from_pylist(rows, pa.schema({"period": kind} | _SERIES))

    def movers(self, every: bool = False) -> pa.Table:
        """What rises and falls, the surest change first; with `every`, significant or not."""
        tally, design, time = self.tally, self._design, self.periods.time
        if len(np.unique(design.group)) < 2:
            raise MetaphorError("All the text is from one period, so nothing can rise or fall.")

        def cells(mapping: Mapping) -> statistics.Cells:
            return design.cells(tally, mapping.hits, tally.exposure(mapping.target, self._per))

        dated = design.cell[tally.document] >= 0
        mappings = [m._replace(hits=m.hits[dated[m.hits]]) for m in tally.mappings()]
        mappings = [mapping for mapping in mappings if len(mapping.hits) >= FEWEST_HITS]
        p = np.array([statistics.trend_p_value(cells(mapping), time) for mapping in mappings])
        q = statistics.false_discovery_rates(p)
        detail = f"A change is a factor for each {self.periods.step}. The unit is the"
        self._questions.note(
            tested(len(mappings), f"per {self._per}. {detail} {self._units.field}")
        )
        rows, hits = [], []
        for at in np.flatnonzero(every | (q < statistics.LEVEL)).tolist():
            mapping, own = mappings[at], cells(mappings[at])
            change, low, high = statistics.trend(own, time)
            significant = bool(q[at] < statistics.LEVEL and not (low and high and low <= 1 <= high))
            late = np.average(time[own.group], weights=own.hits + 1e-12) > np.average(
                time[own.group], weights=own.exposure
            )
            if every or significant:
                hits.append(mapping.hits)
                rows.append(
                    {
                        "source": mapping.source,
                        "target": mapping.target,
                        "direction": "rises" if (change > 1 if change else late) else "falls",
                        "change": change,
                        "low": low,
                        "high": high,
                        "p": p[at],
                        "q": q[at],
                        "significant": significant,
                        "hits": len(mapping.hits),
                        "precision": tally.precision(mapping.hits),
                        **contributors(self._units, tally.document[mapping.hits]),
                    }
                )
        rows = [row | more for row, more in zip(rows, tally.evidence(hits), strict=True)]
        rows.sort(key=lambda row: (not row["significant"], -_least_change(row)))
        if mappings and not rows:
            self._questions.note("No change is significant. --all shows the rest.")
        return pa.Table.from_pylist(rows, _MOVERS)


def _fitting_width(years: Ints) -> int:
    """Single years, unless they are too many. Then the shortest periods that mostly have text."""
    for width in _WIDTHS:
        periods = np.unique(years // width)
        span = periods[-1] - periods[0] + 1
        if span <= _USUAL_PERIODS and (width == 1 or len(periods) >= 0.8 * span):
            break
    return width


def _least_change(row: dict[str, Any]) -> float:
    return float(max(row["low"], 1 / row["high"])) if row["change"] else 1.0


def trends(
    expressions: Expressions, selection: Selection, movers: bool, every: bool, **options: Any
) -> pa.Table:
    """Series for what the selection names; if it names nothing, or on request, the movers."""
    timeline = Timeline(Tally(expressions, expressions.find(selection)), selection, **options)
    if movers or not (selection.source or selection.target):
        return timeline.movers(every)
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
    return timeline.series(common)

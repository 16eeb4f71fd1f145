"""`compare RUN_A RUN_B`: two corpora or two languages, under the first one's targets."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from metaphor.analysis import statistics
from metaphor.analysis.alignment import translations
from metaphor.analysis.comparison import FEWEST_HITS, TEST, UNITS, testable
from metaphor.analysis.design import Design
from metaphor.analysis.evidence import EVIDENCE
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.hits import ANY, NO_TARGET
from metaphor.analysis.lookup import spelled
from metaphor.analysis.tally import RATES, Mapping, Tally, rates
from metaphor.analysis.units import units_of
from metaphor.errors import MetaphorError
from metaphor.store import paths

Name = tuple[str, str]  # a source and a target
Members = dict[str, list[str]]  # each target's nouns

_USED = 3  # hits, for a mapping to count as used on one side
_SIDE = dict.fromkeys(("hits", "mentions"), pa.int64()) | RATES | UNITS | EVIDENCE
_SCHEMA = pa.schema(
    dict.fromkeys(("source", "target", "status"), pa.string())
    | {"ratio": pa.float64()}
    | TEST
    | {f"{name}_{side}": kind for side in "ab" for name, kind in _SIDE.items()}
)


class _Side:
    def __init__(
        self, expressions: Expressions, selection: Selection, members: Members, unit: str | None
    ) -> None:
        hits = expressions.select(replace(selection, target=()))
        name_of = {noun: name for name, nouns in members.items() for noun in nouns}
        hits = expressions.topics.joined(hits, name_of)
        rest = ANY if ANY in members else NO_TARGET
        names = [name_of.get(noun, rest) for noun in hits.names["noun"]]
        hits = replace(hits.with_text("target", hits["noun"], names), members=members)
        self.tally = Tally(expressions, hits, list(members))
        self._units = units_of(expressions.documents, unit)
        kept = expressions.documents.where(selection.where)
        self._design = Design.of(self._units.codes, np.where(kept, 0, -1), 0 * self._units.codes)
        self.mappings = {mapping[:2]: mapping for mapping in self.tally.mappings()}

    def of(self, name: Name) -> Mapping:
        return self.mappings.get(name) or Mapping(*name, np.zeros(0, np.int64))

    def cells(self, name: Name, per: str) -> statistics.Cells:
        return self._design.cells(self.tally, self.of(name), per)

    def facts(self, names: list[Name]) -> list[dict[str, Any]]:
        tally, tokens = self.tally, self._design.sums(self.tally.documents.tokens).sum()
        rows = tally.evidence([self.of(name).hits for name in names])
        for row, name in zip(rows, names, strict=True):
            hits, mentions = self.of(name).hits, self._design.sums(tally.mentions(name[1])).sum()
            row |= {"hits": len(hits), "mentions": int(mentions)}
            row |= rates(tally.counted(hits), mentions, tokens)
            row |= self._units.behind(tally.document[hits])
        return rows


def compare_runs(
    first: Expressions,
    second: Expressions,
    selection: Selection,
    unit: str | None = None,
    per: str = "mention",
    dictionary: paths.PathLike | None = None,
    every: bool = False,
    top: int | None = None,
) -> pa.Table:
    """A row for each mapping that either uses. `ratio` is the first's rate over the second's."""
    counterpart = translations(first, second, dictionary)
    ours, theirs = _shared_targets(first, second, selection, counterpart)
    if selection.source:
        selection = replace(selection, source=first.sources.all_named(selection.source))
    a, b = _Side(first, selection, ours, unit), _Side(second, selection, theirs, unit)
    least = 1 if every else _USED if selection.target else FEWEST_HITS
    used = {m[:2] for side in (a, b) for m in testable(side.tally, selection, 1)}
    names = sorted(
        (name for name in used if len(a.of(name).hits) + len(b.of(name).hits) >= least),
        key=lambda name: name[::-1],
    )
    if not names:
        first.note("No mapping has hits enough in these runs. --all shows the rare ones.")

    def cells(name: Name) -> statistics.Cells:
        own = ours[name[1]]
        # Nouns are compared with their counterparts, where every one has one.
        like = [own.index(c) if (c := counterpart.get(n)) in own else -1 for n in theirs[name[1]]]
        matched = per == "mention" and name[1] != ANY and -1 not in like
        return _joined(a.cells(name, per), b.cells(name, per), like if matched else None)

    p = np.array([statistics.group_p_values(cells(name), 2).min() for name in names])
    q = statistics.false_discovery_rates(p)
    hits = np.array([len(a.of(name).hits) + len(b.of(name).hits) for name in names], np.int64)
    order = np.lexsort((-hits, p))[: first.shown(len(names), "row", top)].tolist()
    listed, rows = [names[at] for at in order], []
    for at, sides in zip(order, zip(a.facts(listed), b.facts(listed), strict=True), strict=True):
        ratio, low, high = statistics.rate_ratio(cells(names[at]), 0)
        significant = bool(q[at] < statistics.LEVEL and not (low or 0) <= 1 <= (high or np.inf))
        has = [side["hits"] >= _USED for side in sides]
        status = "shared" if all(has) else "too little text"
        if significant and has[0] != has[1] and has[0] == ((low or 0) > 1):
            status = "only a" if has[0] else "only b"
        rows.append(
            dict(zip(("source", "target"), names[at], strict=True))
            | {"status": status, "ratio": ratio, "low": low, "high": high}
            | {"p": p[at], "q": q[at], "significant": significant}
            | {f"{k}_{s}": v for s, side in zip("ab", sides, strict=True) for k, v in side.items()}
        )
    return pa.Table.from_pylist(rows, _SCHEMA)


def _joined(a: statistics.Cells, b: statistics.Cells, like: list[int] | None) -> statistics.Cells:
    """`like` has the first run's stratum for each of the second's; without it there is one."""
    if like is None:
        a, b = (side._replace(stratum=0 * side.stratum) for side in (a, b))
    else:
        b = b._replace(stratum=np.array(like, np.int64)[b.stratum])
    b = b._replace(unit=b.unit + a.unit.max(initial=0) + 1, group=b.group + 1)
    doubt = sparse.block_diag([sparse.coo_array(side.doubt) for side in (a, b)], "csr")
    return statistics.Cells._make([*map(np.append, a[:-1], b[:-1]), doubt])


def _shared_targets(
    first: Expressions, second: Expressions, selection: Selection, counterpart: dict[str, str]
) -> tuple[Members, Members]:
    """Each target's nouns in either run. Only nouns with a counterpart are compared."""
    words = spelled(selection.target) if selection.target else []
    if words == [ANY]:
        return {ANY: []}, {ANY: []}
    # Words of the second language say for themselves what belongs to the target there.
    foreign = [w for w in words if not first.topics.find(w) and second.topics.find(w)]
    ours: Members = {}
    if words and foreign == words:
        raise MetaphorError(f"Give the target in the language of {first.run.folder} too.")
    if words:
        words = [word for word in words if word not in foreign]
        nouns = first.topics.nouns(words)
        names = dict.fromkeys(map(first.targets.of, nouns))
        ours = (
            {n: first.targets.nouns(n) for n in names}
            if selection.concept
            else {",".join(words): nouns}
        )
    else:
        for noun in sorted(first.topics.usual.intersection(counterpart.values())):
            ours.setdefault(first.targets.of(noun), []).append(noun)

    name_of = {noun: name for name, nouns in ours.items() for noun in nouns}
    if first.lang == second.lang:  # A rare noun, or a phrase, is looked for as it is.
        counterpart |= {
            n: n for n in name_of.keys() - counterpart.keys() if n in second.topics.find(n)
        }
    theirs: Members = {name: [] for name in ours}
    for noun, other in sorted(counterpart.items()):
        if other in name_of:
            theirs[name_of[other]].append(noun)
    if foreign and len(ours) == 1:
        theirs = dict.fromkeys(ours, second.topics.nouns(foreign))
    if not any(theirs.values()):
        raise MetaphorError(
            f"{second.run.folder} has no noun that matches. Add its words to --target, or give "
            "--dictionary."
        )
    for name, nouns in theirs.items() if words else ():
        first.note(f"{name.upper()}: {', '.join(ours[name])} | {', '.join(nouns) or 'nothing'}")
    if not words:
        first.note(f"{sum(map(len, theirs.values())):,} of the second run's nouns have a match.")
    return ours, theirs

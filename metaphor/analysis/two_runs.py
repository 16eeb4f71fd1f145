"""`compare RUN_A RUN_B`: two corpora or two languages, under the first one's concepts."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from metaphor.analysis import statistics
from metaphor.analysis.alignment import translations
from metaphor.analysis.comparison import EVIDENCE, FEWEST_HITS, contributors, rate
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.tally import Design, Tally
from metaphor.analysis.units import units_of
from metaphor.arrays import Ints
from metaphor.errors import MetaphorError
from metaphor.mappings.lookup import spelled
from metaphor.store import paths

_USED = 3  # hits, for a mapping to count as used on one side
_SIDE = (
    dict.fromkeys(("hits", "mentions"), pa.int64())
    | dict.fromkeys(("per_million_tokens", "per_thousand_mentions"), pa.float64())
    | {"units": pa.int64(), "top_unit": pa.string(), "top_share": pa.float64()}
    | EVIDENCE
)
_SCHEMA = pa.schema(
    dict.fromkeys(("source", "target", "status"), pa.string())
    | dict.fromkeys(("ratio", "low", "high", "p", "q"), pa.float64())
    | {"significant": pa.bool_()}
    | {f"{name}_{side}": kind for side in "ab" for name, kind in _SIDE.items()}
)


class _Side:
    def __init__(
        self,
        expressions: Expressions,
        selection: Selection,
        targets: dict[str, list[str]],
        unit: str | None,
    ) -> None:
        questions = expressions.text
        self.tally = Tally(expressions, expressions.find(selection, targets))
        self.units, kept = units_of(questions, unit), questions.documents.where(selection.where)
        self.design = Design.of(self.units.codes, np.where(kept, 0, -1), 0 * self.units.codes)
        self.hits = {(m.source, m.target): m.hits for m in self.tally.mappings()}

    def of(self, name: tuple[str, str]) -> Ints:
        return self.hits.get(name, np.zeros(0, np.int64))

    def cells(self, name: tuple[str, str], per: str) -> statistics.Cells:
        return self.design.cells(self.tally, self.of(name), self.tally.exposure(name[1], per))

    def facts(self, names: list[tuple[str, str]]) -> list[dict[str, Any]]:
        tally, tokens = self.tally, self.design.sums(self.tally.documents.tokens).sum()
        rows = tally.evidence([self.of(name) for name in names])
        for row, name in zip(rows, names, strict=True):
            hits, mentions = self.of(name), self.design.sums(tally.mentions(name[1])).sum()
            counted = tally.correction.weight[hits].sum()
            row |= {
                "hits": len(hits),
                "mentions": int(mentions),
                "per_million_tokens": rate(counted, tokens, 1e6),
                "per_thousand_mentions": rate(counted, mentions, 1e3),
                **contributors(self.units, tally.document[hits]),
            }
        return rows


def compare_runs(
    first: Expressions,
    second: Expressions,
    selection: Selection,
    unit: str | None = None,
    per: str = "mention",
    dictionary: paths.PathLike | None = None,
    every: bool = False,
) -> pa.Table:
    """A row for each mapping that either uses. `ratio` is the first's rate over the second's."""
    ours, theirs = _shared_targets(first, second, selection, dictionary)
    selection = replace(
        selection, source=first.sources(selection.source) if selection.source else ()
    )
    a, b = _Side(first, selection, ours, unit), _Side(second, selection, theirs, unit)
    least = 1 if every else _USED if selection.target else FEWEST_HITS
    names = sorted(n for n in {*a.hits, *b.hits} if len(a.of(n)) + len(b.of(n)) >= least)
    joined = [_joined(a.cells(name, per), b.cells(name, per)) for name in names]
    p = np.array([statistics.group_p_values(cells, 2).min() for cells in joined])
    q, rows = statistics.false_discovery_rates(p), list[dict[str, Any]]()
    for at, sides in enumerate(zip(a.facts(names), b.facts(names), strict=True)):
        ratio, low, high = statistics.rate_ratio(joined[at], 0)
        significant = bool(q[at] < statistics.LEVEL and not (low or 0) <= 1 <= (high or np.inf))
        used = [side["hits"] >= _USED for side in sides]
        status = "shared" if all(used) else "too little text"
        if significant and used[0] != used[1] and used[0] == ((low or 0) > 1):
            status = "only a" if used[0] else "only b"
        rows.append(
            dict(zip(("source", "target"), names[at], strict=True))
            | {"status": status, "ratio": ratio, "low": low, "high": high}
            | {"p": p[at], "q": q[at], "significant": significant}
            | {f"{k}_{s}": v for s, side in zip("ab", sides, strict=True) for k, v in side.items()}
        )
    rows.sort(key=lambda row: (row["p"], -row["hits_a"] - row["hits_b"]))
    return pa.Table.from_pylist(rows, _SCHEMA)


def _joined(a: statistics.Cells, b: statistics.Cells) -> statistics.Cells:
    b = b._replace(unit=b.unit + a.unit.max(initial=0) + 1, group=b.group + 1)
    doubt = sparse.block_diag([a.doubt, b.doubt], "csr")
    return statistics.Cells._make([*map(np.append, a[:-1], b[:-1]), doubt])


def _shared_targets(
    first: Expressions,
    second: Expressions,
    selection: Selection,
    dictionary: paths.PathLike | None,
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Each target's nouns in either run. Only nouns with a counterpart are compared."""
    a, b = first.model, second.model
    counterpart, named = translations(a, b, dictionary), list[str]()
    if selection.target:
        words = spelled(selection.target)
        # Words of the second language say for themselves what belongs to the target there.
        foreign = [w for w in words if a.target_words(w)[0] not in a.profiles.row_of]
        named = [w for w in foreign if b.target_words(w)[0] in b.profiles.row_of]
        if named == words:
            raise MetaphorError(f"Give the target in the language of {a.run.folder} too.")
        ours = first.targets([w for w in words if w not in named], selection.concept)
    else:
        matched = set(counterpart.values()) & set(a.profiles.nouns)
        ours = {}
        for noun in sorted(matched):
            ours.setdefault(a.target_domains[noun], []).append(noun)
    name_of = {noun: name for name, nouns in ours.items() for noun in nouns}
    theirs: dict[str, list[str]] = {name: [] for name in ours}
    for noun, other in counterpart.items():
        if other in name_of:
            theirs[name_of[other]].append(noun)
    if named and len(ours) == 1:
        theirs = dict.fromkeys(ours, b.target_words(named))
    if not any(theirs.values()):
        raise MetaphorError(
            f"{b.run.folder} has no noun that matches. Add its words to --target, or give "
            "--dictionary."
        )
    for name, nouns in theirs.items() if selection.target else ():
        first.note(f"{name.upper()}: {', '.join(ours[name])} | {', '.join(nouns) or 'nothing'}")
    if not selection.target:
        matches = sum(map(len, theirs.values()))
        first.note(f"{matches:,} of the second run's {len(b.profiles.nouns):,} nouns have a match.")
    return ours, theirs

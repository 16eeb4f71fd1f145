"""What the coders' decisions show: how far they agree, and how good the tagger is here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from metaphor.analysis.anchors import locate
from metaphor.analysis.codes import Code, Codes, Outcome, Reading, word_of
from metaphor.analysis.expressions import Expressions
from metaphor.analysis.judgement import scoring_of
from metaphor.evaluation.agreement import cohens_kappa, krippendorffs_alpha
from metaphor.evaluation.sampling import described
from metaphor.store.decisions import Entry

_Z = 1.959964  # for 95%
AT_RANDOM = "random"
_READINGS = {
    AT_RANDOM: "sentences read at random",
    "chosen": "sentences that you chose, or likely misses (not a fair sample)",
}


class Measure(NamedTuple):
    measure: str
    of: str
    value: float | None
    items: int
    low: float | None = None
    high: float | None = None
    sample: str | None = None


_SCHEMA = pa.schema(
    dict.fromkeys(("measure", "of"), pa.string())
    | dict.fromkeys(("value", "low", "high"), pa.float64())
    | {"items": pa.int64(), "sample": pa.string()}
)


def quality(expressions: Expressions) -> pa.Table:
    found = [*precision(expressions), *recall(expressions), *agreement(expressions.judgement.codes)]
    return pa.Table.from_pylist([measure._asdict() for measure in found], _SCHEMA)


def sample_outcomes(codes: Codes, sample: Entry) -> list[Outcome | None]:
    def outcome(item: Entry) -> Outcome | None:
        proposed = Reading(*item["proposed"])
        pair = proposed.predicate, proposed.noun
        return (
            codes.outcome(word_of(item))
            or (pair in codes.pairs and codes.pair_outcome(pair))
            or None
        )

    return list(map(outcome, sample["items"]))


def precision(expressions: Expressions) -> Iterator[Measure]:
    """Of each sample: the share of hits that count, and of those, how many kept each end."""
    judgement = expressions.judgement
    for name, sample in judgement.codes.samples.items():
        outcomes = zip(sample["items"], sample_outcomes(judgement.codes, sample), strict=True)
        coded = [(item["group"], outcome) for item, outcome in outcomes if outcome]
        if not coded:
            continue
        # Groups were sampled apart, so each stands for its own number of hits.
        groups = [group for group, _ in coded]
        drawn = dict(zip(*np.unique(groups, return_counts=True), strict=True))
        weights = np.array([sample["sizes"].get(g, drawn[g]) / drawn[g] for g in groups])
        current = sample["scoring"] == scoring_of(expressions.run, judgement.refit)
        of = described(sample) + " (drawn under other scores)" * (not current)
        shares = np.array([outcome.share for _, outcome in coded])
        counts = shares >= 0.5
        yield _share("precision", of, shares, weights)._replace(sample=name)
        for measure, column in ("source right", "source"), ("target right", "noun"):
            kept = np.array([_kept(outcome.code, column) for _, outcome in coded])
            if counts.any():
                yield _share(measure, of, kept[counts], weights[counts])._replace(sample=name)


def _kept(code: Code, column: str) -> bool:
    return getattr(code.reading, column) == getattr(code.proposed, column, None)


def recall(expressions: Expressions) -> Iterator[Measure]:
    """Of the metaphors in fully read sentences, the share that the tagger finds by itself."""
    codes, hits, places = expressions.judgement.codes, expressions.reviewed, defaultdict(list)
    positions = locate(expressions.corpus, [codes.places[sentence] for sentence in codes.read])
    for orders, position in zip(codes.read.values(), positions, strict=True):
        if position:
            kind = AT_RANDOM if AT_RANDOM in orders.values() else "chosen"
            places[kind].append(position[0] << 32 | position[1])
    counting = hits.take(hits["verdict"] >= 0.5)
    for kind in sorted(places, reverse=True):
        found = counting["score"][np.isin(counting.place, places[kind])] >= expressions.cut
        yield _share(
            "recall", f"{len(places[kind]):,} {_READINGS[kind]}", found, np.ones(len(found))
        )


def _share(measure: str, of: str, hits: Any, weights: Any) -> Measure:
    """With Wilson's interval. Unequal weights count as fewer items."""
    if not len(hits):
        return Measure(measure, of, None, 0)
    share, size = float(np.average(hits, weights=weights)), weights.sum() ** 2 / (weights**2).sum()
    middle = (share * size + _Z**2 / 2) / (size + _Z**2)
    reach = _Z * np.sqrt(share * (1 - share) * size + _Z**2 / 4) / (size + _Z**2)
    return Measure(measure, of, share, len(hits), max(0, middle - reach), min(1, middle + reach))


def agreement(codes: Codes) -> Iterator[Measure]:
    """Before any settlement. Sources are compared where both coders count the word."""
    opinions = [given for word in codes.words if len(given := codes.opinions(word)) > 1]
    metaphor = [{coder: code.counts for coder, code in given.items()} for given in opinions]
    source = [{c: code.reading.source for c, code in g.items() if code.counts} for g in opinions]
    yield from _agreement("metaphor", metaphor, codes.coders)
    yield from _agreement("source", [given for given in source if len(given) > 1], codes.coders)


def _agreement(on: str, items: Sequence[dict[str, Any]], coders: list[str]) -> Iterator[Measure]:
    if not items:
        return
    same = sum(len(set(given.values())) == 1 for given in items)
    yield Measure(f"agreement on {on}", "all coders", same / len(items), len(items))
    alpha = krippendorffs_alpha(list(given.values()) for given in items)
    yield Measure(f"alpha for {on}", "all coders", alpha, len(items))
    for pair in combinations(coders, 2):
        one, other = ({n: given[c] for n, given in enumerate(items) if c in given} for c in pair)
        if shared := len(one.keys() & other.keys()):
            yield Measure(f"kappa for {on}", " and ".join(pair), cohens_kappa(one, other), shared)

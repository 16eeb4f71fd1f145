"""`mappings` and `targets`: the strongest pairs of a source domain and a target."""

from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.analysis.evidence import WORDS, describe
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.judgement import Judgement
from metaphor.analysis.lookup import Words
from metaphor.analysis.naming import leading_noun, mapping_name
from metaphor.analysis.ranking import Ranking
from metaphor.arrays import Floats, Ints
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage

VERSION = 4
METHOD = "transfer"
_LISTED = 100
_CONTENDERS = 4 * _LISTED  # mappings that could displace a listed one in a resample
_SAME_THEME, _SAME_SOURCE = 0.7, 0.9  # what a score is worth for each such row above it
ROW = (
    {"score": pa.float64()}
    | dict.fromkeys(("nouns", "predicates", "features"), WORDS)
    | {"count": pa.int64()}
    | dict.fromkeys(("example", "document", "method"), pa.string())
)
_ENDS = dict.fromkeys(("source", "target"), pa.string())
_EVIDENCE = {"documents": pa.int64(), "thin": pa.bool_()}
RANKED = (
    {"rank": pa.int64(), "label": pa.string()} | ROW | {"doubtful": pa.bool_()} | _ENDS | _EVIDENCE
)
_MAPPINGS = pa.schema(
    {"rank": pa.int64(), "name": pa.string()}
    | _ENDS
    | ROW
    | {"documents": pa.int64(), "stability": pa.float64(), "thin": pa.bool_()}
)
_UNATTESTED = {"count": 0, "documents": 0, "thin": True, "example": "", "document": None}


def build_mappings(stage: Stage, run: StoredRun, frozen: StoredRun | None = None) -> None:
    """The stored list is the tagger's own, without the researcher's judgement."""
    expressions = Expressions(run, lambda _: None, Judgement())
    table = _recounted(expressions, frozen) if frozen else _listed(expressions)
    stage.write(run.folder, "mappings", table)
    stage.counters = {"mappings": len(table)}


def strongest(expressions: Expressions) -> pa.Table:
    run = expressions.run
    stored = run.read("mappings")
    if not expressions.judgement:
        return stored
    return _recounted(expressions, run) if "frozen_at" in run.manifest else _listed(expressions)


def targets_of(
    expressions: Expressions, words: Words, top: int, min_score: float | None
) -> pa.Table:
    """Several sources pool into one."""
    sources = expressions.sources.all_named(words)
    ranking = Ranking(expressions, expressions.select(Selection(source=sources)))
    if min_score is None:
        chosen = _distinct(expressions, ranking, top)
    else:
        chosen = ranking.by(ranking.score, ranking.score >= min_score)[:top]
    rows = ranked_rows(expressions, ranking, chosen, ranking.score[chosen])
    return pa.Table.from_pylist(rows, pa.schema(RANKED))


def _distinct(expressions: Expressions, ranking: Ranking, most: int) -> Ints:
    """The strongest mappings, without WAR IS A FIRE after CONFLICT IS A FIRE."""
    first: dict[tuple[str, str], int] = {}
    for mapping in ranking.by(ranking.score, ranking.sound).tolist():
        theme = expressions.targets.theme(ranking.target(mapping))
        first.setdefault((ranking.source(mapping), theme), mapping)
        if len(first) == most:
            break
    return np.array(list(first.values()), np.int64)


def ranked_rows(
    expressions: Expressions, ranking: Ranking, chosen: Ints, scores: Floats
) -> list[dict[str, Any]]:
    sets = [ranking.rows(mapping) for mapping in chosen]
    labels = [
        leading_noun(expressions, ranking.target(m), ranking.hits.take(rows))
        for m, rows in zip(chosen, sets, strict=True)
    ]
    evidence = describe(expressions.corpus, ranking.hits, sets, labels)
    return [
        {
            "rank": at + 1,
            "label": labels[at],
            "source": ranking.source(mapping),
            "target": ranking.target(mapping),
            "score": round(float(scores[at]), 4),
            "count": ranking.count[mapping],
            "documents": len(np.unique(ranking.hits["document"][sets[at]])),
            "thin": ranking.is_thin(sets[at]),
            "doubtful": not ranking.sound[mapping],
            "method": METHOD,
            **evidence[at],
        }
        for at, mapping in enumerate(chosen)
    ]


def _listed(expressions: Expressions) -> pa.Table:
    run, ranking = expressions.run, Ranking(expressions, expressions.select(Selection()))
    contenders = _distinct(expressions, ranking, _CONTENDERS)
    ends = [(ranking.source(m), expressions.targets.theme(ranking.target(m))) for m in contenders]
    order, scores = _varied(ends, ranking.score[contenders])
    rows = ranked_rows(expressions, ranking, contenders[order], scores)
    resamples, seed = run.settings["mappings"]["resamples"], run.settings["seed"]
    stays = np.zeros(len(contenders))
    for drawn in ranking.resampled_scores(contenders, resamples, seed) if rows else ():
        stays[_varied(ends, drawn)[0]] += 1
    for row, mapping, times in zip(rows, contenders[order], stays[order], strict=True):
        name = mapping_name(expressions, row, ranking.hits.take(ranking.rows(mapping)))
        row |= {"name": name, "stability": round(times / resamples, 3)}
    return pa.Table.from_pylist(rows, _MAPPINGS)


def _varied(ends: list[tuple[str, str]], scores: Floats) -> tuple[Ints, Floats]:
    """The list, as places in `ends`, and its scores. One source or one theme must not fill it."""
    source, theme = (
        np.unique([end[side] for end in ends], return_inverse=True)[1] for side in (0, 1)
    )
    left, order, final = scores.copy(), list[int](), list[float]()
    while len(order) < _LISTED and left.any():
        order.append(best := int(left.argmax()))
        final.append(left[best])
        left[best] = 0
        left[theme == theme[best]] *= _SAME_THEME
        left[source == source[best]] *= _SAME_SOURCE
    return np.array(order, np.int64), np.array(final)


def _recounted(expressions: Expressions, frozen: StoredRun) -> pa.Table:
    """A frozen list keeps its order, scores and stability. Its evidence follows the corpus."""
    ranking = Ranking(expressions, expressions.select(Selection()))
    number = {(ranking.source(m), ranking.target(m)): m for m in range(len(ranking))}
    listed: dict[tuple[str, str], dict[str, Any]] = {}
    for row in frozen.read("mappings").to_pylist():
        ends = expressions.sources.shown(row["source"]), expressions.targets.of(row["target"])
        if ends in number or not expressions.judgement:  # It may have been rejected.
            listed.setdefault(ends, row)
    chosen = np.array([number[ends] for ends in listed if ends in number], np.int64)
    fresh = iter(ranked_rows(expressions, ranking, chosen, np.zeros(len(chosen))))
    rows = []
    for rank, (ends, old) in enumerate(listed.items(), 1):
        row = old | (next(fresh) if ends in number else _UNATTESTED)
        name = old["name"]
        if ends != (old["source"], old["target"]):
            name = mapping_name(expressions, row, ranking.hits.take(ranking.rows(number[ends])))
        rows.append(row | {"rank": rank, "name": name, "score": old["score"]})
    return pa.Table.from_pylist(rows, _MAPPINGS)

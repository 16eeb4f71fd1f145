"""`sources`: a topic's profile, which is how much of each source domain it is spoken of in."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.hits import ANY
from metaphor.analysis.lookup import spelled
from metaphor.analysis.mappings import RANKED, ranked_rows
from metaphor.analysis.ranking import Ranking
from metaphor.analysis.tally import Tally, rates
from metaphor.analysis.units import groups_of
from metaphor.arrays import Ints, Mask

_SHARES = {"share": pa.float64(), "mentions": pa.int64()} | dict.fromkeys(
    ("per_thousand_mentions", "per_million_tokens"), pa.float64()
)
_NAMED = 20  # nouns that a note spells out


def profile(
    expressions: Expressions,
    selection: Selection,
    by: str | None = None,
    top: int | None = None,
    min_score: float | None = None,
) -> pa.Table:
    """With `by`, each source's row is followed by one for each group."""
    tally = pooled(expressions, selection)
    kept = expressions.documents.where(selection.where)
    ranking = Ranking(expressions, tally.hits)
    score = ranking.variety * ~ranking.literal(ranking.count > 0)
    chosen = ranking.by(score, score >= (min_score or 0))[:top]
    rows = ranked_rows(expressions, ranking, chosen, score[chosen])
    for row, mapping in zip(rows, chosen, strict=True):
        row |= {"label": row["source"], **_shares(tally, ranking.rows(mapping), kept)}
    if not by:
        return pa.Table.from_pylist(rows, pa.schema(RANKED | _SHARES))

    group, values = groups_of(expressions, by, kept)
    sets = [
        hits[group[tally.document[hits]] == number]
        for hits in map(ranking.rows, chosen)
        for number in range(len(values))
    ]
    parts, listed = iter(zip(sets, tally.evidence(sets), strict=True)), []
    for row in rows:
        listed.append(row)
        for number, value in enumerate(values):
            hits, evidence = next(parts)
            documents = len(np.unique(tally.document[hits]))
            facts = {"group": value, "count": len(hits), "documents": documents}
            facts |= {"thin": ranking.is_thin(hits), "example": None, "document": None}
            listed.append(row | facts | evidence | _shares(tally, hits, group == number))
    kind = expressions.documents.column(by).type
    return pa.Table.from_pylist(listed, pa.schema({"group": kind} | RANKED | _SHARES))


def pooled(expressions: Expressions, selection: Selection) -> Tally:
    """The topic's hits under one target. The asker is told which nouns that takes in."""
    hits, words = expressions.select(selection), spelled(selection.target)
    if words == [ANY]:
        return Tally(expressions, hits, [ANY])
    nouns, targets = [n for word in words for n in expressions.topics.find(word)], words
    if selection.concept:
        targets = list(dict.fromkeys(map(expressions.targets.of, nouns)))
        nouns += [noun for target in targets for noun in expressions.targets.nouns(target)]
    name, nouns = ",".join(targets), list(dict.fromkeys(nouns))
    hits = replace(hits.with_text("target", 0 * hits["target"], [name]), members={name: nouns})
    listed = ", ".join([*nouns[:_NAMED], *["..."] * (len(nouns) > _NAMED)])
    hint = " --no-concept takes only your own words." * (
        selection.concept and len(nouns) > len(words)
    )
    expressions.note(f"The topic is {'pooled from: ' * (len(nouns) > 1)}{listed}.{hint}")
    return Tally(expressions, hits, [name])


def _shares(tally: Tally, hits: Ints, documents: Mask) -> dict[str, Any]:
    """Of some hits, among those of some documents."""
    mentions = tally.mentions(tally.hits.names["target"][0])[documents].sum()
    counted, every = tally.counted(hits), tally.counted(np.flatnonzero(documents[tally.document]))
    return {
        "share": round(counted / every, 4) if every else None,
        "mentions": int(mentions),
        **rates(counted, mentions, tally.documents.tokens[documents].sum()),
    }

"""What every ranking method returns: a concept, and the counted pairs that support it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from metaphor.arrays import Floats, Ints
from metaphor.mappings.profiles import Profiles

_MOST_FEATURES = 10
_FAINTEST = 0.12  # of the strongest feature
_WORDS = pa.list_(pa.string())
ROW_FIELDS = {
    "label": pa.string(),
    "score": pa.float64(),
    "nouns": _WORDS,
    "predicates": _WORDS,
    "features": _WORDS,
    "count": pa.int64(),
    "example": pa.string(),
    "document": pa.string(),
    "method": pa.string(),
}


class Row(NamedTuple):
    nouns: Ints  # the label first
    score: float
    entries: Ints  # in the profiles; the best to show first
    doubtful: bool | None = None  # the evidence may well be literal; None where that is not judged


def carriers(profiles: Profiles, entries: Ints, added: Floats, clarity: Floats | float = 1) -> Ints:
    """Of the entries that add to a mapping, those of the features that add most.

    `clarity` changes their order, but not which they are.
    """
    entries, worth, added = entries[added > 0], (added * clarity)[added > 0], added[added > 0]
    feature = np.unique(profiles.feature[entries], return_inverse=True)[1]
    totals = np.bincount(feature, added)
    best = np.argsort(-totals, kind="stable")[:_MOST_FEATURES]
    best = best[totals[best] >= _FAINTEST * totals.max(initial=0)]
    kept = np.flatnonzero(np.isin(feature, best))
    return entries[kept[np.argsort(-worth[kept], kind="stable")]]


def describe(profiles: Profiles, row: Row) -> dict[str, object]:
    features = profiles.features.take(list(dict.fromkeys(profiles.feature[row.entries].tolist())))
    return {
        "label": profiles.nouns[row.nouns[0]],
        "score": round(row.score, 4),
        "nouns": [profiles.nouns[noun] for noun in row.nouns],
        "predicates": list(dict.fromkeys(features["predicate"].to_pylist())),
        "features": features["feature"].to_pylist(),
        "doubtful": row.doubtful,
        "count": int(profiles.count[row.entries].sum()),
    }

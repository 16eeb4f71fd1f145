"""Applying a refit: terms for words, sources and relations, added to the tagger's log odds."""

import numpy as np

from metaphor.analysis.hits import Hits
from metaphor.arrays import Floats
from metaphor.store.decisions import Entry

_SUREST = 0.999


def log_odds(chance: Floats) -> Floats:
    chance = np.clip(chance, 1 - _SUREST, _SUREST)
    return np.asarray(np.log(chance / (1 - chance)))


def refitted_scores(hits: Hits, refit: Entry) -> Floats:
    """A row that scores under all that the refit learned from keeps its score."""
    odds = refit["intercept"] + sum(
        slope * log_odds(hits[column]) for column, slope in refit["slopes"].items()
    )
    for column, terms in refit["terms"].items():
        odds += np.array([terms.get(name, 0) for name in hits.names[column]])[hits[column]]
    within = (hits["score"] >= refit["least"]) & ~np.isnan(odds)
    return np.where(within, 1 / (1 + np.exp(-odds)), hits["score"]).astype(np.float32)

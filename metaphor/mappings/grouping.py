"""Gathering high-scoring nouns into concepts.

A concept forms around one noun and takes in those that HGFC clusters with it and that mean
something like it. A fixed partition does worse: its borders cut through many domains.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from metaphor.arrays import Floats, Ints, unit
from metaphor.mappings.transfer import Transfer

_CANDIDATES = 250
_SEEDS = 20
_LEAST_AFFINITY = 0.3
_LEADERS = 5  # nouns whose scores make a concept's
MOST_NOUNS = 10
_REPEAT = 0.5  # the most that a noun loses for being like an earlier concept
_FAINTEST = 0.1  # of the concept's best noun


class Group(NamedTuple):
    nouns: Ints  # best first
    score: float


def affinity(transfer: Transfer, nouns: Ints) -> Floats:
    """Half shared HGFC membership, half likeness of meaning."""
    membership = unit(np.sqrt(transfer.profiles.membership_rows(nouns)))
    meanings, clustered = transfer.nouns.take(nouns), transfer.profiles.clustered[nouns]
    likeness = meanings.likeness(meanings)
    # A rarer noun has no membership; half its likeness stands in.
    shared = np.where(np.outer(clustered, clustered), membership @ membership.T, likeness / 2)
    result: Floats = (shared + likeness) / 2
    np.fill_diagonal(result, 1)
    return result


def groups(transfer: Transfer, scores: Floats, leaders: int = _LEADERS) -> Iterator[Group]:
    """Concepts, roughly from the strongest down. No noun is in two."""
    nouns = np.argsort(-scores, kind="stable")[:_CANDIDATES]
    nouns = nouns[scores[nouns] > 0]
    near, left = affinity(transfer, nouns), scores[nouns].copy()
    pull = np.where(near > _LEAST_AFFINITY, near, 0) ** 0.4
    while left.any():
        shares = (
            left * pull[np.argsort(-left, kind="stable")[: min(_SEEDS, np.count_nonzero(left))]]
        )
        totals = np.sort(shares, axis=1)[:, -leaders:].sum(axis=1)
        best = shares[totals.argmax()]
        members = np.argsort(-best, kind="stable")[:MOST_NOUNS]
        members = members[best[members] > _FAINTEST * best.max()]
        yield Group(nouns[members], float(totals.max()) / leaders)
        left[members] = 0
        # What is left of the same domain gives way to a new one.
        left *= 1 - _REPEAT * np.clip(4 * (near[members].mean(axis=0) - _LEAST_AFFINITY), 0, 1)

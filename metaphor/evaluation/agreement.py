"""How far coders agree beyond chance, on categories that have no order."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any


def cohens_kappa(first: Mapping[Any, Hashable], second: Mapping[Any, Hashable]) -> float | None:
    """Over the items that both judged; None where chance alone would give full agreement."""
    shared = first.keys() & second.keys()
    one, other = (Counter(given[item] for item in shared) for given in (first, second))
    size, chance = len(shared), sum(count * other[value] for value, count in one.items())
    observed = size * sum(first[item] == second[item] for item in shared)
    return (observed - chance) / (size**2 - chance) if chance < size**2 else None


def krippendorffs_alpha(items: Iterable[Sequence[Hashable]]) -> float | None:
    """Each item has the values that its coders gave it, however many those were."""
    totals, unlike = Counter[Hashable](), 0.0
    for values in items:
        if len(values) > 1:
            totals.update(values)
            unlike += _unlike_pairs(Counter(values)) / (len(values) - 1)
    expected = _unlike_pairs(totals)
    return 1 - (totals.total() - 1) * unlike / expected if expected else None


def _unlike_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())

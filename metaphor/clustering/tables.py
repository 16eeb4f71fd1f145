"""A hierarchy as tables: concepts, memberships and the links between levels."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from metaphor.arrays import Floats, Ints
from metaphor.clustering.hgfc import Level

_KEPT = 25  # strongest clusters stored for each noun, and for each cluster of the level below
_FAINTEST = 1e-7


def hierarchy_tables(
    levels: Iterable[Level], nouns: pa.Array, frequency: Ints
) -> dict[str, pa.Table]:
    """Clusters with no member are left out of `concepts` and `memberships`, but keep links."""
    concepts, memberships, links = [], [], []
    below = None
    for number, level in enumerate(levels, 1):
        assigned, clusters = level.assignment, level.membership.shape[1]
        visible = np.bincount(assigned, minlength=clusters) > 0
        if below is not None:
            child, parent, weight = _strongest(level.links)
            links.append(_at_level(number, child=child, concept=parent, weight=weight))
            parents = np.where(visible, level.links, -1).argmax(axis=1)
            concepts[-1] = concepts[-1].set_column(2, "parent", pa.array(parents[below]))
        noun, concept, probability = _strongest(level.membership * visible)
        memberships.append(
            _at_level(number, noun=nouns.take(noun), concept=concept, probability=probability)
        )
        # A typical member is one that belongs firmly and is common.
        typical = level.membership.max(axis=1) * np.log1p(frequency)
        order = np.lexsort((-typical, assigned))
        below = np.flatnonzero(visible)
        starts = np.append(np.searchsorted(assigned[order], below), len(order)).astype(np.int32)
        concepts.append(
            _at_level(
                number,
                concept=below,
                parent=pa.nulls(len(below), pa.int64()),
                label=nouns.take(order[starts[:-1]]),
                size=np.diff(starts),
                nouns=pa.ListArray.from_arrays(starts, nouns.take(order)),
            )
        )
    none = np.zeros(0, np.int64)
    links = links or [_at_level(0, child=none, concept=none, weight=np.zeros(0, np.float32))]
    tables = {"concepts": concepts, "memberships": memberships, "links": links}
    return {name: pa.concat_tables(parts) for name, parts in tables.items()}


def _at_level(level: int, **columns: pa.Array) -> pa.Table:
    table = pa.table(columns)
    return table.add_column(0, "level", pa.array(np.full(len(table), level)))


def _strongest(weights: Floats) -> tuple[Ints, Ints, Floats]:
    row, column = np.nonzero(weights >= _FAINTEST)
    value = weights[row, column]
    order = np.lexsort((-value, row))
    kept = order[np.arange(len(row)) - np.searchsorted(row, row) < _KEPT]
    return row[kept], column[kept], value[kept].astype(np.float32)

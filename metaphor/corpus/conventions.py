"""Spellings that can be read two ways, such as 1.300 and 01/02/2024, settled by their column."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value")


class Cell(NamedTuple):
    content: str | float
    source: str = ""  # Cells of one source follow one convention.


@dataclass
class Settled(Generic[Value]):
    values: dict[Cell, Value]  # without the cells that cannot be read at all
    ambiguous: dict[Cell, list[Value]]


def settle(
    cells: Sequence[Cell],
    readings: Callable[[Cell], Mapping[str, Value]],
    usual: Callable[[list[Cell]], str | None],
    chosen: str | None = None,
) -> Settled[Value]:
    """`readings` gives a cell's value under each convention that allows its spelling.

    A cell that only one convention allows decides for its source. Where none does, `usual` may.
    """
    sources: dict[str, dict[Cell, Mapping[str, Value]]] = defaultdict(dict)
    for cell in dict.fromkeys(cells):
        if found := readings(cell):
            sources[cell.source][cell] = found
    result = Settled[Value]({}, {})
    for own in sources.values():
        proven = {next(iter(found)) for found in own.values() if len(found) == 1}
        convention = chosen or (min(proven) if len(proven) == 1 else None)
        if not convention and not proven:
            convention = usual(list(own))
        for cell, found in own.items():
            if convention and convention in found:
                values = [found[convention]]
            else:
                values = list(dict.fromkeys(found.values()))
            if len(values) == 1:
                result.values[cell] = values[0]
            else:
                result.ambiguous[cell] = values
    return result

"""Closed compounds, such as Liebesglut, split into two of the run's own nouns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

_SHORTEST_PART = 3


def split_compounds(
    words: Iterable[str], frequency: Mapping[str, int], joints: Sequence[str]
) -> Iterator[tuple[str, str, str]]:
    """Each word that splits, its first part and its head. `frequency` holds the possible parts.

    Of several splits, that with the commonest parts wins. A word that is commoner than its own
    parts has become a word in its own right, and stays whole.
    """
    stems = {
        noun + joint: noun
        for noun in sorted(frequency, key=frequency.__getitem__)
        for joint in joints
    }
    stems |= {noun: noun for noun in frequency}
    for word in words:
        splits = [
            (frequency[stems[word[:at]]] * frequency[word[at:]], stems[word[:at]], word[at:])
            for at in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
            if word[at:] in frequency and word[:at] in stems
        ]
        if splits and (best := max(splits))[0] > (3 * frequency.get(word, 0)) ** 2:
            yield word, best[1], best[2]

"""Closed compounds, such as Liebesglut, split into two of the run's own nouns."""

from collections.abc import Iterator, Mapping, Sequence

_SHORTEST_PART = 3
_COINED = 3  # occurrences


def split_compounds(
    words: Mapping[str, int], parts: Mapping[str, int], joints: Sequence[str]
) -> Iterator[tuple[str, str, str]]:
    """Each word that splits, its first part and its head. Both arguments give frequencies.

    Of several splits, that with the commonest parts wins. A word in its own right stays whole: one
    that is about as common as its parts, or that has no joint and is no coinage (Trauerspiel). A
    joint is what is left of a genitive, and so still reads as "the Y of X".
    """
    ranked = sorted(parts, key=parts.__getitem__)
    joined = {noun + joint: noun for noun in ranked for joint in joints if joint}
    bare = joined | {noun: noun for noun in parts}
    for word, count in words.items():
        stems = bare if count <= _COINED else joined
        splits = [
            (parts[stems[word[:at]]] * parts[word[at:]], stems[word[:at]], word[at:])
            for at in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
            if word[at:] in parts and word[:at] in stems
        ]
        if splits and (best := max(splits))[0] > (3 * parts.get(word, 0)) ** 2:
            yield word, best[1], best[2]

"""The default ranking: targets and sources by predicate transfer."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from metaphor.mappings.grouping import groups
from metaphor.mappings.profiles import Ints
from metaphor.mappings.rows import Row, carriers
from metaphor.mappings.transfer import Source, Transfer

WEAKEST = 0.3  # the score below which a mapping is not shown


def support(transfer: Transfer, source: Source, targets: Sequence[int] | Ints) -> Ints:
    """The entries that carry a source to these nouns."""
    entries, added = transfer.evidence(source)
    wanted = np.isin(transfer.profiles.noun[entries], targets)
    return carriers(transfer.profiles, entries[wanted], added[wanted])


def target_rows(transfer: Transfer, words: Sequence[str]) -> Iterator[Row]:
    source, profiles = transfer.source(words), transfer.profiles
    scores = transfer.scores(source) * profiles.clustered
    scores[[profiles.row_of[word] for word in words if word in profiles.row_of]] = 0
    for group in takewhile(lambda group: group.score >= WEAKEST, groups(transfer, scores)):
        yield Row(group.nouns, group.score, support(transfer, source, group.nouns))


def source_rows(transfer: Transfer, targets: list[int]) -> Iterator[Row]:
    profiles = transfer.profiles
    stored = profiles.run.rows_of("transfers", targets)
    scores = np.bincount(stored["source"].to_numpy(), stored["score"].to_numpy(), len(profiles.nouns))
    scores[targets] = 0
    found = groups(transfer, (scores / len(targets)).astype(np.float32), leaders=1)
    for group in takewhile(lambda group: group.score >= WEAKEST, found):
        source = transfer.source([profiles.nouns[group.nouns[0]]])
        yield Row(group.nouns, group.score, support(transfer, source, targets))

"""The default ranking: targets and sources by predicate transfer."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from metaphor.arrays import Ints
from metaphor.mappings.grouping import groups
from metaphor.mappings.rows import Row, carriers
from metaphor.mappings.transfer import Source, Transfer

WEAKEST = 0.35  # the score below which a mapping is left out, unless the asker sets another
_CONCEPTS = 30


def support(transfer: Transfer, source: Source, targets: Sequence[int] | Ints) -> Ints:
    """The entries that carry a source to these nouns."""
    entries, added = transfer.evidence(source)
    wanted = np.isin(transfer.profiles.noun[entries], targets)
    return carriers(transfer.profiles, entries[wanted], added[wanted])


def target_rows(transfer: Transfer, words: Sequence[str]) -> list[Row]:
    source, profiles = transfer.source(words), transfer.profiles
    scores = transfer.scores(source) * profiles.clustered
    scores[[profiles.row_of[word] for word in words if word in profiles.row_of]] = 0
    rows = []
    for group in islice(groups(transfer, scores), _CONCEPTS):
        entries = support(transfer, source, group.nouns)
        rows.append(
            Row(
                group.nouns,
                group.score * _figurative(transfer, source, group.nouns, entries),
                entries,
            )
        )
    return sorted(rows, key=lambda row: -row.score)


def _figurative(transfer: Transfer, source: Source, nouns: Ints, entries: Ints) -> float:
    """About 1; more where physical predicates take a topic, less where the use looks literal."""
    profiles, features = transfer.profiles, transfer.profiles.feature[entries]
    added = (
        source.weights[np.searchsorted(source.features, features)] * profiles.association[entries]
    )
    physical = transfer.lexicon.meanings.traits.physical[transfer.feature_word[features]]
    topical = transfer.nouns.traits.topical[nouns[:6]].mean()
    contrast = (topical / 0.6) ** 0.5 * ((np.average(physical, weights=added) + 0.05) / 0.3) ** 0.3
    return float(contrast**transfer.weights.figurative)


def source_rows(transfer: Transfer, targets: list[int]) -> Iterator[Row]:
    profiles = transfer.profiles
    stored = profiles.run.rows_of("transfers", targets)
    scores = np.bincount(
        stored["source"].to_numpy(), stored["score"].to_numpy(), len(profiles.nouns)
    )
    scores[targets] = 0
    found = groups(transfer, (scores / len(targets)).astype(np.float32), leaders=1)
    for group in sorted(islice(found, _CONCEPTS), key=lambda group: -group.score):
        source = transfer.source([profiles.nouns[group.nouns[0]]])
        yield Row(group.nouns, group.score, support(transfer, source, targets))

"""The default ranking: targets and sources by predicate transfer."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from metaphor.arrays import Floats, Ints
from metaphor.mappings.grouping import Group, groups
from metaphor.mappings.lexicon import ALIKE
from metaphor.mappings.rows import Row, carriers
from metaphor.mappings.transfer import Source, Transfer
from metaphor.relations import RELATIONS

WEAKEST = 0.35  # the score below which a mapping is left out, unless the asker sets another
_SURE = 0.2
_CONCEPTS = 30


def support(transfer: Transfer, source: Source, targets: Sequence[int] | Ints) -> Ints:
    """The entries that carry a source to these nouns, the best to show first."""
    entries, added = transfer.evidence(source)
    wanted = np.isin(transfer.profiles.noun[entries], targets)
    entries, added = entries[wanted], added[wanted]
    return carriers(transfer.profiles, entries, added, _clarity(transfer, entries))


def _clarity(transfer: Transfer, entries: Ints) -> Floats:
    """High for "flames of war" and low for "enemy fire": a thing is said of an unlike topic."""
    meanings, features = transfer.lexicon.meanings, transfer.profiles.feature[entries]
    predicate = transfer.feature_word[features]
    noun = transfer.noun_word[transfer.profiles.noun[entries]]
    physical, topical = meanings.traits.physical[predicate], meanings.traits.topical[noun]
    unlike = np.exp(-3 * np.maximum(ALIKE, meanings.pair_likeness(predicate, noun)))
    genitive = transfer.relation[features] == RELATIONS.index("genitive")
    return np.asarray((physical + 0.1) * (topical + 0.1) * unlike * np.where(genitive, 2.5, 1))


def target_rows(transfer: Transfer, words: Sequence[str]) -> list[Row]:
    source, profiles = transfer.source(words), transfer.profiles
    scores = transfer.scores(source) * profiles.clustered
    scores[[profiles.row_of[word] for word in words if word in profiles.row_of]] = 0
    rows = [_row(transfer, source, group) for group in islice(groups(transfer, scores), _CONCEPTS)]
    return sorted(rows, key=lambda row: -row.score)


def _row(transfer: Transfer, source: Source, group: Group) -> Row:
    """A use is most surely figurative where physical predicates take a topic."""
    profiles, entries = transfer.profiles, support(transfer, source, group.nouns)
    features = profiles.feature[entries]
    added = (
        source.weights[np.searchsorted(source.features, features)] * profiles.association[entries]
    )
    predicates = transfer.lexicon.meanings.traits.physical[transfer.feature_word[features]]
    physical = float(np.average(predicates, weights=added))
    topical = float(transfer.nouns.traits.topical[group.nouns[:6]].mean())
    figurative = (topical / 0.6) ** 0.5 * ((physical + 0.05) / 0.3) ** 0.3
    score = group.score * figurative**transfer.weights.figurative
    return Row(group.nouns, score, entries, group.score**0.5 * physical * topical < _SURE)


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

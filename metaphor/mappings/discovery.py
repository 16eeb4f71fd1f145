"""The mappings stage: the corpus's strongest metaphors, found with no query.

Left to itself, transfer would pair near-synonyms such as "proposal" and "legislation". So a
listed metaphor must also have a vivid source, one that names something physical and is itself
said of abstract things ("seeds of hatred"), and a target that is worth calling a topic.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.arrays import Floats, Ints, largest
from metaphor.corpus.languages import language
from metaphor.counting.stored import Corpus
from metaphor.mappings import stability
from metaphor.mappings.evidence import find_hits
from metaphor.mappings.grouping import MOST_NOUNS, groups
from metaphor.mappings.lexicon import Lexicon
from metaphor.mappings.profiles import Profiles
from metaphor.mappings.ranking import support
from metaphor.mappings.recounting import recount_mappings
from metaphor.mappings.rows import ROW_FIELDS, Row, describe
from metaphor.mappings.transfer import Source, Transfer
from metaphor.relations import RELATIONS
from metaphor.runtime.progress import progress
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage

VERSION = 2
_MOST = 100
_WEAKEST = 0.3
_LEAST_PHYSICAL = 0.15
_FAINTLY_PHYSICAL = 0.01
_COMMON_SOURCES = 2000
_CANDIDATES = 600
_SOURCES_AT_ONCE = 128
_TARGETS_OF_A_SOURCE = 3  # concepts
_STORED_TARGETS = 300  # nouns, for `sources`
_SAME_SOURCE = 0.6  # likeness
_NOMINAL = [RELATIONS.index(name) for name in ("genitive", "nmod")]
_SCHEMA = pa.schema(
    {"rank": pa.int64(), "name": pa.string(), "source": pa.string(), "target": pa.string()}
    | {name: kind for name, kind in ROW_FIELDS.items() if name != "label"}
    | {"documents": pa.int64(), "stability": pa.float64()}
)


@dataclass
class _Candidate:
    source: int
    nouns: Ints
    strength: float
    domain: Source
    direct: Floats  # for each of `nouns`


def build_mappings(stage: Stage, run: StoredRun, resamples: int, seed: int) -> None:
    transfer = Transfer(Profiles(run), Lexicon(run))
    candidates, transfers = _survey(transfer)
    chosen = list(islice(_distinct(transfer, candidates), 2 * _MOST))
    with progress("Resampling documents"):
        table = _table(transfer, chosen, resamples, seed)
    stage.write(run.folder, "mappings", table)
    stage.write(run.folder, "transfers", transfers, rows_per_group=1 << 14, use_dictionary=False)
    stage.counters = {"mappings": len(table)}


def _survey(transfer: Transfer) -> tuple[list[_Candidate], pa.Table]:
    """Score the nouns as sources. Also returns the scores that `sources` looks up."""
    profiles, physical = transfer.profiles, transfer.nouns.traits.physical
    common = np.isin(np.arange(len(physical)), largest(profiles.frequency * 1.0, _COMMON_SOURCES))
    nouns = np.flatnonzero(common & (physical > _FAINTLY_PHYSICAL) | (physical > _LEAST_PHYSICAL))
    candidates: list[_Candidate] = []
    stored: list[tuple[Ints, Ints, Floats]] = [(nouns[:0], nouns[:0], physical[:0])]
    with progress("Finding metaphors", len(nouns)) as report:
        for start in range(0, len(nouns), _SOURCES_AT_ONCE):
            batch = nouns[start : start + _SOURCES_AT_ONCE]
            for noun, source in zip(batch.tolist(), transfer.noun_sources(batch), strict=True):
                as_source, found = _try_source(transfer, noun, source)
                best = largest(as_source, _STORED_TARGETS)
                stored.append((best, np.full(len(best), noun), as_source[best]))
                # Only the strongest can be listed, and each holds a row of likenesses.
                candidates = (
                    heapq.nlargest(_CANDIDATES, candidates + found, _strength)
                    if found
                    else candidates
                )
            report(start + len(batch))
    target, source_noun, score = map(np.concatenate, zip(*stored, strict=True))
    columns = {"target": target.astype(np.int32), "source": source_noun.astype(np.int32)}
    table = pa.table(columns | {"score": score.astype(np.float32)})
    return candidates, table.take(np.argsort(target, kind="stable"))


def _strength(candidate: _Candidate) -> float:
    return candidate.strength


def _try_source(transfer: Transfer, noun: int, source: Source) -> tuple[Floats, list[_Candidate]]:
    """How good a source the noun is for each target, and its candidates for the list."""
    traits = transfer.nouns.traits
    scores, direct = transfer.scores(source), _direct(transfer, source, noun)
    scores[noun] = 0
    figurative = 0.02 + direct @ traits.topical / (direct.sum() + 4)
    # The commonest nouns, like "area" and "line", have worn too smooth to call up an image.
    frequency = transfer.profiles.frequency
    worn = 1 + frequency[noun] / np.median(frequency[transfer.profiles.clustered]) / 4
    vivid = 1.4 * (traits.physical[noun] + 0.05) ** 1.4 * figurative**0.5 / worn**0.4
    found = []
    topics = scores * transfer.profiles.clustered * traits.topical

    def strength(score: float, said: Floats) -> float:
        return float(vivid * np.sqrt(score) * (said.sum() + 0.1) ** 0.7)

    at_best = strength(topics.max(), direct[largest(direct * (topics > 0), MOST_NOUNS)])
    if traits.physical[noun] > _LEAST_PHYSICAL and at_best >= _WEAKEST / 2:
        for group in islice(groups(transfer, topics), _TARGETS_OF_A_SOURCE):
            said = direct[group.nouns]
            found.append(_Candidate(noun, group.nouns, strength(group.score, said), source, said))
    return 2 * scores * vivid**0.8 * np.sqrt(1 + direct), found


def _naming_source(transfer: Transfer, features: Ints, noun: int) -> Any:
    """Which features have the source noun itself as their predicate."""
    own = transfer.feature_word[features] == transfer.noun_word[noun]
    return own & np.isin(transfer.relation[features], _NOMINAL)


def _direct(transfer: Transfer, source: Source, noun: int) -> Floats:
    """How strongly each noun is joined to the source noun itself, as in "flames of war"."""
    profiles, features = (
        transfer.profiles,
        source.features[_naming_source(transfer, source.features, noun)],
    )
    entries = transfer.evidence(
        Source(features, np.ones(len(features), np.float32), source.likeness)
    )[0]
    sums = np.bincount(profiles.noun[entries], profiles.association[entries], len(profiles.nouns))
    return np.sqrt(sums).astype(np.float32)  # Many nouns prove more than one set phrase does.


def _distinct(transfer: Transfer, candidates: list[_Candidate]) -> Iterator[_Candidate]:
    """Strongest first, leaving out HATRED IS A FLAME after HATRED IS A FIRE."""
    kept: list[_Candidate] = []
    for new in candidates:
        alike = (old for old in kept if old.domain.likeness[new.source] > _SAME_SOURCE)
        if not any(np.isin(new.nouns[:4], old.nouns).mean() >= 0.5 for old in alike):
            kept.append(new)
            yield new


def _row(transfer: Transfer, candidate: _Candidate) -> Row:
    """Nouns and evidence that have the source noun itself come first: they show it best."""
    profiles = transfer.profiles
    preference = (candidate.direct + 0.1) / np.sqrt(1 + np.arange(len(candidate.nouns)))
    nouns = candidate.nouns[np.argsort(-preference, kind="stable")]
    entries = np.concatenate(
        [support(transfer, candidate.domain, some) for some in (nouns[:1], nouns)]
    )
    entries = np.array(list(dict.fromkeys(entries.tolist())))
    direct = _naming_source(transfer, profiles.feature[entries], candidate.source)
    first = direct & (profiles.noun[entries] == nouns[0])
    return Row(nouns, candidate.strength, entries[np.argsort(~first, kind="stable")])


def _table(transfer: Transfer, chosen: list[_Candidate], resamples: int, seed: int) -> pa.Table:
    profiles, corpus = transfer.profiles, Corpus(transfer.profiles.run)
    listed = [candidate for candidate in chosen if candidate.strength >= _WEAKEST][:_MOST]
    if not listed:
        return _SCHEMA.empty_table()
    rows = [_row(transfer, candidate) for candidate in chosen]
    entries = np.unique(np.concatenate([row.entries for row in rows]))
    counts = stability.counts_by_unit(corpus, profiles.pairs(entries))
    associations = stability.resampled_associations(profiles, entries, counts, resamples, seed)
    places = [np.searchsorted(entries, row.entries) for row in rows]
    strengths = np.array(
        [
            _resampled(transfer, candidate, row.entries, associations[place])
            for candidate, row, place in zip(chosen, rows, places, strict=True)
        ]
    )
    needed = np.sort(strengths, axis=0)[-len(listed)]
    stays = ((strengths >= needed) & (strengths >= _WEAKEST / 2)).mean(axis=1)

    articles = _articles(corpus, profiles, [candidate.source for candidate in listed])
    naming, records = language(profiles.run.settings["lang"]).naming, []
    for at, candidate in enumerate(listed):
        record = describe(profiles, rows[at])
        names = {"source": profiles.nouns[candidate.source], "target": record["label"]}
        records.append(
            {
                "rank": at + 1,
                "name": naming.format(article=articles[candidate.source], **names).upper(),
                "stability": round(float(stays[at]), 3),
                "method": "transfer",
                **names,
                **record,
            }
        )
    return recount_mappings(corpus, profiles, pa.Table.from_pylist(records, _SCHEMA))


def _resampled(
    transfer: Transfer, candidate: _Candidate, entries: Ints, associations: Floats
) -> Floats:
    """The strength in each resample, scaled by how much of its evidence is left."""
    profiles, domain = transfer.profiles, candidate.domain
    features, seen = profiles.feature[entries], profiles.association[entries]
    weights = domain.weights[np.searchsorted(domain.features, features)]
    direct = _naming_source(transfer, features, candidate.source)
    carried = weights @ associations / (weights @ seen)
    said = (direct @ np.sqrt(associations) + 0.1) / (direct @ np.sqrt(seen) + 0.1)
    return np.asarray(candidate.strength * np.sqrt(carried) * said**0.7)


def _articles(corpus: Corpus, profiles: Profiles, nouns: list[int]) -> dict[int, str]:
    """For English names: A DISEASE, but DARKNESS, which the corpus never puts in the plural."""
    distinct = sorted(set(nouns))
    if "{article}" not in language(profiles.run.settings["lang"]).naming:
        return dict.fromkeys(distinct, "")
    entries, owner = profiles.entries_of(distinct)
    hits = find_hits(corpus, profiles, entries, np.zeros(len(entries), np.int64))
    noun = owner[hits["pair"].to_numpy()]
    lengths = np.array([len(profiles.nouns[source]) for source in distinct])
    inflected = hits["noun_end"].to_numpy() - hits["noun_start"].to_numpy() != lengths[noun]
    plural, total = (np.bincount(noun, weights, len(distinct)) for weights in (inflected, None))
    return {
        source: ("an " if profiles.nouns[source][0] in "aeiou" else "a ") if countable else ""
        for source, countable in zip(distinct, plural > 0.02 * total, strict=True)
    }

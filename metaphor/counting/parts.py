"""The extract task: pieces of files in, parts out.

A part holds one block of text as tables that refer to each other by row number:

    lexicon      its lemmas, sorted
    occurrences  each relation, sorted by noun: lemma rows, sentence row, character offsets
    mentions     how often each segment names each noun
    sentences    the text
    segments     the stretches of sentences that belong to one document
    long_nouns   in a language with closed compounds, each long noun as an occurrence with itself
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Ints
from metaphor.corpus.foreign import languages_of
from metaphor.corpus.languages import language
from metaphor.corpus.parsed.batch import Batch
from metaphor.corpus.parsed.blocks import Block, read_blocks
from metaphor.corpus.parsed.pieces import Piece
from metaphor.corpus.parsed.schemes import Tag, schemes
from metaphor.corpus.spelling import Spelling
from metaphor.counting.analysed import Analysed, analyse
from metaphor.counting.duplicates import sketches
from metaphor.counting.respelling import respell
from metaphor.counting.rules import COMPOUND, Occurrences, find_occurrences
from metaphor.counting.terms import join_terms
from metaphor.store import paths
from metaphor.store.parquet import write_table
from metaphor.store.receipts import Receipt, write_receipt

VERSION = 4
_SHORTEST_COMPOUND = 6  # letters
_PACKED = "DELTA_BINARY_PACKED"
_SPLIT = "BYTE_STREAM_SPLIT"


@dataclass(frozen=True)
class Recipe:
    """The settings that decide what a part holds."""

    lang: str
    proper_names: bool
    terms: tuple[str, ...]
    piece_bytes: int
    scheme: str  # a user's own, as JSON
    spelling: Spelling

    @property
    def key(self) -> str:
        return paths.digest(VERSION, vars(self))


def count_block(block: Block, recipe: Recipe) -> tuple[Analysed, Occurrences]:
    analysed = analyse(
        block.batch,
        schemes(recipe.scheme),
        language(recipe.lang),
        recipe.proper_names,
        recipe.spelling,
    )
    join_terms(analysed, recipe.terms)
    found = find_occurrences(analysed, language(recipe.lang))
    return analysed, respell(analysed, found, recipe.spelling, recipe.lang)


def schemes_found(analysed: Analysed, recipe: Recipe) -> dict[str, int]:
    """How many sentences could only be in each scheme."""
    known = schemes(recipe.scheme)
    decided = np.bincount(analysed.scheme + 1, minlength=len(known) + 1)[1:].tolist()
    return {scheme.title: count for scheme, count in zip(known, decided, strict=True) if count}


def extract_task(folder: str, recipe: Recipe, pieces: list[Piece]) -> Receipt:
    name = paths.attempt_name(paths.digest(recipe.key, [piece.key for piece in pieces])[:12])
    lines = [0] * len(pieces)
    parts, files, broken, unknown = [], [], [], Counter[str]()
    for number, block in enumerate(read_blocks(pieces, recipe.piece_bytes, lines)):
        analysed, found = count_block(block, recipe)
        compounding = bool(language(recipe.lang).joints)
        tables = _tables(
            analysed, found, _segments(analysed, found, block, recipe.lang), compounding
        )
        for table_name, (table, options) in tables.items():
            files.append(f"{name}-{number}.{table_name}.parquet")
            write_table(f"{folder}/{files[-1]}", table, **{"compression_level": 1, **options})
        parts.append({"name": f"{name}-{number}", "schemes": schemes_found(analysed, recipe)})
        broken += block.broken
        unknown += unknown_labels(block.batch, recipe)
    return write_receipt(
        folder,
        name,
        files,
        recipe=recipe.key,
        pieces=[piece.key for piece in pieces],
        lines=lines,
        parts=parts,
        broken=broken,
        unknown_labels=dict(unknown.most_common(20)),
    )


def unknown_labels(batch: Batch, recipe: Recipe) -> Counter[str]:
    unknown = {
        number: label
        for number, label in enumerate(batch.labels)
        if all(scheme.role(label) is None for scheme in schemes(recipe.scheme))
    }
    counts = np.bincount(batch.label, minlength=len(batch.labels)) if unknown else batch.label
    return Counter({label: int(counts[number]) for number, label in unknown.items()})


def _segments(analysed: Analysed, found: Occurrences, block: Block, lang: str) -> pa.Table:
    """A segment starts with each chunk, at each document mark and where the speaker changes."""
    batch, starts, speakers = block.batch, block.starts, block.batch.speakers
    turns = batch.position[[n for n in range(1, len(speakers)) if speakers[n] != speakers[n - 1]]]
    marks = [None] * len(starts) + batch.documents + [None] * len(turns)
    position = np.concatenate([starts, [mark.position for mark in batch.documents], turns])
    order = np.argsort(position, kind="stable")
    position, ordered = position[order], [marks[index] for index in order]
    chunk = np.searchsorted(starts, position, side="right") - 1
    bounds = np.append(np.searchsorted(batch.position, position), len(batch.position))

    def totals(per_sentence: Any) -> Any:
        return np.diff(np.append(0, np.cumsum(per_sentence))[bounds])

    relations = np.bincount(analysed.sentence[found.noun_token], minlength=len(batch.position))
    return pa.table(
        {
            "piece": block.pieces[chunk],
            "first_sentence": bounds[:-1],
            "starts_document": [mark is not None for mark in ordered],
            "id": pa.array([mark and mark.id for mark in ordered], pa.string()),
            "metadata": pa.array([mark and mark.metadata for mark in ordered], pa.string()),
            "speaker": pa.array(
                [speakers[n] if n < len(speakers) else None for n in bounds[:-1]], pa.string()
            ),
            "sentences": np.diff(bounds),
            "tokens": np.diff(batch.first_token[bounds]),
            "relations": totals(relations),
            "unknown_labels": totals(analysed.unknown),
            "sketch": sketches(analysed, bounds),
            "language": languages_of(batch.text, bounds.tolist(), lang),
        }
    )


def _tables(
    analysed: Analysed, found: Occurrences, segments: pa.Table, compounding: bool
) -> dict[str, tuple[pa.Table, dict[str, Any]]]:
    """Each table of a part, with the options that write it small and fast."""
    batch = analysed.batch
    nouns = np.flatnonzero(analysed.tag & int(Tag.NOUN) != 0)
    lexicon, row_of = _lexicon(analysed, analysed.lemma[nouns], found)

    segment = np.repeat(np.arange(len(segments)), segments["tokens"].to_numpy())[nouns]
    keys = row_of[analysed.lemma[nouns]].astype(np.int64) << 32 | segment
    keys, counts = np.unique(keys, return_counts=True)
    mentions = {"noun": keys >> 32, "segment": keys & 0xFFFFFFFF, "count": counts}

    plain = {"use_dictionary": False, "write_statistics": False}
    tables = {
        "lexicon": (lexicon, plain | {"rows_per_group": 1 << 20}),
        "occurrences": _occurrences(analysed, found, row_of),
        "mentions": _integers(mentions, rising=("noun", "segment")),
        "sentences": (
            pa.table({"text": batch.text}),
            plain | {"rows_per_group": 512, "compression_level": -1},
        ),
        "segments": (segments, plain),
    }
    if compounding:
        long = nouns[batch.end[nouns] - batch.start[nouns] >= _SHORTEST_COMPOUND]
        relation, none = np.full(len(long), COMPOUND), np.zeros_like(long)
        alone = Occurrences(long, long, relation, analysed.lemma[long], none, found.negated)
        tables["long_nouns"] = _occurrences(analysed, alone, row_of)
    return tables


def _occurrences(
    analysed: Analysed, found: Occurrences, row_of: Ints
) -> tuple[pa.Table, dict[str, Any]]:
    batch = analysed.batch
    # Sorting the noun and the row as one integer is several times faster than an argsort.
    noun = row_of[analysed.lemma[found.noun_token]].astype(np.int64)
    rows = np.arange(len(noun))
    in_text_order = np.sort(found.noun_token.astype(np.int64) << 32 | rows) & 0xFFFFFFFF
    keys = np.sort(noun[in_text_order] << 32 | rows)
    order = in_text_order[keys & 0xFFFFFFFF]
    noun_token, predicate_token = found.noun_token[order], found.predicate_token[order]
    noun_start, predicate_start = batch.start[noun_token], batch.start[predicate_token]
    occurrences = {
        "noun": keys >> 32,
        "relation": found.relation[order],
        "predicate": row_of[found.predicate[order]],
        "preposition": row_of[found.preposition[order]],
        "sentence": analysed.sentence[noun_token],
        "noun_start": noun_start,
        "noun_length": batch.end[noun_token] - noun_start,
        "predicate_shift": predicate_start - noun_start,
        "predicate_length": batch.end[predicate_token] - predicate_start,
        "negated": found.negated[noun_token] | found.negated[predicate_token],
    }
    return _integers(occurrences, rising=("noun", "sentence"))


def _lexicon(analysed: Analysed, nouns: Ints, found: Occurrences) -> tuple[pa.Table, Ints]:
    """The lemmas in use, sorted, and the row of each lemma's number."""
    spelling = pa.array(list(analysed.lemmas.numbers), pa.string())
    used, preposition = np.zeros((2, len(spelling)), bool)
    preposition[0] = preposition[found.preposition] = True
    used[nouns] = used[found.predicate] = True
    numbers = np.flatnonzero(used | preposition)
    numbers = numbers[pc.sort_indices(spelling.take(numbers)).to_numpy()]
    row_of = np.zeros(len(spelling), np.int32)
    row_of[numbers] = np.arange(len(numbers))
    return pa.table({"lemma": spelling.take(numbers), "preposition": preposition[numbers]}), row_of


def _integers(columns: dict[str, Any], rising: tuple[str, ...]) -> tuple[pa.Table, dict[str, Any]]:
    table = pa.table(
        {name: values.astype(np.int32, copy=False) for name, values in columns.items()}
    )
    return table, {
        "rows_per_group": 1 << 15,
        "use_dictionary": False,
        "write_statistics": ["noun"],
        "column_encoding": {name: _PACKED if name in rising else _SPLIT for name in columns},
    }

"""Is this pair of a predicate and a noun metaphorical, and from which source?

A pair is metaphorical when its predicate is at home among physical things, and its noun is
abstract and far from that home. Neither word has to occur in the corpus.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from metaphor.arrays import Floats, Ints, sigmoid, spans
from metaphor.corpus.sheets import column_key, read_columns_named
from metaphor.errors import MetaphorError
from metaphor.mappings.lexicon import Meanings
from metaphor.mappings.questions import Questions
from metaphor.mappings.transfer import Transfer
from metaphor.relations import RELATIONS
from metaphor.store import paths
from metaphor.text import normalise

COLUMNS = ("relation", "predicate", "noun")
THRESHOLD = 0.5
_ALIASES = {"obj": "dobj", "nsubj": "subj", "obl": "iobj", "pobj": "iobj", "adj": "amod"}
_HOME = 20  # nouns
_AT_ONCE = 512


class Pairs(NamedTuple):
    relation: Ints
    predicate: list[str]
    noun: list[str]


def read_pairs(path: paths.PathLike, encoding: str = "utf-8") -> pa.Table:
    sheet = read_columns_named(path, COLUMNS, encoding)
    for line, *cells in zip(sheet.lines, *map(sheet.column, COLUMNS), strict=True):
        _checked(f"{sheet.name}, line {line}", *cells)
    return pa.table([pa.array(sheet.column(key), pa.string()) for key in sheet.keys], sheet.header)


def _checked(where: str, relation: object, predicate: object, noun: object) -> tuple[int, str, str]:
    name, predicate, noun = (normalise(str(cell or "")) for cell in (relation, predicate, noun))
    if (name := _ALIASES.get(name, name)) not in RELATIONS:
        raise MetaphorError(
            f"{where}: '{relation}' is not a relation. Use {', '.join(RELATIONS)} or obj."
        )
    if not predicate or not noun:
        raise MetaphorError(f"{where}: the {'noun' if predicate else 'predicate'} is missing.")
    return RELATIONS.index(name), predicate, noun


def pairs_in(table: pa.Table) -> Pairs:
    named = {column_key(name): name for name in table.column_names}
    if missing := [key for key in COLUMNS if key not in named]:
        raise MetaphorError(f"The pairs have no column named {missing[0]}.")
    cells = zip(*(table[named[key]].to_pylist() for key in COLUMNS), strict=True)
    rows = [_checked(f"Row {number}", *row) for number, row in enumerate(cells, 1)]
    return Pairs(
        np.array([r[0] for r in rows], np.int64), [r[1] for r in rows], [r[2] for r in rows]
    )


def score_pairs(questions: Questions, table: pa.Table) -> pa.Table:
    """The table with `score`, `metaphorical` and `source` added."""
    scores, sources = metaphoricity(questions.transfer, pairs_in(table))
    unknown = np.isnan(scores)
    if unknown.any():
        questions.note(f"{unknown.sum():,} pairs have a word that the vectors lack, and score 0.")
    scores = np.where(unknown, 0, scores.astype(float)).round(4)
    metaphorical = scores >= THRESHOLD
    added = {
        "score": pa.array(scores),
        "metaphorical": pa.array(metaphorical.astype(np.int64)),
        "source": questions.profiles.spelling.take(pa.array(sources, mask=~metaphorical)),
    }
    names = [f"given_{name}" if column_key(name) in added else name for name in table.column_names]
    return pa.table([*table.columns, *added.values()], [*names, *added])


def metaphoricity(transfer: Transfer, pairs: Pairs) -> tuple[Floats, Ints]:
    """Each pair's score from 0 to 1 (NaN if a word is unknown), and its likeliest source noun."""
    row_of = {word: row for row, word in enumerate(dict.fromkeys(pairs.predicate + pairs.noun))}
    meanings = transfer.lexicon.look_up(list(row_of))
    scores, sources = np.zeros(len(pairs.noun), np.float32), np.zeros(len(pairs.noun), np.int64)
    for start in range(0, len(scores), _AT_ONCE):
        some = slice(start, start + _AT_ONCE)
        predicate, noun = (meanings.take([row_of[w] for w in words[some]]) for words in pairs[1:])
        taken = arguments(transfer, pairs.relation[some], pairs.predicate[some])
        scores[some], sources[some] = _judge(transfer, predicate, noun, taken)
    return scores, sources


def arguments(transfer: Transfer, relation: Ints, predicates: list[str]) -> Floats:
    """Pairs x nouns: how strongly each noun takes the pair's predicate in its relation, up to 1."""
    profiles, row_of = transfer.profiles, transfer.lexicon.row_of
    # Features are sorted by predicate, as words are.
    starts = np.searchsorted(transfer.feature_word, np.arange(len(row_of) + 2))
    features, pair = spans(starts, np.array([row_of.get(word, len(row_of)) for word in predicates]))
    fitting = transfer.relation[features] == relation[pair]
    entries, owner = spans(profiles.feature_start, features[fitting])
    taken = np.zeros((len(predicates), len(profiles.nouns)), np.float32)
    np.maximum.at(taken, (pair[fitting][owner], profiles.noun[entries]), profiles.pooled[entries])
    return np.asarray(taken / np.maximum(1, taken.max(axis=1, keepdims=True)))


def _judge(
    transfer: Transfer, predicate: Meanings, noun: Meanings, taken: Floats
) -> tuple[Floats, Ints]:
    share, traits = transfer.weights.model_share, transfer.nouns.traits
    fit = predicate.likeness(transfer.nouns, share) + 0.1 * np.clip(traits.concreteness, -1, 1.5)
    home = np.argsort(-fit, axis=1, kind="stable")[:, :_HOME]
    to_nouns = noun.likeness(transfer.nouns, share)
    near_home = np.take_along_axis(to_nouns, home, axis=1).mean(axis=1)
    near_predicate = np.diagonal(predicate.likeness(noun, 0.9))
    # Log odds. Each term is zero at a middling value, and about 1 a deviation away from it.
    distant = 6 * (0.15 - near_predicate) + 6 * (0.1 - near_home)
    abstract = 0.6 * (0.5 - np.clip(noun.traits.concreteness, -1, 2)) + 2 * (
        noun.traits.topical - 0.3
    )
    physical = 0.7 * traits.physical[home].mean(axis=1) + 0.3 * np.clip(
        predicate.traits.physical, 0, 1
    )
    bookish = 2.5 * np.log(np.clip(physical / 0.16, 1e-6, 1))  # "Discuss poverty" is literal.
    scores = np.where(predicate.known & noun.known, sigmoid(distant + abstract + bookish), np.nan)
    return scores, (fit + 0.3 * taken + 0.2 * traits.physical - (to_nouns > 0.6)).argmax(axis=1)

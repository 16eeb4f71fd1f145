"""The researcher's own judgement: judgement.toml in the run folder, and judged samples."""

import re
import tomllib
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.arrays import Mask
from metaphor.errors import MetaphorError
from metaphor.store.annotations import JUDGEMENT, read_annotations
from metaphor.store.reader import StoredRun
from metaphor.text import normalise

_SHAPE = {
    "concepts": 'poverty = "hardship"',
    "source_names": 'water = "Wasser"',
    "sources": 'water = ["flood", "wave"]',
    "targets": 'migrants = ["migrant", "refugee"]',
    "reject": 'mappings = [{ source = "water", target = "trade" }]',
}
_REJECTIONS = {
    "mappings": ({"source", "target"}, set[str]()),
    "pairs": ({"predicate", "noun"}, set[str]()),
    "hits": ({"document", "sentence"}, {"predicate", "noun"}),
}


@dataclass
class Judgement:
    """Every word and name is normalised, but for documents' ids."""

    concepts: dict[str, str] = field(default_factory=dict)  # by one of the concept's nouns
    source_names: dict[str, str] = field(default_factory=dict)
    sources: dict[str, list[str]] = field(default_factory=dict)  # each with its predicates
    targets: dict[str, list[str]] = field(default_factory=dict)  # each with its nouns
    mappings: list[dict[str, Any]] = field(default_factory=list)  # These three are rejected.
    pairs: list[dict[str, Any]] = field(default_factory=list)
    hits: list[dict[str, Any]] = field(default_factory=list)
    samples: list[dict[str, Any]] = field(default_factory=list)

    @property
    def rejects_hits(self) -> bool:
        return bool(self.pairs or self.hits)

    def allows(self, pairs: pa.Table, hits: pa.Table, ids: list[str]) -> Mask:
        """Which hits are not rejected. Each has its row of `pairs`, and its place in `ids`."""
        pair, document, sentence = (hits[n].to_numpy() for n in ("pair", "document", "sentence"))
        words = list(zip(pairs["predicate"].to_pylist(), pairs["noun"].to_pylist(), strict=True))
        rejected = {(row["predicate"], row["noun"]) for row in self.pairs}
        allowed = np.array([each not in rejected for each in words], bool)[pair]
        places: dict[tuple[str, int], list[dict[str, Any]]] = {}
        for row in self.hits:
            places.setdefault((row["document"], row["sentence"]), []).append(row)
        for at in np.flatnonzero(np.isin(sentence, [number for _, number in places])).tolist():
            predicate, noun = words[pair[at]]
            allowed[at] &= not any(
                row.get("predicate", predicate) == predicate and row.get("noun", noun) == noun
                for row in places.get((ids[document[at]], sentence[at]), ())
            )
        return allowed


def read_judgement(run: StoredRun) -> Judgement:
    found, file = read_annotations(run.folder, run.manifest), f"{run.folder}/{JUDGEMENT}"
    try:
        sections = tomllib.loads(found["judgement"])
    except tomllib.TOMLDecodeError as error:
        hint = ' Values need straight quotation marks ("), as do keys with a space or an ä.'
        raise MetaphorError(f"{file} is not TOML: {error}.{hint}") from None
    judgement = Judgement(samples=found["samples"])
    for given, section in sections.items():
        if (name := given.lower()) not in _SHAPE:
            raise MetaphorError(f"{file} has no section '{given}'. Use: {', '.join(_SHAPE)}.")
        try:
            _fill(judgement, name, {normalise(key): value for key, value in section.items()})
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            cause = f" ({error})" if isinstance(error, ValueError) else ""
            raise MetaphorError(
                f"{file}: [{name}] is not as expected{cause}. Write it like: {_SHAPE[name]}"
            ) from None
    return judgement


def unmatched(judgement: Judgement, run: StoredRun) -> list[str]:
    """The words and documents that it names in vain, most likely by a slip."""
    rejected = [*judgement.pairs, *judgement.hits]
    nouns = {*judgement.concepts, *chain(*judgement.targets.values())}
    nouns |= {row["noun"] for row in rejected if "noun" in row}
    predicates = {*chain(*judgement.sources.values())}
    predicates |= {row["predicate"] for row in rejected if "predicate" in row}
    absent = []
    for named, table, column in (
        (nouns, "nouns", "noun"),
        (predicates, "counts", "predicate"),
        ({row["document"] for row in judgement.hits}, "documents", "id"),
    ):
        if named:
            absent += sorted(named - set(run.read(table, [column])[column].unique().to_pylist()))
    return absent


def _fill(judgement: Judgement, name: str, section: dict[str, Any]) -> None:
    if name == "reject":
        for kind, rows in section.items():
            setattr(judgement, kind, [_rejection(row, *_REJECTIONS[kind]) for row in rows])
    elif name in ("sources", "targets"):
        domains = {key: _words(value) for key, value in section.items()}
        listed = [word for words in domains.values() for word in words]
        if len(set(listed)) < len(listed):
            raise ValueError(f"'{max(listed, key=listed.count)}' is in two domains")
        setattr(judgement, name, domains)
    else:
        setattr(judgement, name, {key: normalise(value) for key, value in section.items()})


def _words(value: Any) -> list[str]:
    words = map(normalise, re.split("[,;]", value) if isinstance(value, str) else value)
    if not (distinct := list(dict.fromkeys(filter(None, words)))):
        raise ValueError("a domain has no words")
    return distinct


def _rejection(row: dict[str, Any], needed: set[str], optional: set[str]) -> dict[str, Any]:
    row = {key.lower(): value for key, value in row.items()}
    if not needed <= row.keys() <= needed | optional:
        raise ValueError(f"an entry needs {' and '.join(sorted(needed))}")
    read: dict[str, Any] = {"document": str, "sentence": int}
    return {key: read.get(key, normalise)(value) for key, value in row.items()}

"""Reading the researcher's own judgement: judgement.toml in the run folder, and judged samples."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from metaphor.analysis.anchors import Anchor, anchor, locate
from metaphor.counting.stored import Corpus
from metaphor.errors import MetaphorError
from metaphor.store.annotations import JUDGEMENT, read_annotations, sheet_keys
from metaphor.store.reader import StoredRun
from metaphor.text import normalise

_SHAPE = {
    "concepts": 'poverty = "hardship"',
    "source_names": 'water = "Wasser"',
    "sources": 'water = ["flood", "wave"]',
    "targets": 'migrants = ["migrant", "refugee"]',
    "reject": 'mappings = [{ source = "water", target = "trade" }]',
}
_REJECTIONS = {  # the keys that an entry needs, and those that it may have
    "mappings": ({"source", "target"}, set[str]()),
    "pairs": ({"predicate", "noun"}, set[str]()),
    "hits": ({"document", "sentence"}, {"predicate", "noun"}),
}


class Decision(NamedTuple):
    """About the word that starts at the character `start` of a sentence."""

    place: Anchor
    start: int
    verdict: float  # the share of its judges who accept it
    changes: Mapping[str, Any] = {}  # new values for columns of its row


class Sample(NamedTuple):
    """Hits that were drawn at random from a selection, or from each group `by` a field."""

    selection: dict[str, Any]
    by: str | None
    decisions: list[Decision]


class RejectedHit(NamedTuple):
    place: Anchor
    words: dict[str, str]  # its `predicate` and `noun`, where given


@dataclass
class Judgement:
    """Every word and name is normalised, but for documents' ids."""

    concepts: dict[str, str] = field(default_factory=dict)  # by one of the concept's nouns
    source_names: dict[str, str] = field(default_factory=dict)
    sources: dict[str, list[str]] = field(default_factory=dict)  # each with its predicates
    targets: dict[str, list[str]] = field(default_factory=dict)  # each with its nouns
    mappings: list[dict[str, str]] = field(default_factory=list)  # These three are rejected.
    pairs: list[dict[str, str]] = field(default_factory=list)
    hits: list[RejectedHit] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)  # those of the samples too
    samples: list[Sample] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())


def read_judgement(run: StoredRun) -> Judgement:
    found = read_annotations(run.folder, run.manifest)
    sections = _sections(found["judgement"], f"{run.folder}/{JUDGEMENT}")
    sections["hits"] = [
        RejectedHit(place_of(run, row), {k: row[k] for k in ("predicate", "noun") if k in row})
        for row in sections.get("hits", ())
    ]
    samples = [_sample(run, stored) for stored in found["samples"]]
    decisions = [decision for sample in samples for decision in sample.decisions]
    return Judgement(**sections, decisions=decisions, samples=samples)


def _sample(run: StoredRun, stored: dict[str, Any]) -> Sample:
    selection = stored["selection"]
    if stored.get("model") != run.counters("expressions").get("model"):
        selection = selection | {"min_score": None}  # Another model's scores mean nothing here.
    decisions = [
        Decision(place_of(run, item["hit"]), item["hit"][-1], item["accepted"])
        for item in stored["items"]
    ]
    return Sample(selection, stored["by"], decisions)


# A reference may name its sentence by a number, as people do. An update ties each such reference
# to the text that it meant until then, and keeps these anchors in its manifest.

# A rejected hit; or an anchor, or else a document and a number, followed by the word's offset.
Reference = dict[str, Any] | list[Any]


def place_of(run: StoredRun, reference: Reference) -> Anchor:
    if tied := run.manifest.get("anchors", {}).get(_key(reference)):
        return Anchor(*tied)
    if isinstance(reference, dict):
        return Anchor(reference["document"], reference["sentence"])
    return Anchor(*reference[0]) if isinstance(reference[0], list) else Anchor(*reference[:2])


def tie_to_text(run: StoredRun) -> dict[str, Anchor]:
    """The anchors for the result that is about to replace this one."""
    tied = {key: Anchor(*value) for key, value in run.manifest.get("anchors", {}).items()}
    try:
        places = {_key(reference): place_of(run, reference) for reference in _references(run)}
    except MetaphorError:  # A slip in the file is for the next question to report.
        return tied
    loose = {key: place for key, place in places.items() if place.text is None}
    tied = {key: tied[key] for key in places.keys() & tied.keys()}
    if loose:
        with suppress(MetaphorError):  # An update also repairs a result that has lost files.
            corpus = Corpus(run)
            positions = zip(loose, locate(corpus, list(loose.values())), strict=True)
            found = {key: position for key, position in positions if position}
            tied |= zip(found, anchor(corpus, list(found.values())), strict=True)
    return tied


def _references(run: StoredRun) -> Iterator[Reference]:
    found = read_annotations(run.folder, run.manifest)
    yield from _sections(found["judgement"], JUDGEMENT).get("hits", ())
    judged = (sample["items"] for sample in found["samples"])
    waiting = (key["items"].values() for key in sheet_keys(run.folder))
    yield from (item["hit"] for item in chain(*judged, *waiting))


def _key(reference: Reference) -> str:
    return json.dumps(reference, sort_keys=True)


def _sections(text: str, file: str) -> dict[str, Any]:
    try:
        sections = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = ' Values need straight quotation marks ("), as do keys with a space or an ä.'
        raise MetaphorError(f"{file} is not TOML: {error}.{hint}") from None
    read: dict[str, Any] = {}
    for given, section in sections.items():
        if (name := given.lower()) not in _SHAPE:
            raise MetaphorError(f"{file} has no section '{given}'. Use: {', '.join(_SHAPE)}.")
        try:
            read |= _section(name, {normalise(key): value for key, value in section.items()})
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            cause = f" ({error})" if isinstance(error, ValueError) else ""
            raise MetaphorError(
                f"{file}: [{name}] is not as expected{cause}. Write it like: {_SHAPE[name]}"
            ) from None
    return read


def _section(name: str, section: dict[str, Any]) -> dict[str, Any]:
    if name == "reject":
        return {
            k: [_rejection(row, *_REJECTIONS[k]) for row in rows] for k, rows in section.items()
        }
    if name not in ("sources", "targets"):
        return {name: {key: normalise(value) for key, value in section.items()}}
    domains = {key: _words(value) for key, value in section.items()}
    listed = [word for words in domains.values() for word in words]
    if len(set(listed)) < len(listed):
        raise ValueError(f"'{max(listed, key=listed.count)}' is in two domains")
    return {name: domains}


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

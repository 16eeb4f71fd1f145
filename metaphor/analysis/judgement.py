"""Reading the researcher's own judgement: judgement.toml in the run folder, and the decisions."""

import json
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from metaphor.analysis.anchors import Anchor, anchor, locate
from metaphor.analysis.codes import Codes, Outcome, Pair, word_of
from metaphor.counting.stored import Corpus
from metaphor.errors import MetaphorError
from metaphor.store.annotations import JUDGEMENT, read_annotations
from metaphor.store.decisions import Entry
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
    outcome: Outcome


class Sample(NamedTuple):
    """The coded ones of hits that were drawn at random from a selection, or from each group."""

    selection: dict[str, Any]
    by: str | None
    decisions: list[Decision]
    current: bool  # It was drawn under today's scores.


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
    decisions: list[Decision] = field(default_factory=list)
    pair_decisions: dict[Pair, Outcome] = field(default_factory=dict)
    samples: list[Sample] = field(default_factory=list)
    refit: Entry | None = None
    codes: Codes = field(default_factory=Codes, compare=False)  # which those four come from

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def uncoded(self) -> "Judgement":
        """As a coder meets the hits."""
        return replace(self, decisions=[], pair_decisions={}, samples=[], codes=Codes())


def read_judgement(run: StoredRun, coder: str = "") -> Judgement:
    """With a `coder`, no one else's decisions."""
    found = read_annotations(run.folder, run.manifest)
    sections = _sections(found["judgement"], f"{run.folder}/{JUDGEMENT}")
    sections["hits"] = [
        RejectedHit(_place_of(run, row), {k: row[k] for k in ("predicate", "noun") if k in row})
        for row in sections.get("hits", ())
    ]
    codes = Codes(found["decisions"], coder)
    words = (word for word in (*codes.words, *codes.settled) if word[0] in codes.places)
    decisions = {
        word: Decision(codes.places[word[0]], word[1], outcome)
        for word in words
        if (outcome := codes.outcome(word))
    }
    pairs = {pair: outcome for pair in codes.pairs if (outcome := codes.pair_outcome(pair))}
    model = scoring_of(run, None)["model"]
    refit = codes.refit if codes.refit and codes.refit["model"] == model else None
    samples = [_sample(each, decisions, scoring_of(run, refit)) for each in codes.samples.values()]
    sections |= {"decisions": [*decisions.values()], "pair_decisions": pairs, "refit": refit}
    return Judgement(**sections, samples=list(filter(None, samples)), codes=codes)


def scoring_of(run: StoredRun, refit: Entry | None) -> dict[str, str | None]:
    """What decides which words are hits."""
    return {
        "model": run.counters("expressions").get("model"),
        "refit": refit["id"] if refit else None,
    }


def _sample(stored: Entry, decisions: Mapping[Any, Decision], scoring: Entry) -> Sample | None:
    """One that a refit learned from says nothing of what the refit leaves, nor the other way."""
    coded = [decisions[word] for word in map(word_of, stored["items"]) if word in decisions]
    if not coded or stored["scoring"]["refit"] != scoring["refit"]:
        return None
    current = stored["scoring"] == scoring  # Another model's scores mean nothing here.
    selection = stored["selection"] if current else stored["selection"] | {"min_score": None}
    return Sample(selection, stored["by"], coded, current)


# A rejected hit names its sentence by a number, as people do. An update ties each one to the text
# that it meant until then, and keeps these anchors in its manifest.


def _place_of(run: StoredRun, hit: dict[str, Any]) -> Anchor:
    tied = run.manifest.get("anchors", {}).get(_key(hit))
    return Anchor(*tied) if tied else Anchor(hit["document"], hit["sentence"])


def tie_to_text(run: StoredRun) -> dict[str, Anchor]:
    """The anchors for the result that is about to replace this one."""
    tied = {key: Anchor(*value) for key, value in run.manifest.get("anchors", {}).items()}
    try:
        text = read_annotations(run.folder, run.manifest)["judgement"]
        places = {
            _key(hit): _place_of(run, hit) for hit in _sections(text, JUDGEMENT).get("hits", ())
        }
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


def _key(hit: dict[str, Any]) -> str:
    return json.dumps(hit, sort_keys=True)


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

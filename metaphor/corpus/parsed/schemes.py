"""Label schemes: what each dependency label and each tag means to the relation rules."""

import json
import re
import tomllib
from dataclasses import dataclass
from enum import IntFlag, auto
from functools import cache
from importlib.resources import files
from typing import Any


class Role(IntFlag):
    """What an arc can be. A label may have several roles; the word classes then decide."""

    SUBJECT = auto()
    PASSIVE_SUBJECT = auto()
    OBJECT = auto()
    INDIRECT = auto()  # verb -> noun, whose preposition, if any, is its MARKER
    AGENT = auto()  # verb -> the agent of a passive, or its preposition
    PREPOSITION = auto()  # verb or noun -> preposition
    COMPLEMENT = auto()  # preposition -> noun
    MARKER = auto()  # noun -> preposition
    ADJECTIVE = auto()
    PARTICIPLE = auto()  # noun -> a verb that is used as an adjective
    POSSESSOR = auto()
    MODIFIER = auto()  # noun -> noun: a genitive if its case or its MARKER says so
    COMPOUND = auto()
    CONJUNCT = auto()
    CONJUNCTION = auto()  # conjunct -> "and", where "and" heads the next conjunct
    PARTICLE = auto()
    CHAIN = auto()  # auxiliary -> the verb below it
    AUXILIARY = auto()  # verb -> its auxiliary
    PASSIVE_MARKER = auto()
    PREDICATIVE = auto()  # copula -> what the subject is said to be


class Tag(IntFlag):
    NOUN = auto()
    NAME = auto()
    VERB = auto()
    ADJECTIVE = auto()
    ADPOSITION = auto()
    AUXILIARY = auto()
    PARTICIPLE = auto()
    GENITIVE = auto()
    PASSIVE = auto()
    POSSESSIVE = auto()  # the 's
    ADVERB = auto()


_WORD_CLASSES = Tag.NOUN | Tag.NAME | Tag.VERB | Tag.ADJECTIVE | Tag.ADVERB | Tag.ADPOSITION
_UNIVERSAL = {
    "NOUN": Tag.NOUN,
    "PROPN": Tag.NAME,
    "VERB": Tag.VERB,
    "ADJ": Tag.ADJECTIVE,
    "ADV": Tag.ADVERB,
    "ADP": Tag.ADPOSITION,
    "SCONJ": Tag.ADPOSITION,  # Taggers confuse the two; only a preposition has a COMPLEMENT.
    "AUX": Tag.AUXILIARY,
    **dict.fromkeys(["CCONJ", "DET", "INTJ", "NUM", "PART", "PRON", "PUNCT"], Tag(0)),
}


@dataclass(frozen=True, eq=False)
class Scheme:
    title: str
    labels: dict[str, Role]
    as_written: frozenset[str]
    patterns: dict[Tag, re.Pattern[str]]

    def role(self, label: str) -> Role | None:
        """None if the label is not one of this scheme's."""
        # CoNLL-2008 joins two labels with a hyphen, as in LOC-PRD.
        spellings = (
            part.lower() for part in (label, label.partition(":")[0], label.partition("-")[0])
        )
        return next((self.labels[part] for part in spellings if part in self.labels), None)

    def misfit(self, label: str) -> int:
        """How much the label speaks against this scheme: NMOD is not UD's nmod."""
        if self.role(label) is None:
            return 4
        return 0 if label.partition(":")[0] in self.as_written or label.lower() == "root" else 1


@cache
def read_tags(scheme: Scheme, upos: str, xpos: str, features: str) -> Tag:
    tag = upos if xpos == "_" else xpos
    found = _UNIVERSAL.get(upos, Tag(0))
    for flag, pattern in scheme.patterns.items():
        if flag not in _WORD_CLASSES:
            found |= flag if pattern.search(f"{tag} {features}") else 0
        elif (
            upos not in _UNIVERSAL
            and (match := pattern.match(f"{tag} {features}"))
            and match.end() >= len(tag)
        ):
            found |= flag
    if "Case=Gen" in features:
        found |= Tag.GENITIVE
    if "VerbForm=Part" in features and "Tense=Pres" not in features and tag != "VBG":
        found |= Tag.PARTICIPLE
    return found & ~Tag.VERB if Tag.AUXILIARY in found else found


@cache
def schemes(custom: str = "") -> tuple[Scheme, ...]:
    """The known schemes or, given the JSON of a user's own, that one alone."""
    tables = tomllib.loads((files(__package__) / "schemes.toml").read_text("utf-8"))
    tag_sets = tables.pop("tags")
    if custom:
        own = json.loads(custom)
        return (_scheme({"title": "your own", **own["labels"]}, own["tags"] or tag_sets["penn"]),)
    return tuple(_scheme(table, tag_sets[table["tags"]]) for table in tables.values())


def _scheme(table: dict[str, Any], tags: dict[str, str]) -> Scheme:
    labels = dict.fromkeys(table.get("other", "").lower().split(), Role(0))
    for name, role in Role.__members__.items():
        for label in table.get(name.lower(), "").lower().split():
            labels[label] = labels.get(label, Role(0)) | role
    patterns = {Tag[name.upper()]: re.compile(pattern) for name, pattern in tags.items()}
    written = frozenset(" ".join(v for k, v in table.items() if k not in ("title", "tags")).split())
    return Scheme(table["title"], labels, written, patterns)

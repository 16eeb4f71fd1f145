"""The source domains, and the lexicon that says which words belong to them."""

import json
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from metaphor.tagging.weights import WEIGHTS
from metaphor.text import loosely

_DESCRIPTIONS = tomllib.loads((files("metaphor.tagging") / "domains.toml").read_text("utf-8"))
DOMAINS: tuple[str, ...] = tuple(_DESCRIPTIONS)
NOUN_KINDS = ("concrete", "people", "empty")  # Abstract nouns are of none of these.


@cache
def _lexicons() -> dict[str, dict[str, Any]]:
    return dict(json.loads((WEIGHTS / "lexicon.json").read_bytes()))


@cache
def lexicon(lang: str, table: str) -> dict[str, Any]:
    """One of the tables that training/lexicon.py describes. Its keys are spelled `loosely`."""
    return dict(_lexicons().get(lang, {}).get(table, {}))


def phrase(domain: str, lang: str) -> str:
    """What finishes a mapping's name: "a plant"."""
    description = _DESCRIPTIONS[domain]
    return str(description.get(lang, description["en"]))


def covers(domain: str) -> str:
    return str(_DESCRIPTIONS[domain]["covers"])


def domains_of(lemma: str, lang: str) -> tuple[str, ...]:
    """A domain for each of the word's senses, the usual one first."""
    return tuple(lexicon(lang, "senses").get(loosely(lemma), ()))


def noun_kind(lemma: str, lang: str) -> str | None:
    return lexicon(lang, "nouns").get(loosely(lemma))

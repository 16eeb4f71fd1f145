"""simplemma's dictionaries of word forms, loaded once in a process."""

from collections.abc import Mapping
from functools import cache
from typing import Any


@cache
def lemmas_by_form(lang: str) -> Mapping[str, str]:
    """Empty for a language that has no dictionary."""
    from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY

    try:
        return DEFAULT_DICTIONARY_FACTORY.get_dictionary(lang)
    except ValueError:
        return {}


@cache
def headwords(lang: str) -> frozenset[str]:
    """In lower case."""
    lemmas: Any = lemmas_by_form(lang)
    # Its own values() decodes the lemma of every form, which takes six seconds in German.
    return frozenset(lemma.decode().lower() for lemma in set(lemmas._dict.values()))

"""The facts about each language in languages.toml."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Language:
    code: str
    naming: str = "{target} is {source}"
    model: str = ""
    repair: str = ""
    cuts_at_hyphens: bool = False
    prefixes: Sequence[str] = ()
    particle: str = ""
    genitive: Sequence[str] = ()
    copulas: Sequence[str] = ()
    passive: Sequence[str] = ()
    agent: Sequence[str] = ()
    accusative: Sequence[str] = ()
    main_verbs: Sequence[str] = ()
    like: Sequence[str] = ()
    negations: Sequence[str] = ()
    only: Sequence[str] = ()
    joints: Sequence[str] = ()


@cache
def language(code: str) -> Language:
    known = tomllib.loads((files(__package__) / "languages.toml").read_text("utf-8"))
    return Language(code, **known.get(code, {}))

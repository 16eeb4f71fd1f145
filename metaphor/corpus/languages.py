"""The facts about each language in languages.toml."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

_CODE_PAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq",
    "cp1251": "be bg mk ru sr uk",
    "cp1253": "el",
    "cp1254": "tr",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp932": "ja",
    "cp949": "ko",
    "gbk": "zh",
}


@dataclass(frozen=True)
class Language:
    code: str
    naming: str = "{target} is {source}"
    naming_plural: str = ""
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
    conjunctions: Sequence[str] = ()


@cache
def language(code: str) -> Language:
    known = tomllib.loads((files(__package__) / "languages.toml").read_text("utf-8"))
    return Language(code, **known.get(code, {}))


def code_page(code: str) -> str:
    """The encoding in which Windows saves this language's text."""
    return next((page for page, codes in _CODE_PAGES.items() if code in codes.split()), "cp1252")

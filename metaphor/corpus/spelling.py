"""Historical spellings, and the form under which they are counted.

Questions import this module, so whatever is slow to import is imported where it is used.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from metaphor.corpus.orthography import Kind, orthography
from metaphor.errors import MetaphorError
from metaphor.text import normalise

if TYPE_CHECKING:
    from metaphor.settings import Settings

VERSION = 1
_STEMMER_NAMES = """
    ar arabic  ca catalan  cs czech  da danish  de german  el greek  en english  eo esperanto
    es spanish  et estonian  eu basque  fa persian  fi finnish  fr french  ga irish  hi hindi
    hu hungarian  hy armenian  id indonesian  it italian  lt lithuanian  nb norwegian  ne nepali
    nl dutch  no norwegian  pl polish  pt portuguese  ro romanian  ru russian  sr serbian
    st sesotho  sv swedish  ta tamil  tr turkish  uk ukrainian  yi yiddish
""".split()
_STEMMERS = dict(zip(_STEMMER_NAMES[::2], _STEMMER_NAMES[1::2], strict=True))


@dataclass(frozen=True)
class Spelling:
    """Its repr is part of the key of the counts."""

    mode: str = "modern"
    table: tuple[tuple[str, str], ...] = ()  # the user's, sorted, with its chains followed
    version: str = ""  # of the rules, and of the libraries that they rest on


def spelling_for(settings: Settings) -> Spelling:
    import importlib.metadata

    mode, path = settings.spelling.mode, settings.spelling.table
    libraries = ["simplemma"] if mode != "keep" and orthography(settings.lang) else []
    if mode == "stem":
        stemmer(settings.lang)
        libraries.append("snowballstemmer")
    version = " ".join([str(VERSION), *map(importlib.metadata.version, libraries)])
    return Spelling(mode, _read_table(path, settings.metadata_encoding) if path else (), version)


def _read_table(path: str, encoding: str) -> tuple[tuple[str, str], ...]:
    from metaphor.corpus.sheets import read_sheet

    keys, option = ("variant", "standard"), "--set metadata_encoding="
    sheet = read_sheet(path, set(keys).issubset, "the columns variant, standard", encoding, option)
    table: dict[str, str] = {}
    for line, *cells in zip(sheet.lines, *map(sheet.column, keys), strict=True):
        variant, standard = map(normalise, cells)
        if not variant or not standard:
            raise MetaphorError(f"{sheet.name}, line {line}: give both a variant and a standard.")
        if table.setdefault(variant, standard) != standard:
            raise MetaphorError(
                f"{sheet.name}, line {line}: '{variant}' has two standards, "
                f"'{table[variant]}' and '{standard}'. Keep one."
            )

    def end_of_chain(word: str) -> str:
        chain = [word]
        while (word := table.get(word, word)) != chain[-1]:
            if word in chain:
                circle = " → ".join([*chain[chain.index(word) :], word])
                raise MetaphorError(f"{sheet.name} goes in a circle: {circle}. Remove one row.")
            chain.append(word)
        return word

    return tuple((variant, end_of_chain(variant)) for variant in sorted(table))


def respelled_query(
    word: str, run_settings: Mapping[str, Any], table: Mapping[str, str] | None = None
) -> str:
    """The lemma under which a run counts a noun. `table` is the user's, as the run recorded it."""
    mode = run_settings.get("spelling", {}).get("mode", "keep")
    speller = Speller(Spelling(mode, tuple((table or {}).items())), run_settings["lang"])
    word = normalise(word)
    # A multiword term is counted as it was typed.
    return speller.counted(word if " " in word else speller.standard(word, word, "noun"))


class Speller:
    """The user's table, the language's rules and the stemmer, in their order."""

    def __init__(self, spelling: Spelling, lang: str) -> None:
        self.variants = dict(spelling.table)
        self.table = {standard: standard for standard in self.variants.values()} | self.variants
        self.rules = None if spelling.mode == "keep" else orthography(lang)
        self.stem = stemmer(lang) if spelling.mode == "stem" else None

    def standard(self, lemma: str, form: str, kind: Kind) -> str:
        """The lemma that the relation rules see."""
        if listed := self.table.get(lemma) or self.variants.get(form):
            return listed
        modern = self.rules.modern(lemma, form, kind) if self.rules else lemma
        return self.table.get(modern, modern)

    def counted(self, lemma: str) -> str:
        """A noun or predicate as it is stored. By now it may be a term or have a particle."""
        lemma = self.table.get(lemma, lemma)
        return " ".join(map(self.stem, lemma.split())) if self.stem else lemma


@cache
def stemmer(lang: str) -> Callable[[str], str]:
    import snowballstemmer

    known = [code for code, name in _STEMMERS.items() if name in snowballstemmer.algorithms()]
    if lang not in known:
        raise MetaphorError(
            f"There is no stemmer for the language '{lang}', only for {', '.join(known)}. "
            "Leave out --spelling stem, or list the variants in spelling.table."
        )

    @lru_cache(1 << 18)
    def stem(word: str) -> str:
        # A stemmer holds the word that it works on, so threads cannot share one.
        return snowballstemmer.stemmer(_STEMMERS[lang]).stemWord(word) or word

    return stem

"""A language's spelling rules, which propose modern forms, and the dictionary that decides."""

from __future__ import annotations

import re
import tomllib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import combinations, islice, pairwise
from typing import Any, Literal

from metaphor.corpus.dictionary import lemmas_by_form
from metaphor.text import loosely

_MOST_CHANGES = 3  # in one word
_MOST_TRIES = 60  # spellings of one word
_SHORTEST = 3  # letters; almost any shorter string is in the dictionary
_LONGEST = 40  # letters
_MARGIN = 2  # how many times better the dictionary must know a spelling to overrule another
_REMEMBERED = 1 << 18  # words

Kind = Literal["noun", "verb", "name", "other"]
Rules = list[tuple[re.Pattern[str], str]]


@cache
def orthography(lang: str) -> Orthography | None:
    known = tomllib.loads((files(__package__) / "spelling.toml").read_text("utf-8"))
    return Orthography(lang, known[lang]) if lang in known else None


class Orthography:
    """A language's rules in spelling.toml. They propose spellings, and a dictionary decides."""

    def __init__(self, lang: str, facts: dict[str, Any]) -> None:
        self.letters, self.certain, reformed, self.older = (
            [(re.compile(pattern, re.VERBOSE), new) for pattern, new in facts.get(name, [])]
            for name in ("letters", "certain", "reformed", "older")
        )
        self.reformed = self.certain + reformed
        self.links: Sequence[str] = facts.get("links", ())
        self.dictionary = _Dictionary(lang, facts.get("capital_nouns", False))
        self._any_rule = _either(self.letters + self.reformed + self.older)
        self._any_reformed = _either(self.reformed)
        self.may_be_old = lru_cache(_REMEMBERED)(self._may_be_old)
        self.modern = lru_cache(_REMEMBERED)(self._modern)
        self._listed = lru_cache(_REMEMBERED)(self._listed_word)
        self._part = lru_cache(_REMEMBERED)(self._compound_part)

    def _may_be_old(self, lemma: str) -> bool:
        return bool(self._any_rule.search(lemma))

    def _modern(self, lemma: str, form: str, kind: Kind) -> str:
        if not self.may_be_old(lemma):
            return lemma
        word, noun = _replaced(lemma, self.letters), kind == "noun"
        if kind == "name" or not _SHORTEST <= len(word) <= _LONGEST:
            return word
        # A parser cannot have lemmatized a word whose letters it did not know.
        foreign = loosely(word) != loosely(lemma)
        if self.dictionary.lemma(word, noun) == word:
            return self._listed(word, noun)
        if self.dictionary.has(word) and not foreign:
            new = self._rewritten(word, noun, self.reformed, headword=True)
            return self._listed(new or word, noun)
        found = self._unlisted(word, _replaced(form, self.letters), kind, foreign)
        if not found:
            return self._compound(word, noun)
        return _replaced(self._listed(found, noun), self.letters)

    def _listed_word(self, word: str, noun: bool) -> str:
        """The dictionary has old spellings too (thun, Fluß), but knows the new ones better."""
        known, certain = self.dictionary, _replaced(word, self.certain)
        # Masse is no old spelling of Maße, which is only a form of Maß.
        if (lemma := known.lemma(certain, noun)) and (lemma in (certain, word) or not noun):
            word = certain
        for new in _spellings(word, self.reformed):
            if known.lemma(new, noun) == new and (
                known.prefers(new, word, noun) or new == self._compound(word, noun)
            ):
                return new
        return word

    def _unlisted(self, word: str, form: str, kind: Kind, foreign: bool) -> str | None:
        """An old spelling misleads a lemmatizer (Thräne: Thran), so the form has a say."""
        known, noun, rules = self.dictionary, kind == "noun", self.reformed + self.older
        of_lemma = known.lemma(word, noun) or self._rewritten(word, noun, rules)
        if known.has(form):
            of_form = known.lemma(form, noun)
            return of_form if foreign and of_form else of_lemma if of_lemma == of_form else None
        of_form = self._rewritten(form, noun, rules) if form != word else None
        # To the dictionary, a plural may be an infinitive (Theilen), and an adjective a verb.
        misread = kind == "other" or (noun and of_form and known.in_both_cases(of_form))
        return (of_lemma or of_form) if misread else (of_form or of_lemma)

    def _rewritten(self, word: str, noun: bool, rules: Rules, headword: bool = False) -> str | None:
        """The lemma of the nearest spelling that the dictionary has."""
        for new in _spellings(word, rules):
            lemma = self.dictionary.lemma(new, noun)
            if lemma and len(new) >= _SHORTEST and (lemma == new or not headword):
                return lemma
        return None

    def _compound(self, word: str, noun: bool) -> str:
        """Respelled part by part. The split that changes least wins: Lust|hain has no th."""
        if not self.links or not self._any_reformed.search(word):
            return word
        found = []
        for cut in range(_SHORTEST, len(word) - _SHORTEST + 1):
            head = self._part(word[cut:], noun)
            if head and (first := self._first_part(word[:cut])):
                unlisted = sum(not self.dictionary.has(part) for part in (word[:cut], word[cut:]))
                found.append((unlisted, abs(2 * cut - len(word)), first + head))
        return min(found)[-1] if found else word

    def _first_part(self, word: str) -> str | None:
        for link in self.links:
            stem = word.removesuffix(link)
            if word.endswith(link) and len(stem) >= _SHORTEST:
                # As a verb, it has lost its ending: Eß|zimmer.
                part = self._part(stem, True) or self._part(stem, False)
                if part:
                    return part + link
        return None

    def _compound_part(self, word: str, noun: bool) -> str | None:
        """Its modern spelling, with the ending that it has; None if it is no word."""
        if lemma := self.dictionary.lemma(word, noun):
            return self._listed(word, noun) if lemma == word else word
        spellings = (new for new in _spellings(word, self.reformed) if len(new) >= _SHORTEST)
        return next((new for new in spellings if self.dictionary.lemma(new, noun)), None)


def _either(rules: Rules) -> re.Pattern[str]:
    return re.compile("|".join(pattern.pattern for pattern, _ in rules), re.VERBOSE)


def _replaced(word: str, rules: Rules) -> str:
    for pattern, new in rules:
        word = pattern.sub(new, word)
    return word


def _spellings(word: str, rules: Rules) -> Iterator[str]:
    """What the rules can make of a word, with the fewest changes first."""
    places = [(*match.span(), new) for pattern, new in rules for match in pattern.finditer(word)]
    choices = (c for count in range(_MOST_CHANGES) for c in combinations(places, count + 1))
    for chosen in map(sorted, islice(choices, _MOST_TRIES)):
        if all(before[1] <= after[0] for before, after in pairwise(chosen)):
            spelling = word
            for start, end, new in reversed(chosen):
                spelling = spelling[:start] + new + spelling[end:]
            yield spelling


class _Dictionary:
    """simplemma's word forms, asked and answered in lower case."""

    def __init__(self, lang: str, capital_nouns: bool) -> None:
        self.lang, self.capital_nouns = lang, capital_nouns

    @cached_property
    def _lemmas(self) -> Mapping[str, str]:
        return lemmas_by_form(self.lang)

    @cached_property
    def _forms(self) -> Counter[str]:
        return Counter(self._lemmas.values())

    @cached_property
    def _backwards(self) -> list[str]:
        return sorted(lemma[::-1] for lemma in self._forms)

    def _cased(self, word: str, noun: bool) -> str:
        return word.capitalize() if noun and self.capital_nouns else word

    def lemma(self, word: str, noun: bool) -> str | None:
        found = self._lemmas.get(self._cased(word, noun))
        return found and found.lower()

    def has(self, word: str) -> bool:
        return bool(self.lemma(word, True) or self.lemma(word, False))

    def in_both_cases(self, word: str) -> bool:
        return self.capital_nouns and self.lemma(word, True) == self.lemma(word, False) == word

    def prefers(self, new: str, old: str, noun: bool) -> bool:
        forms = [self._forms[self._cased(word, noun)] for word in (new, old)]
        # An obscure word can be the end of many others by chance: ethisch is not etisch.
        return forms[0] * _MARGIN >= forms[1] and (
            forms[0] + self._in_compounds(new) > _MARGIN * (forms[1] + self._in_compounds(old))
        )

    def _in_compounds(self, word: str) -> int:
        """How many forms it has of the compounds that end in this word."""
        ending, words = word[::-1], self._backwards
        ends_so = words[bisect_left(words, ending) : bisect_left(words, ending + "\uffff")]
        return sum(
            self._forms[compound]
            for compound in (backwards[::-1] for backwards in ends_so)
            if len(first := compound[: -len(word)].lower()) >= _SHORTEST and self.has(first)
        )

"""The source domains: the tagger's, under the researcher's names, and the researcher's own."""

import difflib
from collections.abc import Callable

from metaphor.analysis.judgement import Judgement
from metaphor.analysis.lookup import Words, dictionary_form, spelled
from metaphor.errors import MetaphorError
from metaphor.store.annotations import JUDGEMENT
from metaphor.tagging.domains import DOMAINS, domains_of, phrase
from metaphor.text import normalise

_SLIP = 0.75  # an unknown word that is this like a domain's name is taken for a slip


class Sources:
    def __init__(self, lang: str, judgement: Judgement, note: Callable[[str], None]) -> None:
        self._lang, self._renamed, self._note = lang, judgement.source_names, note
        if unknown := self._renamed.keys() - set(DOMAINS):
            raise MetaphorError(
                f"{JUDGEMENT} renames '{min(unknown)}', which is not a source domain. "
                f"They are: {', '.join(DOMAINS)}."
            )
        self.own = {
            word: self.shown(name) for name, words in judgement.sources.items() for word in words
        }
        coded = map(self.shown, judgement.codes.sources)
        self.names = list(dict.fromkeys([*map(self.shown, DOMAINS), *self.own.values(), *coded]))

    def shown(self, domain: str) -> str:
        return self._renamed.get(domain, domain)

    def phrase(self, name: str) -> str:
        """As it ends a mapping's name: "a plant"."""
        return phrase(name, self._lang) if name in DOMAINS else name

    def of(self, lemma: str) -> list[str]:
        """The domains that list a word."""
        if lemma in self.own:
            return [self.own[lemma]]
        return list(map(self.shown, domains_of(lemma, self._lang)))

    def listing(self, word: str) -> str | None:
        """The domain that has this name, or that lists this word."""
        if self.shown(word) in self.names:
            return self.shown(word)
        called = [d for d in DOMAINS if word in self._called(d)]
        found = [self.own.get(word), *map(self.shown, called), *self.of(word)]
        return next(filter(None, found), None)

    def _called(self, domain: str) -> tuple[str, str]:
        """In the run's language: "ein feuer", and without its article."""
        whole = normalise(phrase(domain, self._lang))
        return whole, whole.partition(" ")[2]

    def named(self, word: str) -> str:
        """The domain that a word of a question stands for. The asker is told which it is."""
        if name := self.listing(word) or self.listing(dictionary_form(word, self._lang)):
            if name != word:
                others = ", ".join(other for other in self.of(word) if other != name)
                also = f" It also belongs to: {others}." if others else ""
                self._note(f"'{word}' is taken as the source domain {name.upper()}.{also}")
            return name
        if not (nearest := self._nearest(word)):
            near = difflib.get_close_matches(word, self.names, 1, _SLIP)
            raise MetaphorError(
                f"'{word}' belongs to none of the source domains."
                + (f" Did you mean {near[0]}?" if near else "")
                + f" They are: {', '.join(self.names)}. Add your own in {JUDGEMENT}."
            )
        self._note(
            f"No source domain lists '{word}'. It is taken as the nearest, {nearest.upper()}."
        )
        return nearest

    def all_named(self, words: Words) -> list[str]:
        return list(dict.fromkeys(map(self.named, spelled(words))))

    def _nearest(self, word: str) -> str | None:
        """The model has an answer for any letters, so it is asked only about real words."""
        import simplemma

        from metaphor.tagging.model import load_tagger

        try:
            real = all(simplemma.is_known(part, self._lang) for part in word.split())
        except ValueError:  # It lacks the language.
            real = True
        domain = load_tagger().nearest_domain(word, self._lang) if real else None
        return self.shown(domain) if domain else None

"""From the topics that people type to the nouns that were counted: plurals, names and phrases."""

import re
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.analysis.hits import NO_TARGET, Hits
from metaphor.analysis.lookup import Words, dictionary_form, near_spellings, other_forms, spelled
from metaphor.analysis.targets import Targets
from metaphor.counting.stored import Corpus
from metaphor.errors import MetaphorError
from metaphor.text import loosely

_ENDING = 3  # letters by which a word of a phrase may be inflected
_SHORTEST_STEM = 4


class Topics:
    def __init__(
        self, corpus: Corpus, targets: Targets, tagged: Collection[str], note: Callable[[str], None]
    ) -> None:
        """`tagged` are the nouns that have a hit."""
        self._corpus, self._targets, self._note = corpus, targets, note
        self._tagged = set(tagged) - {NO_TARGET}
        self.usual = self._tagged | targets.name_of.keys()
        self.phrases: dict[str, Hits] = {}  # those asked for so far, each with its mentions

    @cached_property
    def _all(self) -> set[str]:
        tables = (self._corpus.run.read(name, ["noun"]) for name in ("nouns", "topic_mentions"))
        return self._tagged.union(*(table["noun"].unique().to_pylist() for table in tables))

    def has(self, noun: str) -> bool:
        return noun in self._tagged or noun in self._all

    def nouns(self, words: Words) -> list[str]:
        """A name that the researcher gave stands for its nouns."""
        nouns = []
        for word in spelled(words):
            if not (found := self.find(word)):
                raise MetaphorError(
                    f"'{word}' does not occur as a noun or a name in this corpus."
                    + near_spellings(word, sorted(self.usual))
                )
            if found[0] != word and word not in self._targets.own_names:
                self._note(f"'{word}' is taken as: {', '.join(found)}.")
            nouns += found
        return list(dict.fromkeys(nouns))

    def find(self, word: str) -> list[str]:
        """No nouns, if the corpus has nothing by this name."""
        if word in self._targets.own_names:
            return self._targets.nouns(word)
        if word in self.usual:
            return self._targets.forms(word)
        forms = set(map(loosely, other_forms(self._corpus.run, word)))
        found = sorted(noun for noun in self._all if loosely(noun) in forms)
        if self.usual.intersection(found) or (found and " " not in word):
            return list(dict.fromkeys(chain(*map(self._targets.forms, found))))
        if " " not in word:  # It may be a surname.
            return sorted(noun for noun in self.usual if noun.endswith(f" {word}"))
        if word not in self.phrases:
            self.phrases[word] = _mentions_of(self._corpus, word)
        return [word] * bool(len(self.phrases[word]))

    def joined(self, hits: Hits, nouns: Collection[str]) -> Hits:
        """Where a hit's noun is a word of one of these phrases, the phrase takes its place."""
        for phrase in sorted(self.phrases.keys() & nouns):
            spans: dict[int, list[range]] = {}
            found = self.phrases[phrase]
            for place, *ends in zip(
                found.place.tolist(), found["noun_start"], found["noun_end"], strict=True
            ):
                spans.setdefault(place, []).append(range(*ends))
            places = hits.place
            inside = {
                row: phrase
                for row in np.flatnonzero(np.isin(places, found.place)).tolist()
                if any(int(hits["noun_start"][row]) in span for span in spans[places[row]])
            }
            hits = hits.changed("noun", inside).changed("target", inside)
        return hits


def inflected(phrase: str, lang: str) -> str:
    """A pattern for Arrow that takes any of a phrase's words in other forms."""
    words = []
    for word in phrase.split():
        stem = word[:-1]
        while not dictionary_form(word, lang).startswith(stem):
            stem = stem[:-1]
        long = len(stem) >= _SHORTEST_STEM
        ending = rf"\pL{{0,{len(word) - len(stem) + _ENDING - 1}}}" if long else "s?"
        words.append(re.escape(stem if long else word) + ending)
    return r"[\s-]+".join(words)


def _mentions_of(corpus: Corpus, phrase: str) -> Hits:
    pattern, rows = inflected(phrase, corpus.run.settings["lang"]), []
    exact = re.compile(r"\b" + pattern.replace(r"\pL", r"\w") + r"\b", re.IGNORECASE)
    for part in corpus.parts():
        table = part.sentences()
        table = table.filter(pc.match_substring_regex(table["text"], pattern, ignore_case=True))
        rows += [
            row | {"noun_start": match.start(), "noun_end": match.end()}
            for row in table.to_pylist()
            for match in exact.finditer(row["text"])
        ]
    return Hits.of(pa.Table.from_pylist(rows))

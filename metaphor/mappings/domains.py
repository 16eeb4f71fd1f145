"""The shared categories: every predicate has one source domain, and every noun one target."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from metaphor.arrays import Floats
from metaphor.errors import MetaphorError
from metaphor.mappings.baselines import members_of
from metaphor.mappings.fields import Fields, field_names
from metaphor.mappings.judgement import Judgement
from metaphor.mappings.lexicon import Lexicon
from metaphor.mappings.profiles import question_level
from metaphor.mappings.transfer import Transfer
from metaphor.store.annotations import JUDGEMENT

_SAME_TARGET, _SAME_CONCEPT = 0.62, 0.22  # the likeness needed, and what a shared concept adds
_LEAST_BELONGING = 0.35  # for a user's word to stand for a field


class Targets:
    """The researcher's own domains, and else nouns that mean much the same.

    A concept of the run holds nouns that behave alike, which may differ in meaning. So each noun
    joins a commoner one that is like it, and more readily one from its own concept.
    """

    def __init__(self, transfer: Transfer, judgement: Judgement) -> None:
        own = {noun: name for name, nouns in judgement.targets.items() for noun in nouns}
        self.own_names = {*judgement.targets, *judgement.concepts.values()}
        self.name_of = judgement.concepts | own
        for nouns in _like_nouns(transfer):
            left = [noun for noun in nouns if noun not in own]
            given = [judgement.concepts[noun] for noun in nouns if noun in judgement.concepts]
            free = [noun for noun in left if noun not in self.own_names]
            self.name_of |= dict.fromkeys(left, next(iter([*given, *free, *left]), ""))
        self._members: dict[str, list[str]] = {}
        for noun, name in self.name_of.items():
            self._members.setdefault(name, []).append(noun)

    def __getitem__(self, noun: str) -> str:
        return self.name_of.get(noun, noun)

    def nouns(self, name: str) -> list[str]:
        return self._members.get(name, [name])


def _like_nouns(transfer: Transfer) -> list[list[str]]:
    """Groups of nouns, each with its commonest first."""
    profiles = transfer.profiles
    concepts = profiles.run.rows_of("concepts", [question_level(profiles.run)])
    concept = -1 - np.arange(len(profiles.nouns))
    for number, members in members_of(concepts, profiles).items():
        concept[members] = number
    leaders, groups = np.zeros(len(concept), np.int64), list[list[str]]()
    for some in np.array_split(
        np.argsort(-profiles.frequency, kind="stable"), 1 + len(concept) // 500
    ):
        likeness = transfer.nouns.take(some).likeness(transfer.nouns)
        likeness += _SAME_CONCEPT * (concept[some, None] == concept)
        for noun, row in zip(some.tolist(), likeness, strict=True):
            near = row[leaders[: len(groups)]]
            if groups and near.max() >= _SAME_TARGET:
                groups[near.argmax()].append(profiles.nouns[noun])
            else:
                leaders[len(groups)] = noun
                groups.append([profiles.nouns[noun]])
    return groups


class Sources:
    """The concrete fields, and the researcher's own domains."""

    def __init__(self, lexicon: Lexicon, lang: str, judgement: Judgement) -> None:
        self._lexicon, self._lang, self._renamed = lexicon, lang, judgement.source_names
        self._fields = field_names("concrete")
        if unknown := self._renamed.keys() - set(self._fields):
            raise MetaphorError(
                f"{JUDGEMENT} renames '{min(unknown)}', which is not a source domain. "
                f"They are: {', '.join(self._fields)}."
            )
        self.own = {
            word: self._renamed.get(name, name)
            for name, words in judgement.sources.items()
            for word in words
        }
        self._shown = [self._renamed.get(name, name) for name in self._fields]
        self.names = list(dict.fromkeys([*self._shown, *self.own.values()]))

    @cached_property
    def fields(self) -> Fields:
        return Fields(self._lexicon, self._lang)

    def of(self, words: Sequence[str], belonging: Floats) -> list[str]:
        """Each predicate's domain, given its row of `fields.of`."""
        nearest = belonging[:, : len(self._fields)].argmax(axis=1).tolist()
        return [self.own.get(w, self._shown[at]) for w, at in zip(words, nearest, strict=True)]

    def named(self, word: str) -> str | None:
        """The domain that has this name, or to which this word clearly belongs."""
        if word in self.names or word in self._renamed:
            return self._renamed.get(word, word)
        belonging = self.fields.of(self._lexicon.look_up([word]))[0]
        concrete = belonging[0, : len(self._fields)].max()
        clear = concrete >= np.maximum(_LEAST_BELONGING, belonging.max())
        return self.of([word], belonging)[0] if clear or word in self.own else None

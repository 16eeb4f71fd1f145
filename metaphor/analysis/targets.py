"""The targets: the run's groups of like nouns, under the researcher's names, and their own."""

from collections import defaultdict

import pyarrow as pa

from metaphor.analysis.judgement import Judgement


class Targets:
    """Every noun has one target. A noun that is in no group is its own."""

    def __init__(self, groups: pa.Table | None, judgement: Judgement) -> None:
        """`groups` is the table `targets`, where each group's name is its first noun."""
        columns = groups.to_pydict() if groups else defaultdict(list)
        self._theme_of = dict(zip(columns["noun"], columns["theme"], strict=True))
        self._lemma_of = dict(zip(columns["noun"], columns["lemma"], strict=True))
        own = {noun: name for name, nouns in judgement.targets.items() for noun in nouns}
        self.own_names = {*judgement.targets, *judgement.concepts.values()}
        self.name_of = judgement.concepts | own
        stored = defaultdict(list)
        for noun, name in zip(columns["noun"], columns["target"], strict=True):
            stored[name].append(noun)
        for nouns in stored.values():
            left = [noun for noun in nouns if noun not in own]
            given = [judgement.concepts[noun] for noun in nouns if noun in judgement.concepts]
            free = [noun for noun in left if noun not in self.own_names]
            self.name_of |= dict.fromkeys(left, next(iter([*given, *free, *left]), ""))
        self.members: dict[str, list[str]] = {}
        for noun, name in self.name_of.items():
            self.members.setdefault(name, []).append(noun)

    def of(self, noun: str) -> str:
        return self.name_of.get(noun, noun)

    def forms(self, noun: str) -> list[str]:
        """The noun's lemma, and the inflected forms that the parser took for lemmas."""
        lemma = self._lemma_of.get(noun, noun)
        return [other for other, own in self._lemma_of.items() if own == lemma] or [noun]

    def theme(self, target: str) -> str:
        """Targets of one theme are too alike to be listed apart under one source."""
        return target if target in self.own_names else self._theme_of.get(target, target)

    def nouns(self, target: str) -> list[str]:
        return self.members.get(target, [target])

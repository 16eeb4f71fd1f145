"""The targets: the run's groups of like nouns, under the researcher's names, and their own."""

from collections import defaultdict
from collections.abc import Iterable

from metaphor.analysis.judgement import Judgement


class Targets:
    """Every noun has one target. A noun that is in no group is its own."""

    def __init__(self, groups: Iterable[tuple[str, str]], judgement: Judgement) -> None:
        """`groups` has each noun with its group's name, which is the group's first noun."""
        own = {noun: name for name, nouns in judgement.targets.items() for noun in nouns}
        self.own_names = {*judgement.targets, *judgement.concepts.values()}
        self.name_of = judgement.concepts | own
        stored = defaultdict(list)
        for noun, name in groups:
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

    def nouns(self, target: str) -> list[str]:
        return self.members.get(target, [target])

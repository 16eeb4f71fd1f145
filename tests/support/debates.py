"""A generated archive with known differences between its groups and its years.

Red speaks of hatred as fire three times as readily as Blue does.
Blue mentions poverty three times as often, but frames it no differently.
Poverty is ever more a disease.
The Star joins in 1996, and always likes to speak of hope as light.
One author alone is obsessed with the seeds of fear.
1993 has no text.
"""

import random
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

import metaphor
from tests.planted import Corpus, generate

YEARS = [year for year in range(1990, 2002) if year != 1993]
LITERAL = ("discuss", "mention", "describe")


def generate_debates(seed=0):
    draw, corpus, hits = random.Random(seed), generate(10, 150, seed, metaphors=False), Counter()
    corpus.metadata.clear()
    for number in range(176):
        year, author, name = YEARS[number // 16], draw.randrange(40), f"debate-{number:03}"
        party, star = ("Red", "Blue")[author % 2], year >= 1996 and number % 4 > 0
        outlet = "Star" if star else "Post"
        corpus.metadata[name] = {
            "year": year,
            "party": party,
            "author": f"A{author}",
            "outlet": outlet,
        }
        for noun, mentions, chance, relation, predicate in [
            ("hatred", 12, 0.45 if party == "Red" else 0.15, "dobj", "ignite"),
            ("poverty", 18 if party == "Blue" else 6, 0.1 + 0.04 * (year - 1990), "dobj", "cure"),
            ("hope", 10, 0.6 if star else 0.15, "genitive", "ray"),
            ("fear", 10, 0.9 if author == 0 else 0.02, "genitive", "seed"),
        ]:
            for _ in range(mentions):
                if draw.random() < chance:
                    corpus.say(name, noun, relation, predicate)
                    hits[name, noun] += 1
                else:
                    corpus.say(name, noun, "dobj", draw.choice(LITERAL))
    return corpus, hits


@dataclass
class Debates:
    corpus: Corpus
    hits: Counter  # by document and noun
    file: Path
    folder: Path

    @property
    def run(self):
        return metaphor.open(self.folder)

    def rerun(self, out, *more):
        settings = {"extract.duplicates": "keep"}
        metadata = self.file.with_name("metadata.csv")
        return metaphor.run(
            [self.file, *more], out=out, lang="en", metadata=metadata, settings=settings
        )

    def total(self, noun, **fields):
        return sum(
            self.hits[name, noun]
            for name, facts in self.corpus.metadata.items()
            if fields.items() <= facts.items()
        )


@cache
def _build(base):
    corpus, hits = generate_debates()
    (base / "debates-input").mkdir()
    file = base / "debates-input/corpus.conllu"
    file.write_text(corpus.conllu)
    rows = [",".join(map(str, [name, *facts.values()])) for name, facts in corpus.metadata.items()]
    file.with_name("metadata.csv").write_text("\n".join(["id,year,party,author,outlet", *rows]))
    built = Debates(corpus, hits, file, base / "debates")
    built.rerun(built.folder)
    return built


@pytest.fixture(scope="session")
def debates(spark, tmp_path_factory):
    return _build(tmp_path_factory.getbasetemp())

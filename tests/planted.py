"""A generated English corpus with planted metaphors, and finished runs of it.

Every domain's nouns take the domain's own predicates. A target domain also borrows those of its
source, and stands in phrases like "the flame of hatred". The generator tallies what it writes.
"""

import csv
import io
import random
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

import metaphor


class Domain(NamedTuple):
    nouns: list[str]
    subj: list[str]
    dobj: list[str]
    amod: list[str]


def _domain(*lists: str) -> Domain:
    return Domain(*(words.split() for words in lists))


DOMAINS = {
    "fire": _domain(
        "fire flame blaze spark ember torch",
        "burn smoulder flare glow",
        "ignite kindle extinguish stoke",
        "fiery hot smoky",
    ),
    "disease": _domain(
        "disease plague fever virus cancer tumour",
        "infect afflict fester sicken",
        "cure diagnose heal vaccinate",
        "chronic contagious malignant",
    ),
    "water": _domain(
        "water river stream flood wave tide",
        "flow surge trickle overflow",
        "pour drain pump channel",
        "liquid shallow wet",
    ),
    "hatred": _domain(
        "hatred resentment hostility bitterness jealousy animosity",
        "motivate persist",
        "feel express provoke",
        "mutual personal",
    ),
    "poverty": _domain(
        "poverty unemployment inequality corruption injustice illiteracy",
        "worsen increase",
        "reduce address tackle",
        "social widespread",
    ),
    "investment": _domain(
        "investment revenue income profit credit funding",
        "double accrue",
        "allocate tax earn",
        "financial annual",
    ),
    "people": _domain(
        "teacher farmer doctor lawyer soldier sailor",
        "speak smile walk",
        "hire greet thank",
        "young polite",
    ),
    "furniture": _domain(
        "table chair bed desk shelf sofa",
        "creak wobble",
        "polish paint lift",
        "wooden sturdy",
    ),
    "food": _domain(
        "bread cheese soup cake rice pie",
        "cool nourish",
        "eat bake cook",
        "tasty stale",
    ),
    "animals": _domain(
        "dog horse cow goat pig cat",
        "graze sleep",
        "feed tame groom",
        "furry hungry",
    ),
    "texts": _domain(
        "letter report article essay memo novel",
        "describe mention",
        "write publish translate",
        "lengthy unpublished",
    ),
    "places": _domain(
        "town village city province district suburb",
        "border vote",
        "visit govern map",
        "northern remote",
    ),
    "ideas": _domain(
        "theory hypothesis assumption opinion doctrine argument",
        "imply suggest",
        "refute propose debate",
        "plausible logical",
    ),
    "procedures": _domain(
        "inspection election negotiation discussion examination consultation",
        "begin conclude",
        "schedule postpone attend",
        "formal preliminary",
    ),
}
METAPHORS = {"fire": "hatred", "disease": "poverty", "water": "investment"}  # source: target
DOMAIN_OF = {noun: name for name, domain in DOMAINS.items() for noun in domain.nouns}
NOUNS = len(DOMAIN_OF)
PLURALS = {"disease": "diseases", "plague": "plagues", "profit": "profits"}  # as objects

RARE = "lantern"  # occurs once
BARE = "goodbye"  # occurs twice, with no predicate
TERM = "school teacher"
FORMULA = "=1+1"  # the title of every document

Token = tuple[str, str, str, int, str]  # form, lemma, part of speech, head, label


@dataclass
class Corpus:
    conllu: str = ""
    sentences: dict[str, list[str]] = field(default_factory=dict)  # by document
    metadata: dict[str, dict[str, str]] = field(default_factory=dict)
    # by noun, relation and predicate
    counts: Counter[tuple[str, str, str]] = field(default_factory=Counter)

    def add(self, document: str, tokens: list[Token]) -> None:
        tokens = [(tokens[0][0].capitalize(), *tokens[0][1:]), *tokens[1:]]
        root = 1 + [token[3] for token in tokens].index(0)
        tokens.append((".", ".", "PUNCT", root, "punct"))
        text = " ".join(token[0] for token in tokens)
        lines = [] if document in self.sentences else [f"# newdoc id = {document}"]
        lines.append(f"# text = {text}")
        for number, (form, lemma, tag, head, label) in enumerate(tokens, 1):
            lines.append(f"{number}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{label}\t_\t_")
        self.conllu += "\n".join(lines) + "\n\n"
        self.sentences.setdefault(document, []).append(text)

    def say(self, document: str, noun: str, relation: str, predicate: str) -> None:
        self.add(document, _clause(noun, relation, predicate))
        self.counts[noun, relation, predicate] += 1

    def write(self, folder: Path) -> Path:
        """Write corpus.conllu and metadata.csv, and return the former."""
        folder.mkdir(parents=True, exist_ok=True)
        rows = [",".join([name, *facts.values()]) for name, facts in self.metadata.items()]
        (folder / "metadata.csv").write_text("\n".join(["id,year,party,title", *rows]), "utf-8")
        (folder / "corpus.conllu").write_text(self.conllu, "utf-8")
        return folder / "corpus.conllu"


def _word(lemma: str, tag: str, head: int, label: str) -> Token:
    return lemma, lemma, tag, head, label


def _clause(noun: str, relation: str, predicate: str) -> list[Token]:
    if relation == "subj":
        return [
            _word("the", "DET", 2, "det"),
            _word(noun, "NOUN", 4, "nsubj"),
            _word("will", "AUX", 4, "aux"),
            _word(predicate, "VERB", 0, "root"),
        ]
    if relation == "dobj":
        return [
            _word("they", "PRON", 2, "nsubj"),
            _word(predicate, "VERB", 0, "root"),
            _word("the", "DET", 4, "det"),
            (PLURALS.get(noun, noun), noun, "NOUN", 2, "obj"),
        ]
    if relation == "amod":
        return [_word(predicate, "ADJ", 2, "amod"), _word(noun, "NOUN", 0, "root")]
    return [
        _word("the", "DET", 2, "det"),
        _word(predicate, "NOUN", 0, "root"),
        _word("of", "ADP", 4, "case"),
        _word(noun, "NOUN", 2, "nmod"),
    ]


def generate(
    documents: int = 40, sentences: int = 150, seed: int = 0, metaphors: bool = True
) -> Corpus:
    draw, corpus = random.Random(seed), Corpus()
    source_of = {target: source for source, target in METAPHORS.items()} if metaphors else {}
    for number in range(documents):
        document = f"speech-{seed}-{number:02}"
        party = ("Red", "Blue")[number % 2]
        corpus.metadata[document] = {"year": str(1980 + number), "party": party, "title": FORMULA}
        for _ in range(sentences):
            noun = draw.choice(list(DOMAIN_OF))
            name, relation = DOMAIN_OF[noun], draw.choice(Domain._fields[1:])
            if name in source_of and draw.random() < 0.5:
                name = source_of[name]
                if draw.random() < 0.3:
                    corpus.say(document, noun, "genitive", draw.choice(DOMAINS[name].nouns[:2]))
                    continue
            corpus.say(document, noun, relation, draw.choice(getattr(DOMAINS[name], relation)))
    corpus.say(document, RARE, "dobj", "lift")
    for _ in range(2):
        corpus.add(document, [_word(BARE, "NOUN", 0, "root")])
    for verb in DOMAINS["people"].dobj:
        tokens = _clause("teacher", "dobj", verb)
        tokens[2] = _word("school", "NOUN", 4, "compound")
        corpus.add(document, tokens)
        corpus.counts.update([("teacher", "dobj", verb), ("school", "compound", "teacher")])
    return corpus


@dataclass
class Planted:
    corpus: Corpus
    file: Path
    folder: Path
    options: dict[str, object]

    @property
    def run(self) -> metaphor.Run:
        return metaphor.open(self.folder)

    def rerun(self, out: Path, **changes: object) -> metaphor.Run:
        """The job with other options, in a copy of the run, so that the counts are reused."""
        if not out.exists():
            shutil.copytree(self.folder, out)
        return metaphor.run(self.file, out=out, **(self.options | changes))


@cache
def _build(base: Path, vectors: str) -> Planted:
    folder = base / f"planted-{vectors}"
    if vectors != "corpus":
        first = _build(base, "corpus")
        first.rerun(folder, vectors=vectors)
        return Planted(first.corpus, first.file, folder, first.options | {"vectors": vectors})
    corpus = generate()
    file = corpus.write(base / "planted-input")
    metadata = file.with_name("metadata.csv")
    options = {"lang": "en", "metadata": metadata, "nouns": NOUNS, "vectors": vectors}
    metaphor.run(file, out=folder, **options)
    return Planted(corpus, file, folder, options)


# A fixture is set up once for each conftest.py that imports it; the cache makes that once in all.
@pytest.fixture(scope="session")
def planted(spark: object, tmp_path_factory: pytest.TempPathFactory) -> Planted:
    """With the default word vectors."""
    return _build(tmp_path_factory.getbasetemp(), "default")


@pytest.fixture(scope="session")
def modelless(spark: object, tmp_path_factory: pytest.TempPathFactory) -> Planted:
    """With vectors from the corpus alone."""
    return _build(tmp_path_factory.getbasetemp(), "corpus")


@pytest.fixture(params=["planted", "modelless"])
def either(request: pytest.FixtureRequest) -> Planted:
    return request.getfixturevalue(request.param)


Command = Callable[..., tuple[int, str, str]]


@pytest.fixture
def command(monkeypatch: pytest.MonkeyPatch, capfd: pytest.CaptureFixture[str]) -> Command:
    """Runs `metaphor ARGUMENTS` in this process; gives its status, output and messages."""
    from metaphor.cli import main

    def call(*arguments: object) -> tuple[int, str, str]:
        capfd.readouterr()
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
            patch.setattr(sys, "argv", ["metaphor", *map(str, arguments)])
            patch.setattr(sys, "meta_path", list(sys.meta_path))
            main()
        return stop.value.code, *capfd.readouterr()

    return call


def in_subprocess(*arguments: object, env: dict[str, str] | None = None) -> tuple[int, str, str]:
    line = [sys.executable, "-m", "metaphor", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, encoding="utf-8", env=env, check=False)
    return done.returncode, done.stdout, done.stderr


def csv_rows(text: str, separator: str = ",") -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))

"""A small archive with known hits, and coders at work on a copy of it.

Each of 24 documents has "ignite hatred", "cure poverty" and "wave of migrant". Red's also drown
migrants, which is meant literally. "smoky fear" scores under the cut, and "crush hope" is missed.
"""

import shutil
import threading
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import metaphor
from metaphor.pipeline.exploring import Newest, server_for
from metaphor.report.workbench import Workbench
from metaphor.store.reader import StoredRun
from tests.planted import Corpus
from tests.support.tagged import run_with_known_tags

LEAD = "Our correspondent reports from the capital on a day of long debates and short tempers"


def archive_corpus(first=(), every=()):
    """`first` are clauses for the top of the first document, and `every` for the end of each."""
    corpus = Corpus()
    for number in range(24):
        name, red = f"d{number:02}", number % 2 == 0
        corpus.metadata[name] = {
            "year": str(2000 + number // 2),
            "party": "Red" if red else "Blue",
            "outlet": ("Post", "Star", "Sun")[number % 3],
            "author": f"Writer {number % 8}",
            "contact": f"desk{number % 2}@paper.example",
            "lead": f"{LEAD} {number % 2}",
            "country": "Ruritania",
            "title": "t",
        }
        clauses = [*first * (number == 0), "hatred dobj ignite", "poverty dobj cure"]
        clauses += ["migrant genitive wave", *["migrant dobj drown"] * red]
        clauses += ["hatred dobj kindle", "hatred genitive seed"] * (number % 3 == 0)
        clauses += ["poverty genitive flame"] * (number > 11)
        clauses += ["fear amod smoky", "hope dobj crush", "hatred dobj discuss", "bread dobj eat"]
        for clause in *clauses, *every:
            corpus.say(name, *clause.split())
    return corpus


@dataclass
class Study:
    base: Path

    @property
    def folder(self):
        return self.base / "run"

    @property
    def run(self):
        return metaphor.open(self.folder)

    def update(self, corpus=None, **options):
        file, metadata = self.base / "input/corpus.conllu", self.base / "input/metadata.csv"
        if corpus:
            corpus.write(file.parent)
            pd.DataFrame(corpus.metadata).T.rename_axis("id").to_csv(metadata)
        return run_with_known_tags(file, out=self.folder, metadata=metadata, **options)

    def workbench(self, coder=""):
        return Workbench(Newest(StoredRun.open(self.folder)), coder)


class Coder:
    """Does what the page's desk does."""

    def __init__(self, workbench, name):
        self.workbench, self.name = workbench, name

    def items(self, route):
        setup = self.workbench.view(self.name, route)["desk"]
        return self.workbench.items(self.name, setup["queue"], setup["result"])["items"]

    def decide(self, item, verdict, text=None, pair=False, settles=False, **changes):
        words = item["words"]
        word = next(w for w in words if w["text"] == text) if text else words[item["focus"]]
        decision = word | {"verdict": verdict} | changes
        return self._send(item, decisions=[decision], pair=pair, settles=settles)

    def read(self, item, order="random"):
        return self._send(item, decisions=[], read=order)

    def undo(self, change):
        self.workbench.undo(self.name, uuid.uuid4().hex, change)

    def _send(self, item, **more):
        self.workbench.decide(self.name, name := uuid.uuid4().hex, **item["place"], **more)
        return name


@cache
def _build(base):
    (study := Study(base / "archive")).update(archive_corpus())
    study.run.report()
    return study


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """To read. A test that changes anything takes `study`."""
    return _build(tmp_path_factory.getbasetemp())


@pytest.fixture
def study(archive, tmp_path):
    return Study(shutil.copytree(archive.base, tmp_path / "study"))


@pytest.fixture
def serve():
    """Starts the real server on a free port."""
    started = []

    def start(folder, **options):
        server = server_for(StoredRun.open(folder), 0, **options)
        started.append((server, thread := threading.Thread(target=server.run, daemon=True)))
        thread.start()
        return server.address

    yield start
    for server, thread in started:
        server.close()
        thread.join()

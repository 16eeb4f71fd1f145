"""run-0.1.0.zip is what release 0.1.0 wrote for `generate(10, 150)`, with --vectors corpus."""

import shutil
from pathlib import Path

import pytest

import metaphor
from tests.planted import generate


@pytest.fixture
def released(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("run-0.1.0.zip"), tmp_path / "run")
    return metaphor.open(tmp_path / "run")


def test_it_opens_whole_and_answers_old_and_new_questions(released):
    corpus = generate(10, 150)
    counts = released.table("counts").set_index(["noun", "relation", "predicate"])["count"]
    assert counts.to_dict() == corpus.counts
    assert list(released.table("sentences").text) == sum(corpus.sentences.values(), [])  # noqa: RUF017
    assert "hatred" in released.targets("fire", min_score=0).nouns.sum()
    assert released.status().state[0] == "complete"
    tagged = released.tag(source="fire", target="hatred", min_score=0.01)
    assert len(tagged) and tagged.negated.isna().all()


def test_it_can_be_frozen_and_updated(released, in_process, tmp_path):
    released.freeze("then")
    file = generate(12, 150).write(tmp_path / "input")
    run = metaphor.run(file, out=tmp_path / "run", lang="en", vectors="corpus")
    assert len(run.table("documents")) == 12
    assert run.table("concepts").equals(released.table("concepts"))

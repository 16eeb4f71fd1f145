import shutil

import pytest

import metaphor
from metaphor.pipeline.rerun import _reached_as
from metaphor.store.folder import RunFolder
from metaphor.store.tidying import tidy
from tests.support.corpora import clause, rows, write

OPTIONS = "--lang", "en", "--metadata", "m.csv", "--word", "debt", "--out", "run"


@pytest.fixture
def desk(in_process, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abcd":
        write(tmp_path / f"in/{name}.conllu", clause("debt"))
    write(tmp_path / "m.csv", "id,party\na,left\nb,left\nc,right\nd,right\ne,right\n")
    assert command("extract", "in", *OPTIONS)[0] == 0
    return tmp_path


def documents(desk):
    return rows(metaphor.open(desk / "run"), "documents", "id", "party")


def test_a_run_is_updated_from_its_own_record_in_any_folder(desk, command, monkeypatch):
    monkeypatch.chdir(desk / "in")
    assert "nothing was out of date" in command("extract", "--out", desk / "run")[2]
    assert metaphor.status(desk / "run").number[0] == 1
    write(desk / "in/e.conllu", clause("debt"))
    (desk / "in/a.conllu").unlink()
    status, _, notes = command("extract", "--out", desk / "run", "--set", "seed=3")
    assert status == 0 and "leaves out" not in notes
    assert documents(desk) == [("b", "left"), ("c", "right"), ("d", "right"), ("e", "right")]
    settings = metaphor.extract(out=desk / "run").manifest["settings"]
    assert (settings["seed"], settings["nouns"]["words"]) == (3, ["debt"])
    assert settings["metadata"] == "m.csv"


def test_a_command_says_first_what_it_drops_and_the_result_comes_back(desk, command):
    before = documents(desk)
    notes = command("extract", "in/a.conllu", "--lang", "en", "--out", "run")[2]
    said = notes.partition("Read ")[0]
    for lost in "3 input files", "in/b.conllu", "metadata = m.csv", "nouns.words = debt":
        assert lost in said
    assert f"metaphor restore {desk}/run result-1" in said
    assert rows(metaphor.open("run"), "documents", "id") == [("a",)]

    tidy(RunFolder("run"), grace=0)
    assert command("restore", "run")[0] == 0
    assert documents(desk) == before
    assert "nothing was out of date" in command("extract", "--out", "run")[2]
    assert len(metaphor.restore("run").table("documents")) == 1
    assert len(metaphor.restore("run", "result-1").table("documents")) == 4


def test_an_input_on_the_runs_own_server_is_read_as_the_same_user():
    folder = RunFolder("webhdfs://anna@127.0.0.1:9870/runs/a")
    assert _reached_as("webhdfs://127.0.0.1:9870/in", folder) == "webhdfs://anna@127.0.0.1:9870/in"
    for other in "webhdfs://127.0.0.1:987/in", "/data/in":
        assert _reached_as(other, folder) == other


def test_changing_a_setting_or_moving_the_corpus_drops_nothing(desk, command):
    shutil.move("in", "moved")
    notes = command("extract", "moved", *OPTIONS, "--proper-names", "--word", "war")[2]
    assert "leaves out" not in notes
    assert (
        "leaves out"
        not in command("extract", "--out", "run", "--set", "extract.proper_names=false")[2]
    )
    assert metaphor.status("run").snapshots[0] == []


def test_there_must_be_a_run_to_update_and_a_result_to_restore(desk, command):
    status, _, message = command("run", "--out", "new")
    assert status == 2 and "Name the corpus's files" in message and not (desk / "new").exists()
    status, _, message = command("restore", "run")
    assert status == 2 and "does not hold the result before" in message

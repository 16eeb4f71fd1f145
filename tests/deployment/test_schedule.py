import json
import os
import shutil
import time

import pytest

import metaphor
from metaphor import MetaphorError
from metaphor.corpus.raw import parsing
from metaphor.runtime.spark import Spark
from metaphor.store import activity, paths
from metaphor.store.folder import RunFolder
from metaphor.store.tidying import tidy
from tests.planted import generate
from tests.support.corpora import clause, counters, spelled, write
from tests.support.results import assert_same, content


@pytest.fixture
def update(growing, in_process, tmp_path):
    """Runs the same command over tmp_path/in, which starts as the old corpus and is run once."""
    shutil.copytree(growing.old, tmp_path / "in")

    def run(**more):
        return growing.run(tmp_path / "in", tmp_path / "run", **more)

    run()
    return run


def grow(growing, tmp_path):
    for number in range(6, 12):
        shutil.copy(growing.new / f"{number}.conllu", tmp_path / "in")


def test_an_update_equals_a_fresh_run_when_files_come_and_go(growing, update, tmp_path):
    grow(growing, tmp_path)
    run = update()
    assert counters(run)["files_read"] == 6
    assert_same(content(run), growing.after)
    for number in range(6, 12):
        (tmp_path / f"in/{number}.conllu").unlink()
    assert_same(content(update()), growing.before)


def test_with_nothing_new_no_input_is_opened_and_no_task_runs(update, monkeypatch, tmp_path):
    write(tmp_path / "in/more.conll", clause("debt"))  # Its layout is known only from its content.
    first = update()
    opened, open_file = [], paths.open_file
    monkeypatch.setattr(paths, "open_file", lambda url: opened.append(url) or open_file(url))
    monkeypatch.setattr(Spark, "map", None)
    assert update().manifest == first.manifest
    assert set(opened) == {str(tmp_path / "run/report.html")}  # to see that it is up to date


def test_only_new_raw_files_are_opened(extract, monkeypatch, tmp_path):
    write(tmp_path / "in/a.txt", "Farmers build houses.")
    extract(tmp_path / "in", out=tmp_path / "run")
    write(tmp_path / "in/b.txt", "Sailors paint ships.")
    opened, read = set(), parsing.read_documents
    monkeypatch.setattr(parsing, "read_documents", lambda f, *a: opened.add(f.name) or read(f, *a))
    run = extract(tmp_path / "in", out=tmp_path / "run")
    assert opened == {"b.txt"}
    assert {"house dobj build", "ship dobj paint"} <= set(spelled(run))
    write(tmp_path / "in/a.txt", "\n")
    with pytest.raises(MetaphorError, match=r"a\.txt was counted before"):
        extract(tmp_path / "in", out=tmp_path / "run")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: shutil.rmtree(folder), "does not exist"),
        (lambda folder: [file.unlink() for file in folder.iterdir()], "holds no corpus files"),
        (lambda folder: write(folder / "1.conllu", ""), "1.conllu was counted before"),
        (lambda folder: write(folder / "1.conllu", "<html>404</html>"), "1.conllu was counted"),
        (lambda folder: write(folder / "1.conllu", b"\xff\xfe\x00"), "1.conllu is not valid"),
    ],
)
def test_lost_input_is_an_error_that_leaves_the_run_and_shows_in_its_status(
    growing, update, tmp_path, damage, message
):
    damage(tmp_path / "in")
    with pytest.raises(MetaphorError, match=message):
        update()
    assert_same(content(metaphor.open(tmp_path / "run")), growing.before)
    (row,) = metaphor.status(tmp_path / "run").to_dict("records")
    assert (row["state"], row["update"]) == ("complete", "failed")
    assert message in row["update_error"]

    shutil.copytree(growing.old, tmp_path / "in", dirs_exist_ok=True)
    assert update().status()["update"][0] is None


def test_a_counted_file_that_may_no_longer_be_read_is_an_error(update, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, _: not path.endswith("1.conllu"))  # as non-root
    with pytest.raises(MetaphorError, match=r"1\.conllu: Permission denied"):
        update()


def test_a_file_named_twice_counts_once_and_an_id_in_two_files_is_reported(
    in_process, command, tmp_path
):
    for name in "a", "b":
        write(tmp_path / f"in/{name}.conllu", f"# newdoc id = same\n{clause(name * 3)}")
    (tmp_path / "link").symlink_to(tmp_path / "in")
    inputs = tmp_path / "in", tmp_path / "in/a.conllu", tmp_path / "link"
    _, _, summary = command("extract", *inputs, "--lang", "en", "--out", tmp_path / "run")
    assert spelled(metaphor.open(tmp_path / "run")) == ["aaa subj grow", "bbb subj grow"]
    assert "1 id shared by several documents: same" in summary


def test_status_names_changed_files_and_new_and_vanished_mappings(update, command, tmp_path):
    def status():
        return json.loads(command("status", tmp_path / "run", "--format", "json")[1])[0]

    names = list(metaphor.open(tmp_path / "run").mappings().name)
    assert status()["new_mappings"] == names != []
    for seed in range(1, 7):
        write(tmp_path / f"in/{seed}.conllu", generate(4, 100, seed, metaphors=False).conllu)
    (tmp_path / "in/0.conllu").unlink()
    assert update().mappings().empty
    row = status()
    assert [row[f"{change}_files"] for change in ("added", "changed", "removed")] == [1, 5, 1]
    assert (row["vanished_mappings"], row["new_mappings"], row["number"]) == (names, [], 2)
    assert names[0] in command("status", tmp_path / "run")[1]


def test_a_snapshot_outlives_updates_and_tidying(growing, update, command, tmp_path):
    assert command("snapshot", tmp_path / "run", "paper-2027")[0] == 0
    grow(growing, tmp_path)
    (tmp_path / "in/0.conllu").touch()
    update()
    files = len(list((tmp_path / "run").rglob("*")))
    tidy(RunFolder(tmp_path / "run"), grace=0)
    assert len(list((tmp_path / "run").rglob("*"))) < files
    assert_same(content(metaphor.open(f"{tmp_path}/run@paper-2027")), growing.before)
    assert_same(content(metaphor.open(tmp_path / "run")), growing.after)
    for name, message in ("paper-2027", "Choose a new name"), ("../x", "cannot name"):
        assert message in command("snapshot", tmp_path / "run", name)[2]
    assert "Its snapshots: paper-2027" in command("mappings", f"{tmp_path}/run@paper")[2]


def test_frozen_concepts_count_new_text_under_the_published_categories(
    growing, update, command, tmp_path
):
    assert command("freeze", tmp_path / "run", "paper")[0] == 0
    grow(growing, tmp_path)
    run = update()
    found, published = content(run), growing.before["mappings"]
    assert_same(found, {name: growing.before[name] for name in ("concepts", "similarity")})
    assert_same(found, {name: growing.after[name] for name in ("counts", "documents")})
    kept = ["name", "source", "target", "score", "stability"]
    assert found["mappings"][kept].equals(published[kept])
    for row in found["mappings"].itertuples():
        hits = run.tag(source=row.source, target=row.target, concept=True)
        assert row.count == len(hits) > published["count"][row.Index]
    examples = run.examples("fire", "hatred", top=None, concept=True)
    assert examples.document.str.startswith("speech-10-").any()  # which is new text
    assert update().manifest == run.manifest

    with pytest.raises(MetaphorError, match=r"frozen at the snapshot 'paper'.*seed"):
        update(seed=1)
    assert command("unfreeze", tmp_path / "run")[0] == 0
    assert_same(content(update()), growing.after)


def test_a_frozen_mapping_with_no_hit_left_stays_at_zero(update, tmp_path):
    run = metaphor.open(tmp_path / "run")
    run.freeze("paper")
    shutil.rmtree(tmp_path / "in")
    write(tmp_path / "in/plain.conllu", clause("dog", "sleep") + clause("cat", "sleep"))
    mappings = update().mappings()
    assert list(mappings.name) == list(run.mappings().name)
    assert not mappings["count"].any()


def test_finished_stages_survive_a_failure_in_a_later_one(growing, update, monkeypatch, tmp_path):
    grow(growing, tmp_path)
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr("metaphor.analysis.mappings.build_mappings", None)
        update()
    monkeypatch.setattr(Spark, "map", None)
    monkeypatch.setattr("metaphor.clustering.methods.hgfc", None)
    assert_same(content(update()), growing.after)


def test_tidying_waits_for_a_live_update_but_not_for_a_silent_one(update, tmp_path):
    folder, stray = RunFolder(tmp_path / "run"), write(tmp_path / "run/parts/unlisted", "rows")
    with activity.announced(folder) as note:
        assert metaphor.status(folder.url)["update"][0] == "updating"
        tidy(folder, grace=0)
        assert stray.exists()
        os.utime(note, (time.time() - 3600,) * 2)
        assert metaphor.status(folder.url)["update"][0] == "interrupted"
        tidy(folder, grace=0)
        assert not stray.exists()


def test_a_result_that_lost_a_file_is_not_published(growing, update, monkeypatch, tmp_path):
    def lose_a_part(*_):
        for file in (tmp_path / "run/parts").glob("*.sentences.parquet"):
            if file not in old:
                file.unlink()
        return {}

    old = set((tmp_path / "run/parts").iterdir())
    grow(growing, tmp_path)
    with monkeypatch.context() as patch, pytest.raises(metaphor.UnavailableError, match="deleted"):
        patch.setattr("metaphor.pipeline.update.changes_between", lose_a_part)
        update()
    assert_same(content(metaphor.open(tmp_path / "run")), growing.before)
    assert_same(content(update()), growing.after)

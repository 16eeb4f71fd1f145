import json
import os
import time

import pytest

from metaphor.errors import MetaphorError
from metaphor.store.folder import RunFolder
from metaphor.store.reader import StoredRun
from metaphor.store.tidying import GRACE_SECONDS, tidy
from tests.support.corpora import clause, write


@pytest.fixture
def folder(tmp_path):
    claimed = RunFolder(tmp_path)
    claimed.claim()
    return claimed


def publish(folder, tmp_path, name):
    write(tmp_path / "tables" / name, "rows")
    return folder.publish({"stages": {"only": {"files": [f"tables/{name}"]}}})


def tables(tmp_path):
    return sorted(os.listdir(tmp_path / "tables"))


@pytest.mark.parametrize("out", ["thesis", "thesis/draft.tex"])
def test_what_is_not_a_run_is_never_written_to(extract, tmp_path, out):
    draft = write(tmp_path / "thesis/draft.tex", "years of work")
    with pytest.raises(MetaphorError, match="not a run folder"):
        extract(write(tmp_path / "a.conllu", clause("debt")), out=tmp_path / out)
    assert list(draft.parent.iterdir()) == [draft]
    assert draft.read_text() == "years of work"


def test_opening_tells_an_unfinished_run_from_no_run(folder, tmp_path):
    with pytest.raises(MetaphorError, match="has not finished"):
        StoredRun.open(tmp_path)
    with pytest.raises(MetaphorError, match="is not a run"):
        StoredRun.open(tmp_path / "elsewhere")


@pytest.mark.parametrize("content", ["", '{"stages": {"on', "\0\0\0\0", "null", "[1]"])
def test_a_manifest_that_is_not_whole_is_ignored(folder, tmp_path, content):
    first = publish(folder, tmp_path, "a")
    write(tmp_path / "manifests/000002-0badc0de.json", content)
    tidy(folder, grace=0)
    assert (folder.latest(), tables(tmp_path)) == (first, ["a"])
    assert publish(folder, tmp_path, "b") == folder.latest()


def test_a_newer_format_is_refused(folder, tmp_path):
    write(tmp_path / "manifests/000001-0badc0de.json", json.dumps({"format": 999}))
    with pytest.raises(MetaphorError, match="newer metaphor"):
        folder.latest()


def test_tidy_keeps_a_replaced_result_until_its_readers_have_had_time(
    folder, tmp_path, monkeypatch
):
    start = time.time()

    def days_later(days):
        monkeypatch.setattr(time, "time", lambda: start + days * GRACE_SECONDS)

    publish(folder, tmp_path, "old")
    days_later(10)
    publish(folder, tmp_path, "new")
    tidy(folder)
    assert tables(tmp_path) == ["new", "old"]
    days_later(12)
    tidy(folder)
    assert tables(tmp_path) == ["new"]
    assert len(os.listdir(tmp_path / "manifests")) == 1


def test_tidy_spares_work_in_progress_and_the_users_files(folder, tmp_path):
    publish(folder, tmp_path, "listed")
    write(tmp_path / "tables/in-progress", "rows")
    for name in "tables/abandoned", "tables/listed", "notes.txt":
        os.utime(write(tmp_path / name, "old"), (1, 1))
    tidy(folder)
    assert tables(tmp_path) == ["in-progress", "listed"]
    assert (tmp_path / "notes.txt").exists()


def test_a_moved_run_opens_without_its_corpus(extract, tmp_path):
    corpus = write(tmp_path / "a.conllu", clause("debt"))
    extract(corpus, out=tmp_path / "run")
    corpus.unlink()
    moved = (tmp_path / "run").rename(tmp_path / "moved [1]")
    assert StoredRun.open(moved).rows_of("counts", ["debt"])["predicate"].to_pylist() == ["grow"]


def test_a_damaged_table_is_named(extract, tmp_path):
    run = extract(write(tmp_path / "a.conllu", clause("debt")), out=tmp_path / "run")
    next((tmp_path / "run/tables").glob("counts-*")).write_bytes(b"PAR1")
    with pytest.raises(MetaphorError, match=r"counts-.* is missing or damaged"):
        run.table("counts")

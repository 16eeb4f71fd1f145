import pytest

from metaphor.counting import job
from tests.support.corpora import clause, counters, spelled, write


@pytest.fixture
def rerun(extract, tmp_path):
    for noun in "debt", "fear", "hope":
        write(tmp_path / "in" / f"{noun}.conllu", clause(noun))
    settings = {"extract.piece_bytes": 64}  # A task for each file.
    return lambda **more: extract(tmp_path / "in", out=tmp_path / "run", settings=settings, **more)


def test_an_unchanged_corpus_publishes_nothing_new(rerun):
    assert rerun().manifest == rerun().manifest


def test_only_changed_and_new_files_are_read_again(rerun, tmp_path):
    rerun()
    write(tmp_path / "in/fear.conllu", clause("anger"))
    write(tmp_path / "in/new.conllu", clause("trust"))
    (tmp_path / "in/hope.conllu").unlink()
    run = rerun()
    assert counters(run)["files_read"] == 2
    assert spelled(run) == ["anger subj grow", "debt subj grow", "trust subj grow"]


def test_a_setting_that_changes_counts_reads_everything_again(rerun):
    rerun()
    assert counters(rerun(proper_names=True))["files_read"] == 3


def test_a_lost_part_is_rebuilt(rerun, tmp_path):
    before = spelled(rerun())
    next((tmp_path / "run/parts").glob("*.occurrences.parquet")).unlink()
    run = rerun()
    assert (counters(run)["files_read"], spelled(run)) == (1, before)


def test_an_interrupted_run_keeps_its_finished_tasks(rerun, monkeypatch):
    extract_task = job.extract_task

    def stop_at_hope(folder, recipe, pieces):
        if pieces[0].file.stem == "hope":
            raise InterruptedError
        return extract_task(folder, recipe, pieces)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(job, "extract_task", stop_at_hope)
        rerun()
    run = rerun()
    assert (counters(run)["files_read"], len(spelled(run))) == (1, 3)


def test_an_open_run_keeps_its_result_through_an_update(rerun, tmp_path):
    opened = rerun()
    write(tmp_path / "in/fear.conllu", clause("anger"))
    rerun()
    assert sorted(opened.table("occurrences")["noun"]) == ["debt", "fear", "hope"]

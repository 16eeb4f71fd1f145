"""Folders that earlier releases wrote.

make_run_0_2.py made run-0.2.0.zip. run-0.1.0.zip is what release 0.1.0 wrote for
`generate(10, 150)`, with --vectors corpus.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import metaphor
from metaphor.store import paths
from metaphor.store.tidying import tidy
from tests.planted import DOMAIN_OF, Corpus, generate

REJECTED = 117  # a sentence, in the run's judgement.toml


def unpacked(release, folder):
    shutil.unpack_archive(Path(__file__).with_name(f"run-{release}.zip"), folder)
    return folder


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def desk(tmp_path):
    return unpacked("0.2.0", tmp_path / "desk")


def check_judgement(run, moved=0):
    hits = run.tag()
    assert "sea" in set(hits.source) and "hardship" in set(hits.target)
    assert hits.query("source == 'fire' and noun == 'jealousy'").empty
    assert hits.query("predicate == 'cure' and noun == 'injustice'").empty
    first = hits[hits.document.str.startswith("speech-0")]
    assert first.query(
        "predicate == 'flame' and noun == 'hatred'"
    ).empty  # The judge refused these.
    assert len(first.query("predicate == 'flame'"))
    assert run.trends(source="fire", target="hatred").precision.notna().any()
    rejected = f"document == 'speech-0-00' and sentence == {REJECTED + moved}"
    assert list(run.table("expressions").query(rejected).predicate) == ["plague"]
    assert hits.query(rejected).empty


def test_it_opens_whole_without_its_corpus(desk, capsys):
    shutil.rmtree(desk / "input")
    before, run = contents(desk), metaphor.open(desk / "run")
    assert "earlier metaphor" in capsys.readouterr().err
    corpora = generate(10, 150), generate(2, 150, seed=1)
    counts = run.table("counts").set_index(["noun", "relation", "predicate"])["count"]
    assert counts.to_dict() == corpora[0].counts + corpora[1].counts
    assert list(run.table("former_mappings").name) == list(pd.read_csv(desk / "mappings.csv").name)
    assert len(run.table("transfers")) and len(run.table("vectors"))
    assert set(run.tag(where="age<7").document) == {"speech-0-00", "speech-0-01"}
    assert len(run.targets("fire", method="hgfc")) and len(run.mappings()) >= 3
    check_judgement(run)
    check_judgement(paper := metaphor.open(f"{desk}/run@paper"))
    assert len(paper.table("documents")) == 10
    assert list(run.table("mappings").name) == list(paper.table("mappings").name)  # It is frozen.

    changed = {file.name for file, content in before.items() if file.read_bytes() != content}
    assert changed == {"paper.json"}
    after = contents(desk)
    assert metaphor.open(desk / "run").mappings().equals(run.mappings())
    assert contents(desk) == after and "earlier metaphor" not in capsys.readouterr().err


def test_it_is_updated_and_keeps_its_judgement_its_snapshot_and_its_concepts(desk, in_process):
    """The update comes before any question, and moves every sentence of one document."""
    file, added = desk / "input/first/corpus.conllu", Corpus()
    added.say("speech-0-00", "bread", "dobj", "eat")
    file.write_text(added.conllu + file.read_text().partition("\n")[2])
    options = {"lang": "en", "vectors": "corpus", "metadata": file.with_name("metadata.csv")}
    run = metaphor.run(desk / "input", out=desk / "run", **options)
    check_judgement(run, moved=1)
    listed = metaphor.open(f"{desk}/run@paper").mappings()
    tidy(run.stored.folder, grace=0)
    paper = metaphor.open(f"{desk}/run@paper")
    assert paper.mappings().equals(listed) and len(paper.table("former_mappings"))
    assert run.table("concepts").equals(paper.table("concepts"))

    pd.read_csv(desk / "waiting.csv").assign(accept=0).to_csv(desk / "waiting.csv")
    run.judge(desk / "waiting.csv")
    left = run.tag(source="disease", target="poverty", where="year>0")
    assert set(left.marked).isdisjoint(pd.read_csv(desk / "waiting.csv").example)


def test_a_folder_that_cannot_be_written_to_opens_through_the_cache(desk, tmp_path, monkeypatch):
    def create(url, real=paths.create):
        if url.startswith(str(desk)):
            raise PermissionError(13, "Permission denied", url)
        return real(url)

    monkeypatch.setattr(paths, "create", create)  # The tests may run as root, whom no mode stops.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    before = contents(desk)
    for name in "run", "run@paper":
        check_judgement(metaphor.open(desk / name))
    cached = contents(tmp_path / "cache")
    check_judgement(metaphor.open(desk / "run"))
    assert contents(desk) == before and contents(tmp_path / "cache") == cached != {}


def test_a_later_format_is_refused(desk):
    file = max((desk / "run/manifests").iterdir())
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 99}))
    with pytest.raises(metaphor.MetaphorError, match="newer metaphor"):
        metaphor.open(desk / "run")


def test_a_folder_of_the_first_release_opens_and_can_be_frozen_and_updated(in_process, tmp_path):
    released, corpus = metaphor.open(unpacked("0.1.0", tmp_path / "run")), generate(10, 150)
    counts = released.table("counts").set_index(["noun", "relation", "predicate"])["count"]
    assert counts.to_dict() == corpus.counts
    assert list(released.table("sentences").text) == sum(corpus.sentences.values(), [])  # noqa: RUF017
    assert DOMAIN_OF[released.targets("fire").label[0]] == "hatred"
    assert len(released.examples("fire", "hatred", method="hgfc"))
    released.freeze("then")
    file = generate(12, 150).write(tmp_path / "input")
    run = metaphor.run(file, out=tmp_path / "run", lang="en", vectors="corpus", spelling="keep")
    assert len(run.table("documents")) == 12
    assert run.table("concepts").equals(released.table("concepts"))

from pathlib import Path

import pytest

import metaphor
from metaphor import MetaphorError
from tests.planted import DOMAIN_OF, NOUNS, generate


def rebuilt(before, after):
    old, new = before.manifest["stages"], after.manifest["stages"]
    return [name for name in new if new[name] != old.get(name)]


def test_the_counts_are_those_that_were_written(modelless):
    counts = modelless.run.table("counts").set_index(["noun", "relation", "predicate"])
    assert counts["count"].to_dict() == modelless.corpus.counts


def test_the_planted_domains_are_the_concepts_of_some_level(modelless):
    concepts = modelless.run.table("concepts")
    mixed = concepts.nouns.map(lambda nouns: len({DOMAIN_OF[noun] for noun in nouns}) > 1)
    assert not mixed[concepts.level <= 2].any()
    assert (concepts.groupby("level")["size"].sum() == NOUNS).all()
    assert concepts["size"].iloc[-1] == NOUNS


@pytest.mark.parametrize(
    ("changes", "stages"),
    [
        ({}, []),
        ({"settings": {"mappings.method": "ward"}}, []),
        ({"metadata": None}, ["documents", "mappings"]),
        ({"settings": {"mappings.resamples": 5}}, ["mappings"]),
        ({"settings": {"concepts.level": 1}}, ["targets", "mappings"]),
        ({"seed": 1}, ["concepts", "targets", "mappings"]),
        ({"nouns": 50}, ["similarity", "concepts", "vectors", "targets", "mappings"]),
    ],
    ids=str,
)
def test_a_stage_runs_again_only_when_its_settings_change(modelless, tmp_path, changes, stages):
    assert rebuilt(modelless.run, modelless.rerun(tmp_path / "run", **changes)) == stages


def test_other_vectors_leave_the_counts_and_concepts(modelless, planted):
    assert rebuilt(modelless.run, planted.run) == ["vectors", "targets", "mappings"]


def test_lost_tables_are_made_again_with_the_same_content(modelless, tmp_path):
    stages = modelless.rerun(tmp_path / "run").manifest["stages"]
    for name in "similarity", "concepts", "vectors", "targets", "mappings":
        (tmp_path / "run" / stages[name]["files"][0]).unlink()
    run = modelless.rerun(tmp_path / "run")
    for name in (
        "vocabulary",
        "similarity",
        "concepts",
        "memberships",
        "vectors",
        "targets",
        "mappings",
    ):
        assert run.table(name).equals(modelless.run.table(name))


def test_counts_alone_can_be_finished_later_and_new_text_updates_every_stage(spark, tmp_path):
    generate(2).write(tmp_path / "input" / "first")
    options = {"out": tmp_path / "run", "lang": "en"}
    files = [tmp_path / "input/first/corpus.conllu"]
    counted = metaphor.extract(files, **options)
    with pytest.raises(MetaphorError, match="holds only counts so far"):
        counted.targets("fire")
    first = metaphor.run(files, vectors="corpus", **options)
    assert rebuilt(counted, first) == [
        "expressions",
        "similarity",
        "concepts",
        "vectors",
        "targets",
        "mappings",
    ]
    assert metaphor.extract(files, **options).manifest == first.manifest

    files.append(generate(3, seed=1).write(tmp_path / "input" / "second"))
    second = metaphor.run(files, vectors="corpus", **options)
    assert rebuilt(first, second) == list(second.manifest["stages"])
    assert (len(first.table("documents")), len(second.table("documents"))) == (2, 5)


def test_the_papers_settings_run_and_choose_the_papers_method(modelless, tmp_path):
    run = modelless.rerun(tmp_path / "run", config=Path(__file__).parents[2] / "conf/paper.toml")
    assert set(run.table("features").relation) == {"subj", "dobj"}
    assert set(run.targets("fire").method) == {"hgfc"}


def test_spark_options_are_not_recorded(modelless, tmp_path):
    run = modelless.rerun(tmp_path / "run", settings={"spark": {"spark.my.key": "open-sesame"}})
    assert "open-sesame" not in str(run.manifest)


def test_a_job_too_large_for_memory_is_refused_before_counting(modelless, tmp_path):
    with pytest.raises(MetaphorError, match=r"Lower nouns\.count"):
        metaphor.run(modelless.file, out=tmp_path / "run", lang="en", nouns=10**7)
    assert not (tmp_path / "run").exists()


def test_forgetting_the_metadata_is_pointed_out(modelless, tmp_path, capsys):
    modelless.rerun(tmp_path / "run", metadata=None)
    assert "no longer have party, title, year" in capsys.readouterr().err

import pytest

import metaphor
from metaphor import MetaphorError
from tests.planted import DOMAINS, generate


@pytest.fixture(scope="module")
def general(spark, tmp_path_factory):
    """Literal text, in which a noun and a verb that the study corpus lacks are frequent."""
    folder, corpus = tmp_path_factory.mktemp("general"), generate(5, seed=1, metaphors=False)
    for verb in [*DOMAINS["fire"].dobj, "douse"] * 20:
        corpus.say("extra", "bonfire", "dobj", verb)
        corpus.say("extra", "fire", "dobj", verb)
    metaphor.extract(corpus.write(folder / "input"), out=folder / "run", lang="en")
    return folder / "run"


@pytest.fixture(scope="module")
def balanced(modelless, general, tmp_path_factory):
    return modelless.rerun(tmp_path_factory.mktemp("balanced") / "run", balance=general)


def test_nouns_counts_and_documents_stay_those_of_the_study_corpus(modelless, balanced):
    for name in "nouns", "counts", "documents":
        assert balanced.table(name).equals(modelless.run.table(name))
    ours, plain = (
        run.table("vocabulary").query("clustered")[["noun", "frequency"]].to_numpy().tolist()
        for run in (balanced, modelless.run)
    )
    assert ours == plain


def test_the_general_corpus_supplies_features(modelless, balanced):
    assert "douse-dobj" in set(balanced.table("features").feature)
    assert "douse-dobj" not in set(modelless.run.table("features").feature)


@pytest.mark.parametrize("method", ["transfer", "hgfc", "ward"])
def test_evidence_comes_only_from_the_study_corpus(modelless, balanced, method):
    rows = balanced.targets("fire", method=method, min_score=0)
    assert len(rows)
    for row in rows.itertuples():
        assert row.example.replace("**", "") in modelless.corpus.sentences[row.document]
        assert "douse" not in row.predicates


def test_a_corpus_in_another_language_is_refused(modelless, general, tmp_path):
    with pytest.raises(MetaphorError, match="is in 'en', not in 'de'"):
        metaphor.run(modelless.file, out=tmp_path / "run", lang="de", balance=general)


def test_the_noun_list_may_come_from_another_run(modelless, general, tmp_path):
    theirs = metaphor.open(general).table("nouns")
    commonest = theirs.sort_values(["frequency", "noun"], ascending=[False, True]).noun[:12]
    run = modelless.rerun(tmp_path / "run", nouns_from=general, nouns=12)
    assert set(run.concepts().noun) == set(commonest) - {"bonfire"}

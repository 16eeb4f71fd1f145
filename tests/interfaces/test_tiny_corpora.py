import pandas as pd
import pytest

import metaphor
from metaphor import MetaphorError
from tests.planted import Corpus

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CORPORA = {
    "nothing shared": ["fire subj burn", "hatred dobj feel"],
    "everything shared": ["fire subj burn", "hatred subj burn"],
    "a few sentences": [
        "fire subj burn",
        "fire dobj stoke",
        "hatred subj burn",
        "hatred genitive fire",
        "bread dobj eat",
        "soup amod hot",
        "fire amod hot",
    ],
}


def write(folder, clauses):
    corpus = Corpus()
    for clause in clauses:
        corpus.say("only", *clause.split())
    return corpus.write(folder / "input")


@pytest.mark.parametrize("clauses", CORPORA.values(), ids=CORPORA)
def test_every_question_has_an_answer(spark, tmp_path, clauses):
    file = write(tmp_path, clauses)
    pair = pd.DataFrame([{"relation": "subj", "predicate": "burn", "noun": "hatred"}])
    for vectors in "corpus", "default":
        run = metaphor.run(file, out=tmp_path / "run", lang="en", vectors=vectors)
        assert set(run.concepts().noun) == {clause.split()[0] for clause in clauses}
        assert run.mappings().stability.between(0, 1).all()
        assert 0 <= run.score(pair).score[0] <= 1
        for method in "transfer", "hgfc", "ward":
            assert (run.targets("fire", method=method, min_score=0).score >= 0).all()
            assert (run.sources("hatred", method=method, min_score=0).score >= 0).all()
            assert set(run.examples("fire", "hatred", method=method, context=1).noun) <= {"hatred"}


def test_one_noun_is_too_few_to_compare(spark, tmp_path):
    file = write(tmp_path, ["fire subj burn"])
    with pytest.raises(MetaphorError, match="Give more text"):
        metaphor.run(file, out=tmp_path / "run", lang="en", vectors="corpus")


def test_own_words_without_any_feature_are_too_little_to_compare(modelless, tmp_path):
    with pytest.raises(MetaphorError, match="Fewer than two"):
        modelless.rerun(
            tmp_path / "run", words=["fire", "hatred"], settings={"similarity.relations": ["nmod"]}
        )

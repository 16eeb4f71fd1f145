import pytest

import metaphor
from metaphor import MetaphorError
from tests.planted import DOMAINS, NOUNS


def test_every_public_name_loads_and_others_do_not():
    assert all(callable(getattr(metaphor, name)) for name in metaphor.__all__)
    assert not hasattr(metaphor, "targets")


def test_nouns_and_predicates_are_plain_lists(modelless):
    row = modelless.run.targets("fire").iloc[0]
    assert type(row.nouns) is type(row.predicates) is list


def test_a_words_concept_holds_its_kin_with_their_top_features(modelless):
    food, concept = DOMAINS["food"], modelless.run.concepts("Bread", level=2)
    assert set(concept.noun) == set(food.nouns)
    expected = {f"{word}-{slot}" for slot in food._fields[1:] for word in getattr(food, slot)}
    assert {feature for features in concept.features for feature in features} == expected


def test_a_level_holds_every_noun_once(modelless):
    nouns = modelless.run.concepts(level=1).noun
    assert len(nouns) == nouns.nunique() == NOUNS


def test_every_stored_table_can_be_read(planted):
    run = planted.run
    names = {name for stage in run.manifest["stages"].values() for name in stage["tables"]}
    assert {name for name in names if run.table(name).empty} == {"skipped", "duplicates", "foreign"}


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda run: run.table("count"), "Did you mean counts"),
        (lambda run: run.concepts(level=99), "levels 1 to"),
        (lambda run: run.mappings(-1), "at least 1"),
    ],
)
def test_a_bad_argument_is_explained(modelless, ask, message):
    with pytest.raises(MetaphorError, match=message):
        ask(modelless.run)


def test_a_folder_that_is_not_a_run_is_refused(tmp_path):
    with pytest.raises(MetaphorError, match="is not a run"):
        metaphor.open(tmp_path)


def test_an_unknown_option_is_refused(tmp_path):
    with pytest.raises(MetaphorError, match="language: no such setting"):
        metaphor.run(tmp_path, out=tmp_path / "run", language="en")

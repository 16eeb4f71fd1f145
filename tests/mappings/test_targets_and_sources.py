import re

import pytest

from metaphor import MetaphorError
from tests.planted import DOMAIN_OF, DOMAINS, METAPHORS, PLURALS

PLANTED = pytest.mark.parametrize(("source", "target"), METAPHORS.items())


@PLANTED
def test_the_planted_target_comes_first_and_before_any_literal_neighbour(either, source, target):
    best = either.run.targets(source).iloc[0]
    assert set(best.nouns[:6]) == set(DOMAINS[target].nouns)
    assert best.label in DOMAINS[target].nouns
    assert source not in best.nouns
    assert {word for words in DOMAINS[source] for word in words} & set(best.predicates[:3])


@PLANTED
def test_no_target_is_named_after_a_literal_neighbour(planted, source, target):
    assert not set(planted.run.targets(source).label) & set(DOMAINS[source].nouns)


@PLANTED
def test_the_planted_source_comes_first(either, source, target):
    best = either.run.sources(target).iloc[0]
    assert {DOMAIN_OF.get(noun) for noun in best.nouns[:2]} == {source}


@PLANTED
def test_a_mapping_is_stronger_than_its_reverse(planted, source, target):
    reverse = planted.run.targets(target, top=30, min_score=0)
    scores = reverse.score[reverse.label.isin(DOMAINS[source].nouns)]
    assert all(scores < planted.run.targets(source).score[0] / 2)


@pytest.mark.parametrize("method", ["hgfc", "ward"])
@PLANTED
def test_the_papers_methods_link_domains_that_share_predicates(modelless, method, source, target):
    rows = modelless.run.targets(source, method=method)
    assert {DOMAIN_OF[label] for label in rows.label} - {source} == {target}
    assert all(source not in nouns for nouns in rows.nouns)


@pytest.mark.parametrize("method", ["transfer", "hgfc", "ward"])
@pytest.mark.parametrize(("question", "word"), [("targets", "disease"), ("sources", "poverty")])
def test_rows_are_ranked_and_each_has_a_real_marked_sentence(either, method, question, word):
    rows = getattr(either.run, question)(word, method=method, top=10, min_score=0)
    assert rows["rank"].tolist() == list(range(1, len(rows) + 1))
    assert rows.score.is_monotonic_decreasing
    assert set(rows.method) == {method}
    for row in rows.itertuples():
        assert row.example.replace("**", "") in either.corpus.sentences[row.document]
        marked = set(re.findall(r"\*\*(.+?)\*\*", row.example.lower()))
        nouns = row.nouns if question == "targets" else [word]
        assert len(marked) == 2
        assert marked & set(row.predicates)
        assert marked & {form for noun in nouns for form in (noun, PLURALS.get(noun))}


def test_weak_rows_are_left_out_and_top_cuts_the_rest(planted):
    every = planted.run.targets("fire", top=99, min_score=0)
    assert 0 < len(planted.run.targets("fire", top=99)) < len(every)
    assert planted.run.targets("fire", top=1, min_score=0).equals(every[:1])
    assert planted.run.targets("fire", min_score=every.score[0] + 1).empty


def test_letter_case_and_spaces_do_not_matter(modelless):
    run = modelless.run
    assert run.targets(" FIRE ", method="Ward").equals(run.targets("fire", method="ward"))
    assert run.sources("Poverty").equals(run.sources("poverty"))


def test_several_words_pool_into_one_source(planted):
    run = planted.run
    pooled = run.targets("fire", "disease")
    assert {DOMAIN_OF[label] for label in pooled.label[:2]} == {"hatred", "poverty"}
    assert pooled.equals(run.targets(["fire", "disease", "Fire"]))
    assert pooled.equals(run.targets("fire, disease"))


def test_a_source_that_the_corpus_lacks_works_through_the_vectors(planted, capsys):
    assert DOMAIN_OF[planted.run.targets("illness").label[0]] == "poverty"
    assert "known only from the word vectors" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        (" , ", {}, "at least one word"),
        ("fire", {"top": 0}, "at least 1"),
        ("fire", {"method": "best"}, "Choose from transfer, hgfc, ward"),
    ],
)
def test_a_bad_question_says_what_to_change(modelless, words, options, message):
    with pytest.raises(MetaphorError, match=message):
        modelless.run.targets(words, **options)

import re

import metaphor
from tests.planted import DOMAIN_OF, METAPHORS, generate


def domains(mappings):
    return [(DOMAIN_OF[row.source], DOMAIN_OF[row.target]) for row in mappings.itertuples()]


def test_the_strongest_mappings_are_the_planted_ones(planted):
    assert set(domains(planted.run.mappings(3))) == set(METAPHORS.items())


def test_nothing_but_planted_mappings_is_listed(either):
    found = set(domains(either.run.mappings()))
    assert len(found) >= 2
    assert found <= set(METAPHORS.items())


def test_a_corpus_without_metaphors_has_no_mappings(spark, tmp_path):
    file = generate(10, 300, metaphors=False).write(tmp_path / "input")
    assert metaphor.run(file, out=tmp_path / "run", lang="en").mappings().name.tolist() == []


def test_only_a_source_that_has_a_plural_gets_an_article(planted):
    for row in planted.run.mappings(3).itertuples():
        article = "a " if row.source in ("disease", "plague") else ""
        assert row.name == f"{row.target} is {article}{row.source}".upper()


def test_every_mapping_has_a_real_marked_sentence(either):
    for row in either.run.mappings().itertuples():
        assert row.example.replace("**", "") in either.corpus.sentences[row.document]
        assert len(re.findall(r"\*\*\w+\*\*", row.example)) == 2


def test_mappings_found_in_most_documents_are_stable(planted):
    mappings = planted.run.mappings(3)
    assert mappings.documents.between(30, 40).all()
    assert mappings.stability.between(0.9, 1).all()

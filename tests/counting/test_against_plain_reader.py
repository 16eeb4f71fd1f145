from collections import Counter

import pytest

import metaphor
from metaphor.relations import FEATURE_RELATIONS
from tests.support import corpora
from tests.support.corpora import counters, write
from tests.support.plain_reader import plain_counts
from tests.support.trees import LANGUAGES, random_documents

TITLES = {"ud": "Universal Dependencies", "clearnlp": "ClearNLP or Stanford", "tiger": "TIGER"}


def counts(run):
    """The plain reader knows the relations that make features; test_similes.py has the others."""
    found = corpora.counts(run)
    return Counter({pair: found[pair] for pair in found if pair[1] in FEATURE_RELATIONS})


@pytest.mark.parametrize(
    ("sample", "scheme", "lang"),
    [
        ("clearnlp_en_spacy", "clearnlp", "en"),
        ("parlamint_en", "ud", "en"),
        ("tiger_de_spacy", "tiger", "de"),
        ("ud1_en_ewt", "ud", "en"),
        ("ud2_de_gsd", "ud", "de"),
        ("ud2_en_pud", "ud", "en"),
        ("ud2_es_pud", "ud", "es"),
        ("ud2_ru_gsd", "ud", "ru"),
    ],
)
def test_samples_give_the_plain_readers_counts(extract, shared, sample, scheme, lang):
    path = shared / "samples" / f"conllu_{sample}.conllu"
    run = extract(path, lang=lang, spelling="keep")
    assert counts(run) == plain_counts(path.read_text("utf-8"), scheme, lang)
    assert counters(run)["schemes"][0] == TITLES[scheme]
    assert counters(run)["broken_sentences"] == 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scheme", LANGUAGES)
def test_generated_trees_give_the_plain_readers_counts(extract, tmp_path, scheme, seed):
    text, lang = "".join(random_documents(scheme, seed, 80)), LANGUAGES[scheme]
    expected = plain_counts(text, scheme, lang)
    assert counts(extract(write(tmp_path / "trees.conllu", text), lang=lang)) == expected
    missing = set(FEATURE_RELATIONS) - {relation for _, relation, _, _ in expected}
    assert missing == ({"compound"} if scheme == "tiger" else set())


def test_one_file_may_mix_schemes_when_counted_on_spark(spark, tmp_path):
    ud, clear = ("".join(random_documents(scheme, 7, 20)) for scheme in ("ud", "clearnlp"))
    path = write(tmp_path / "mixed.conllu", ud + clear)
    settings = {"extract.piece_bytes": 70_000}
    run = metaphor.extract(path, out=tmp_path / "run", lang="en", settings=settings)
    assert counts(run) == plain_counts(ud, "ud", "en") + plain_counts(clear, "clearnlp", "en")

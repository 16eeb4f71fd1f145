import numpy as np
import pytest

from metaphor.corpus.languages import language
from metaphor.tagging.domains import DOMAINS, domains_of, lexicon, phrase
from metaphor.tagging.model import load_tagger
from metaphor.tagging.pairs import as_sentences, score_pairs
from metaphor.tagging.sentences import WordClass
from metaphor.tagging.topics import Topics
from metaphor.tagging.weights import WEIGHTS
from metaphor.tagging.words import TRAINED_LANGUAGES, Words
from metaphor.vectors import pretrained
from metaphor.vectors.pretrained import vocabulary, word_vectors

RELEASED_DOMAINS = """animal body bond breakage building clothing cold container dirt disease fire
food game height journey life light machine motion plant sound vehicle war water weather weight"""


@pytest.mark.parametrize("lang", TRAINED_LANGUAGES)
def test_every_domain_has_a_name_and_words_in_every_language(lang):
    assert set(RELEASED_DOMAINS.split()) <= set(DOMAINS)
    assert {d for domains in lexicon(lang, "senses").values() for d in domains} == set(DOMAINS)
    assert len({phrase(domain, lang) for domain in DOMAINS}) == len(DOMAINS)


def test_words_have_the_domain_of_their_basic_sense():
    assert "plant" in domains_of("stem", "en")
    assert "sound" not in domains_of("stem", "en")
    assert domains_of("Frühling", "de") == ("weather",)
    assert domains_of("волна", "ru") == domains_of("ola", "es") == ("water",)
    assert not domains_of("pneumonia", "en")
    assert load_tagger().nearest_domain("pneumonia", "en") == "disease"


def test_translations_are_nearer_than_other_words():
    english = word_vectors(["poverty", "flame", "horse"], "en")
    for lang, words in {
        "de": "Armut Flamme Pferd",
        "ru": "бедность пламя лошадь",
        "fr": "pauvreté feu animal",
    }.items():
        assert (word_vectors(words.split(), lang) @ english.T).argmax(axis=1).tolist() == [0, 1, 2]


def test_an_unknown_word_borrows_from_its_part_or_has_no_vector():
    known, borrowed, none = word_vectors(["immigration", "zzz-immigration", "qxqxqxq"], "en")
    assert np.array_equal(known, borrowed)
    assert not none.any()


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("liebesglut", ("liebe", "glut")),
        ("schuldenbremse", ("schuld", "bremse")),
        ("verstand", None),
        ("gesellschaft", None),
    ],
)
def test_compounds_split_but_words_in_their_own_right_do_not(word, parts):
    assert vocabulary("de").split(word, language("de").joints) == parts


def test_a_pair_scores_higher_with_a_noun_that_makes_it_figurative():
    pairs = [
        ("dobj", "harvest", "vote", "potato"),
        ("amod", "icy", "stare", "pavement"),
        ("subj", "evaporate", "trust", "puddle"),
    ]
    relations, predicates, figurative, literal = zip(*pairs, strict=True)
    high, sources = score_pairs(relations, predicates, figurative, "en")
    low, _ = score_pairs(relations, predicates, literal, "en")
    assert min(high) >= 0.5 > max(low)
    assert sources == ["plant", "cold", "water"]
    assert len(score_pairs([], [], [], "en")[0]) == 0


def test_the_weights_are_small():
    files = [*WEIGHTS.iterdir(), pretrained.files("metaphor.vectors") / "pretrained.npz"]
    assert sum(len(file.read_bytes()) for file in files if file.is_file()) < 30e6


def test_two_names_that_head_each_other_do_not_stop_the_tagger():
    sentences, _ = as_sentences(["compound"], ["korea"], ["north"], "en")
    sentences.word_class[:], sentences.head[:] = WordClass.NAME, [1, 0]
    topics = Topics.of(sentences, Words(sentences))
    assert topics.noun.all()

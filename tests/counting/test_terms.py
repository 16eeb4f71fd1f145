import pytest

from tests.support.corpora import rows, sentence, spelled, write

SEEKERS = sentence(
    "Young/ADJ/3/amod asylum/NOUN/3/compound seekers=seeker/NOUN/4/nsubj arrive/VERB/0/root"
)


@pytest.fixture
def with_terms(extract, tmp_path):
    return lambda text, *terms: extract(write(tmp_path / "a.conllu", text), words=list(terms))


def test_a_term_is_one_noun_and_its_words_are_not_counted(with_terms):
    run = with_terms(SEEKERS, "Asylum  Seeker")
    assert spelled(run) == ["asylum seeker amod young", "asylum seeker subj arrive"]
    assert rows(run, "nouns") == [("asylum seeker", 1)]


def test_offsets_cover_the_whole_term(with_terms):
    run = with_terms(SEEKERS, "asylum seeker")
    assert set(rows(run, "occurrences", "noun_start", "noun_end")) == {(6, 20)}


def test_a_term_matches_across_a_hyphen(with_terms):
    text = sentence(
        "asylum/NOUN/3/compound -/PUNCT/3/punct seekers=seeker/NOUN/4/nsubj wait/VERB/0/root"
    )
    assert spelled(with_terms(text, "asylum seeker")) == ["asylum seeker subj wait"]


def test_a_term_may_be_headed_by_its_first_word(with_terms):
    text = sentence("rule/NOUN/4/nsubj of/ADP/1/prep law/NOUN/2/pobj erodes=erode/VERB/0/ROOT")
    assert spelled(with_terms(text, "rule of law")) == ["rule of law subj erode"]


def test_the_longer_of_two_overlapping_terms_wins(with_terms):
    run = with_terms(SEEKERS, "asylum seeker", "young asylum seeker")
    assert spelled(run) == ["young asylum seeker subj arrive"]


def test_a_term_never_spans_two_sentences(with_terms):
    text = sentence("seek/VERB/0/root asylum/NOUN/1/obj")
    text += sentence("Seekers=seeker/NOUN/2/nsubj wait/VERB/0/root")
    assert spelled(with_terms(text, "asylum seeker")) == ["asylum dobj seek", "seeker subj wait"]


def test_neighbours_from_two_phrases_are_not_a_term(with_terms):
    text = sentence("grant/VERB/0/root people/NOUN/1/iobj power/NOUN/1/obj")
    assert spelled(with_terms(text, "people power")) == ["people iobj grant", "power dobj grant"]

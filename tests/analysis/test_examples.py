import pytest

from tests.planted import PLURALS


def test_hits_have_their_place_their_metadata_and_both_words_marked(known):
    hits = known.run.examples("water", "profit", top=None)
    places = list(zip(hits.document, hits.sentence, strict=True))
    assert places == sorted(set(places))
    assert "dobj" in set(hits.relation)
    for hit in hits.itertuples():
        noun = hit.text[hit.noun_start : hit.noun_end]
        predicate = hit.text[hit.predicate_start : hit.predicate_end]
        assert hit.text == known.corpus.sentences[hit.document][hit.sentence - 1]
        assert noun == (PLURALS["profit"] if hit.relation == "dobj" else "profit")
        assert predicate.lower() == hit.predicate
        assert set(hit.marked.split("**")[1::2]) == {noun, predicate}
        facts = known.corpus.metadata[hit.document]
        assert (str(hit.year), hit.party) == (facts["year"], facts["party"])


@pytest.mark.parametrize("context", [1, 100])
def test_context_is_the_neighbouring_sentences_of_the_same_document(known, context):
    hits = known.run.examples("fire", "hatred", top=None, context=context)
    assert len(hits)
    for hit in hits.itertuples():
        sentences, at = known.corpus.sentences[hit.document], hit.sentence - 1
        assert hit.before == " ".join(sentences[max(0, at - context) : at])
        assert hit.after == " ".join(sentences[at + 1 : at + 1 + context])


def test_the_first_few_show_different_predicates_and_say_how_many_there_are(known, capsys):
    every = known.run.examples("fire", "hatred", top=None)
    few = known.run.examples("Fire", "HATRED", top=3)
    assert few.predicate.nunique() == len(few) == 3
    assert f"3 of {len(every)} hits" in capsys.readouterr().err


@pytest.mark.parametrize("top", [None, 5])
def test_unrelated_words_give_no_rows_but_the_same_columns(modelless, top):
    none = modelless.run.examples("fire", "sofa", top=top, context=1)
    assert none.empty
    assert list(none) == list(modelless.run.examples("fire", "hatred", context=1))


def test_metadata_named_like_a_column_does_not_replace_it(modelless, tmp_path):
    rows = [f"{name},mine,mine,mine" for name in modelless.corpus.sentences]
    (tmp_path / "clash.csv").write_text("\n".join(["id,noun,marked,sentence", *rows]))
    run = modelless.rerun(tmp_path / "run", metadata=tmp_path / "clash.csv")
    hits, usual = (each.examples("fire", "hatred") for each in (run, modelless.run))
    assert hits[["noun", "marked", "sentence"]].equals(usual[["noun", "marked", "sentence"]])
    assert (hits.iloc[0] == "mine").sum() == 3

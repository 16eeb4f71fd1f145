import pandas as pd
import pytest

from metaphor import MetaphorError

COLUMNS = ["relation", "predicate", "noun"]
HEADER = "relation\tpredicate\tnoun\n"


def pairs(*rows):
    return pd.DataFrame([row.split() for row in rows], columns=COLUMNS)


def test_planted_pairs_are_metaphorical_and_name_their_source(planted):
    scored = planted.run.score(pairs("dobj cure poverty", "dobj ignite hatred"))
    assert scored.metaphorical.tolist() == [1, 1]
    assert list(scored.source) == ["disease", "fire"]


def test_literal_pairs_are_not_and_have_no_source(planted):
    scored = planted.run.score(pairs("dobj cure fever", "dobj ignite torch", "dobj eat bread"))
    assert scored.metaphorical.tolist() == [0, 0, 0]
    assert scored.source.isna().all()


def test_pairs_that_the_corpus_lacks_are_judged_too(planted):
    scored = planted.run.score(pairs("dobj devour ambition", "dobj devour sandwich"))
    assert scored.score[0] > scored.score[1] > 0


def test_obj_is_dobj_and_letter_case_does_not_matter(modelless):
    scored = modelless.run.score(pairs("dobj cure poverty", "OBJ Cure POVERTY"))
    assert scored.score[0] == scored.score[1]
    assert scored.source[0] == scored.source[1]
    assert scored.relation.tolist() == ["dobj", "OBJ"]


def test_a_pairs_score_does_not_depend_on_the_other_rows(planted):
    some = pairs("dobj cure poverty", "amod icy road", "subj flow income")
    alone = [planted.run.score(some[n : n + 1]).score[n] for n in range(3)]
    many = planted.run.score(pd.concat([some] * 200))
    assert many.score.tolist() == pytest.approx(alone * 200, abs=2e-4)


def test_a_frames_index_and_other_columns_are_kept(modelless):
    given = pairs("dobj cure poverty", "dobj eat bread").assign(note=["sure", 3], score=[7, 8])
    given[0] = pd.Series([[1], None])
    given.index = ["b", "a"]
    scored = modelless.run.score(given)
    assert scored.index.tolist() == ["b", "a"]
    assert scored.note.tolist() == ["sure", 3]
    assert scored.given_score.tolist() == [7, 8]
    assert scored.score.between(0, 1).all()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffNoun;Predicate;Relation\r\n\r\n Poverty ;cure;obj\r\n;;\r\n",
        'My pairs\n\nrelation,predicate,noun,note\ndobj,cure,"poverty","a, b"\n',
        'relation\tpredicate\tnoun\tnote\ndobj\tcure\tpoverty\t"unclosed',
    ],
)
def test_files_as_spreadsheets_save_them_are_read(modelless, tmp_path, text):
    (tmp_path / "pairs.txt").write_bytes(text.encode())
    expected = modelless.run.score(pairs("dobj cure poverty")).score
    assert modelless.run.score(tmp_path / "pairs.txt").score.equals(expected)


def test_no_pairs_give_no_rows(modelless, tmp_path):
    (tmp_path / "pairs.tsv").write_text(HEADER)
    for given in tmp_path / "pairs.tsv", pairs():
        scored = modelless.run.score(given)
        assert scored.empty
        assert list(scored) == [*COLUMNS, "score", "metaphorical", "source"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header row with the columns relation, predicate, noun"),
        ("dobj\tcure\tpoverty\n", "no header row"),
        (HEADER + "dobj\tcure\tpoverty\nverb\tcure\tpoverty\n", "line 3: 'verb' is not a relation"),
        (HEADER + "dobj\tcure\n", "line 2: the noun is missing"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(modelless, tmp_path, text, message):
    (tmp_path / "pairs.tsv").write_text(text)
    with pytest.raises(MetaphorError, match=message):
        modelless.run.score(tmp_path / "pairs.tsv")


@pytest.mark.parametrize("gap", [None, float("nan"), pd.NA])
def test_a_gap_in_a_frame_is_refused_with_its_row(modelless, gap):
    given = pairs("dobj cure poverty", "dobj eat bread").assign(noun=["poverty", gap])
    with pytest.raises(MetaphorError, match="Row 2: the noun is missing"):
        modelless.run.score(given)

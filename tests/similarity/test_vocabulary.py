import pyarrow as pa
import pytest

from metaphor import MetaphorError
from metaphor.similarity.vocabulary import most_frequent, read_word_list
from tests.planted import DOMAIN_OF, DOMAINS, RARE, TERM


def frequencies(nouns):
    return pa.table({"noun": list(nouns), "frequency": list(nouns.values())})


def clustered(run):
    return set(run.table("vocabulary").query("clustered").noun)


def test_frequencies_add_up_and_ties_go_by_lemma():
    tables = [frequencies({"oak": 3, "elm": 3, "yew": 2, "ash": 1}), frequencies({"yew": 2})]
    assert most_frequent(tables, 2) == ["yew", "elm"]


def test_marks_initials_and_figures_are_not_nouns():
    table = frequencies({"“": 9, "j.": 8, "1990": 7, "火": 3, "öl": 2, "яд": 1})
    assert most_frequent([table], 9) == ["火", "öl", "яд"]


def test_a_messy_word_list_is_read(tmp_path):
    text = '\ufeffWord;n\r\n# mine\r\n"Fire";3\r\n\r\n Asylum  Seeker \r\nfire\r\nO\u0308l\t2\r\n'
    (tmp_path / "words.csv").write_bytes(text.encode())
    assert read_word_list(str(tmp_path / "words.csv"), "utf-8") == ["fire", "asylum seeker", "öl"]


def test_an_empty_word_list_is_refused(tmp_path):
    (tmp_path / "words.txt").write_text("\n# none\n")
    with pytest.raises(MetaphorError, match="lists no words"):
        read_word_list(str(tmp_path / "words.txt"), "utf-8")


def test_the_most_frequent_nouns_are_clustered(modelless):
    assert clustered(modelless.run) == set(DOMAIN_OF)


def test_the_nouns_may_come_from_a_file_and_absent_ones_are_reported(modelless, tmp_path, capsys):
    listed = DOMAINS["fire"].nouns + DOMAINS["food"].nouns
    (tmp_path / "nouns.txt").write_text("\n".join([*listed, "unicorn"]))
    run = modelless.rerun(tmp_path / "run", nouns_from=tmp_path / "nouns.txt")
    assert clustered(run) == set(listed)
    assert "not found as a noun: unicorn" in capsys.readouterr().err


def test_a_list_with_no_noun_of_the_corpus_is_refused(modelless, tmp_path):
    (tmp_path / "nouns.txt").write_text("unicorn\ndragon\n")
    with pytest.raises(MetaphorError, match="Fewer than two"):
        modelless.rerun(tmp_path / "run", nouns_from=tmp_path / "nouns.txt")


def test_own_words_and_terms_are_added_however_rare(modelless, tmp_path):
    run = modelless.rerun(tmp_path / "run", words=[RARE.upper(), TERM.title()])
    assert clustered(run) == {*DOMAIN_OF, RARE, TERM}
    concept = run.concepts(TERM).set_index("noun")
    assert concept.frequency[TERM] == 3
    assert set(concept.features[TERM]) == {f"{verb}-dobj" for verb in DOMAINS["people"].dobj}

import subprocess
import sys

import pytest

from metaphor.corpus.spelling import respelled_query
from metaphor.errors import MetaphorError
from tests.support.corpora import clause, counts, rows, sentence, spelled, write


@pytest.fixture
def nouns(extract, tmp_path):
    """The frequencies of nouns that are given as `form[=lemma]`."""

    def count(words, lang="de", **options):
        corpus = write(tmp_path / "nouns.conllu", "".join(map(clause, words.split())))
        return dict(rows(extract(corpus, lang=lang, **options), "nouns", "noun", "frequency"))

    return count


@pytest.fixture
def table(tmp_path):
    def settings(text, mode="modern"):
        return {"spelling": mode, "spelling.table": write(tmp_path / "own" / "t.csv", text)}

    return settings


@pytest.mark.parametrize(
    ("lang", "words", "standard"),
    [
        ("de", "Thräne Träne Thränen=Thräne Thräne=Thran Thränen=Thrän", "träne"),
        ("de", "Theil Teil Theilen=Theil", "teil"),
        ("de", "Werth Wert", "wert"),  # The dictionary has both.
        ("de", "Fluß Fluss", "fluss"),
        ("de", "Strasse Straße", "straße"),
        ("de", "Kenntniß Kenntnis", "kenntnis"),
        ("de", "Thränenstrom Tränenstrom", "tränenstrom"),
        ("de", "Wirthschaftsthür Wirtschaftstür", "wirtschaftstür"),
        ("de", "Waſſer Wasser", "wasser"),
        ("ru", "ёлка елка", "елка"),
        ("ru", "хлѣбъ хлѣба хлеб", "хлеб"),
        ("ru", "разсказъ рассказ", "рассказ"),
    ],
)
def test_variants_fall_together(nouns, lang, words, standard):
    assert nouns(words, lang) == {standard: len(words.split())}


def test_different_words_stay_apart(nouns):
    words = (
        "Thron Theater Thema Mathe Mate Zither Lusthain Masse Maße Maß Buße Bus Muße Schoß "
        "Floß Flosse Ruß Russe Paar Saat Boot Bote Aussehen"
    )
    assert nouns(words) == dict.fromkeys(words.lower().split(), 1)


def test_keep_and_other_languages_change_nothing(nouns):
    assert nouns("Theil Teil", spelling="keep") == {"theil": 1, "teil": 1}
    assert nouns("Theil Teil", "en") == {"theil": 1, "teil": 1}


def test_names_keep_their_spelling(extract, tmp_path):
    corpus = write(tmp_path / "a.conllu", sentence("Werth/PROPN/2/nsubj gehen/VERB/0/root"))
    assert spelled(extract(corpus, lang="de", proper_names=True)) == ["werth subj gehen"]


def test_predicates_are_respelled_before_the_rules_and_the_text_is_kept(extract, tmp_path):
    text = sentence(
        "Noth/NOUN/2/nsubj theilte/VERB/0/root bey/ADP/4/case Thränen/NOUN/2/obl "
        "mit/ADP/2/compound:prt"
    ) + sentence("Muth/NOUN/2/nsubj sey/VERB/0/root")
    run = extract(write(tmp_path / "a.conllu", text), lang="de")
    assert spelled(run) == ["not subj mitteilen", "träne iobj mitteilen bei"]
    assert rows(run, "sentences", "text") == [("Noth theilte bey Thränen mit",), ("Muth sey",)]


def test_a_term_matches_in_either_spelling(extract, tmp_path):
    text = "".join(
        sentence(f"eiserne/ADJ/2/amod {door}/NOUN/3/nsubj fallen/VERB/0/root")
        for door in ("Thüren=Thür", "Thür")
    )
    corpus = write(tmp_path / "a.conllu", text)
    for term in "eiserne thür", "eiserne tür":
        assert spelled(extract(corpus, lang="de", words=[term])) == [f"{term} subj fallen"] * 2


@pytest.mark.parametrize("mode", ["modern", "stem"])
def test_the_result_does_not_depend_on_the_cuts(nouns, mode):
    words = "Thräne=Thran Thran Theil Masse Träne Thränenstrom Maß " * 3
    cut = nouns(words, spelling=mode, extract={"piece_bytes": 64})
    assert cut == nouns(words, spelling=mode)


def test_a_table_goes_before_the_rules_and_follows_chains(nouns, table):
    own = table("My list\n\nStandard;VARIANT\nTür;Türe\nTüre;Pforte\nThor;Thor\n")
    assert nouns("Pforte Thüre Thür Thor Tor", **own) == {"tür": 3, "thor": 1, "tor": 1}


@pytest.mark.parametrize(("mode", "lemma"), [("keep", "city"), ("stem", "citi")])
def test_a_table_matches_lemmas_and_forms_in_any_mode(nouns, table, mode, lemma):
    own = table("variant,standard\ncitie,city\ncyties,city\n", mode)
    assert nouns("citie Cyties=cyty city", "en", **own) == {lemma: 3}


def test_an_edited_table_is_counted_again(table, tmp_path, extract):
    corpus, out = write(tmp_path / "a.conllu", clause("loue")), tmp_path / "run"
    for standard in "love", "louse":
        run = extract(corpus, out=out, **table(f"variant,standard\nloue,{standard}\n"))
        assert spelled(run) == [f"{standard} subj grow"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variant,standard\na,b\nA,c\n", "line 3: 'a' has two standards"),
        ("variant,standard\na,b\nb,c\nc,b\n", "circle: b → c → b"),
        ("variant,standard\na,\n", "line 2: give both"),
        ("a,b\n", "no header row with the columns variant, standard"),
    ],
)
def test_a_bad_table_is_refused(nouns, table, text, message):
    with pytest.raises(MetaphorError, match=message):
        nouns("a", "en", **table(text))


def test_stems_join_nouns_and_predicates_but_spare_prepositions(extract, tmp_path):
    text = "".join(
        sentence(f"{verb}/VERB/0/root during/ADP/3/case {noun}/NOUN/1/obl")
        for verb, noun in [("running", "connection"), ("runs", "connections")]
    )
    run = extract(write(tmp_path / "a.conllu", text), spelling="stem")
    assert counts(run) == {("connect", "iobj", "run", "during"): 2}


def test_a_language_without_a_stemmer_is_refused(nouns):
    with pytest.raises(MetaphorError, match="no stemmer for the language 'ja'"):
        nouns("a", "ja", spelling="stem")


@pytest.mark.parametrize("mode", ["modern", "stem", "keep"])
def test_a_query_meets_the_counted_lemma(nouns, mode):
    settings = {"lang": "de", "spelling": {"mode": mode, "table": None}}
    assert nouns("Thräne", spelling=mode) == {respelled_query("Thräne", settings): 1}


def test_a_query_follows_the_run():
    assert respelled_query("Thräne", {"lang": "de"}) == "thräne"
    stems = {"lang": "de", "spelling": {"mode": "stem", "table": "gone.csv"}}
    assert respelled_query("Tränen", stems) == respelled_query("Zähre", stems, {"zähre": "träne"})


def test_questions_can_import_it_cheaply():
    code = "import sys, metaphor.corpus.spelling; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "numba", "simplemma", "snowballstemmer"} & set(loaded)

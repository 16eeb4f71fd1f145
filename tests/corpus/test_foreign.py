import json

import pytest

import metaphor
from metaphor.corpus.foreign import language_of
from metaphor.errors import MetaphorError
from tests.support.corpora import counts, rows, sentence, write

TEXTS = {
    "en": "The harbour was quiet that morning, and the fishermen waited for the wind to turn. "
    "Nobody in the village believed that the boats would come back before the end of the week.",
    "de": "Der Hafen war an diesem Morgen still, und die Fischer warteten auf den Wind. Niemand im "
    "Dorf glaubte daran, dass die Boote noch vor dem Ende der Woche zurückkommen würden.",
    "es": "El puerto estaba tranquilo aquella mañana y los pescadores esperaban el viento. Nadie "
    "en el pueblo creía que los barcos fueran a volver antes del final de la semana que viene.",
    "ru": "В то утро в гавани было тихо, и рыбаки ждали, когда переменится ветер. Никто в деревне "
    "не верил, что лодки успеют вернуться до конца недели, и женщины уже не выходили на берег.",
}


def parsed(path, documents):
    """Each sentence's second word is the subject of its third."""

    def tree(words):
        rest = " ".join(f"{word}/X/3/dep" for word in words[3:])
        return sentence(f"{words[0]}/X/3/dep {words[1]}/NOUN/3/nsubj {words[2]}/VERB/0/root {rest}")

    def trees(text):
        return "".join(tree(each.split()) for each in text.split(". "))

    return write(path, "".join(f"# newdoc id = {k}\n{trees(v)}" for k, v in documents.items()))


@pytest.mark.parametrize("lang", TEXTS)
def test_each_language_is_told_from_the_others(lang):
    assert [language_of(f"\0{text}\x85", lang) for text in TEXTS.values()] == list(TEXTS)


def test_what_cannot_be_identified_is_not_foreign():
    assert language_of("n1 v2 noun17 verb3 " * 50, "en") == language_of(TEXTS["de"], "gmh") == ""


def test_filler_is_no_language_but_latin_is():
    latin = "Nautae in portu ventum exspectabant, neque quisquam naves redituras esse credebat."
    assert language_of(latin, "en") == "la"
    assert language_of(f"Lorem ipsum. {latin}", "en") == ""


def test_parsed_text_in_another_language_stops_the_run(extract, tmp_path):
    path = parsed(tmp_path / "a.conllu", {"a": TEXTS["en"]})
    with pytest.raises(MetaphorError, match=r"in English, not in Russian.*Give --lang en"):
        extract(path, lang="ru")
    assert counts(extract(path, lang="ru", settings={"extract.foreign": "keep"})).total() == 2


def test_raw_text_in_another_language_stops_before_it_is_parsed(extract, tmp_path):
    for job in extract, metaphor.parse:
        with pytest.raises(MetaphorError, match=r"in German, not in English.*a\.txt"):
            job(write(tmp_path / "a.txt", TEXTS["de"]), lang="en", out=tmp_path / job.__name__)
    assert not list(tmp_path.rglob("*.conllu*"))


@pytest.mark.parametrize("piece_bytes", [400, 1 << 20])
def test_a_mixed_corpus_counts_as_if_the_foreign_documents_were_not_there(
    extract, tmp_path, piece_bytes
):
    own = {"en": TEXTS["en"], "quoting": f"{TEXTS['en']} {TEXTS['de']} {TEXTS['en']}"}
    options = {"settings": {"extract.piece_bytes": piece_bytes}}
    table = write(tmp_path / "m.csv", "id,n\nen,1\nde,2\nquoting,3\n")
    mixed = extract(parsed(tmp_path / "a.conllu", TEXTS | own), metadata=table, **options)
    assert rows(mixed, "foreign", "id", "language") == [("de", "de"), ("es", "es"), ("ru", "ru")]
    assert rows(mixed, "documents", "id", "n") == [("en", 1), ("quoting", 3)]
    alone = extract(parsed(tmp_path / "b.conllu", own))
    for name in "counts", "nouns", "sentences":
        assert sorted(rows(mixed, name)) == sorted(rows(alone, name))


def test_a_small_share_of_a_corpus_is_counted_only_when_asked_for(extract, tmp_path):
    path = parsed(tmp_path / "a.conllu", {"en": TEXTS["en"], "de": " ".join([TEXTS["de"]] * 12)})
    with pytest.raises(MetaphorError, match="skip to count only the rest"):
        extract(path)
    assert rows(extract(path, settings={"extract.foreign": "skip"}), "documents", "id") == [("en",)]


def test_foreign_raw_documents_are_listed(extract, tmp_path, capsys):
    lines = (json.dumps({"id": lang, "text": TEXTS[lang]}) + "\n" for lang in ("en", "de"))
    path = write(tmp_path / "a.jsonl", "".join(lines))
    assert rows(extract(path), "foreign") == [("de", "a.jsonl", "de")]
    assert (
        "1 document in another language (table `foreign`): de (German)" in capsys.readouterr().err
    )
    done = metaphor.parse(path, lang="en", out=tmp_path / "out")
    assert (done["parsed"], done["foreign"]["examples"]) == (1, ["de (German)"])

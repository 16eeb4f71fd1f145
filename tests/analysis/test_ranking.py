import pytest

from metaphor import MetaphorError
from tests.planted import DOMAIN_OF, METAPHORS, Corpus
from tests.support.corpora import sentence, write
from tests.support.tagged import SOURCE_OF, run_with_known_tags, small_run

FIRE = "ignite", "kindle", "stoke", "extinguish"


def says(number, draw):
    yield f"hatred dobj {draw.choice(FIRE)}"
    yield from ["debt dobj drain"] * 9  # one fixed phrase, and by far the commonest
    yield f"kind dobj {draw.choice(FIRE)}"  # a noun that names no topic
    yield f"bonfire dobj {draw.choice(FIRE)}"  # a literal use
    yield from ["committee dobj discuss"] * 60
    yield f"committee dobj {draw.choice(FIRE)}"  # as varied as hatred, but a stray among many
    if number < 4:
        yield f"discord {('dobj sow', 'genitive seed')[number % 2]}"
    if number < 2:
        yield f"tariff dobj {FIRE[number]}"
    if number == 0:
        yield from (f"rumour dobj {word}" for word in FIRE * 10)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return small_run(tmp_path_factory.mktemp("ranking"), says)


def test_only_varied_and_widespread_mappings_are_listed_and_association_orders_them(run):
    names = list(run.mappings().name)
    assert names[0] == "HATRED IS A FIRE"
    assert set(names[1:]) == {"COMMITTEE IS A FIRE", "DISCORD IS A PLANT"}
    assert list(run.targets("fire").label) == ["hatred", "committee"]


def test_the_rows_that_are_left_out_can_be_asked_for(run):
    rows = run.targets("fire", top=99, min_score=0)
    assert set(rows.label[rows.doubtful]) == {"kind", "bonfire", "tariff", "rumour"}
    assert rows.score.is_monotonic_decreasing and not rows.score[rows.doubtful].any()
    assert list(run.targets("fire", min_score=rows.score[0]).label) == ["hatred"]


def test_thin_evidence_is_called_thin_and_is_less_stable(run, command):
    rows = run.mappings().set_index("target")
    assert rows.thin.to_dict() == {"hatred": False, "committee": False, "discord": True}
    assert rows.stability["hatred"] == 1 > rows.stability["discord"] > 0
    assert command("mappings", run.stored.folder.url)[1].count("thin evidence") == 1


def test_a_phrase_of_two_words_is_still_one_phrase(tmp_path):
    both = sentence(
        "pave/VERB/0/root peace/NOUN/1/obj way/NOUN/1/obl of/ADP/5/case peace/NOUN/3/nmod"
    )
    other = Corpus()
    other.say("other", "bread", "dobj", "eat")
    text = "".join(f"# newdoc id = {number}\n{both}" for number in range(40)) + other.conllu
    run = run_with_known_tags(write(tmp_path / "a.conllu", text), out=tmp_path / "run")
    assert set(run.tag(target="peace").predicate) == {"pave", "way"}
    assert run.mappings().empty


def test_in_one_long_document_passages_stand_in_for_documents(tmp_path):
    def novel(_, draw):
        return ["hatred dobj " + (FIRE[n // 50 % 4] if n % 50 == 0 else "feel") for n in range(600)]

    (row,) = small_run(tmp_path, novel, documents=1).mappings().itertuples()
    assert (row.count, row.documents, row.thin) == (12, 1, False)


def test_the_tagger_finds_the_planted_metaphors(either):
    rows = either.run.mappings(3)
    assert {(row.source, DOMAIN_OF[row.target]) for row in rows.itertuples()} == set(
        METAPHORS.items()
    )


def test_a_target_that_is_mostly_plural_is_named_so(tmp_path):
    run = small_run(tmp_path, lambda number, _: [f"profit dobj {('pour', 'pump')[number % 2]}"])
    assert list(run.mappings().name) == ["PROFITS ARE WATER"]


def test_the_name_gives_the_part_that_the_target_plays(tmp_path, monkeypatch):
    monkeypatch.setitem(SOURCE_OF, "ailing", "disease")
    clauses = [
        "economy amod ailing",
        "economy dobj cure",
        "poverty amod chronic",
        "poverty dobj cure",
    ]
    names = small_run(tmp_path, lambda *_: clauses).mappings().name
    assert set(names) == {"ECONOMY IS A PATIENT", "POVERTY IS A DISEASE"}


def test_like_nouns_make_one_row(known):
    rows = known.run.mappings()
    assert all(len({DOMAIN_OF[noun] for noun in nouns}) == 1 for nouns in rows.nouns)
    assert {"hatred", "animosity", "resentment"} <= set(
        rows.query("source == 'fire'").nouns.iloc[0]
    )
    assert not rows.explode("nouns").duplicated(["source", "nouns"]).any()


@pytest.mark.parametrize("word", [" FIRE ", "flame", "Flames", "kindle", "flamethrower"])
def test_any_word_of_a_domain_asks_for_it_and_is_told_so(run, word, capsys):
    assert run.targets(word).equals(run.targets("fire"))
    assert ("FIRE" in capsys.readouterr().err) == (word != " FIRE ")


def test_several_sources_pool(run):
    assert set(run.targets("fire", "seed").source) == {"fire", "plant"}


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        (" , ", {}, "at least one word"),
        ("diseaze", {}, "Did you mean disease"),
        ("fire", {"top": 0}, "at least 1"),
        ("fire", {"method": "best"}, "Choose from transfer, hgfc, ward"),
    ],
)
def test_a_bad_question_says_what_to_change(run, words, options, message):
    with pytest.raises(MetaphorError, match=message):
        run.targets(words, **options)

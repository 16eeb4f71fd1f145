import pytest

import metaphor
from metaphor import MetaphorError
from tests.planted import DOMAIN_OF
from tests.support.corpora import sentence, write
from tests.support.tagged import small_run


def says(number, _):
    yield from ["migrant genitive flood", "migrant dobj pour", "migrant dobj discuss"]
    yield "migrant dobj cure" if number % 2 else "migrant dobj discuss"  # Blue alone
    yield from ["immigrant genitive wave"] * (number < 10)
    yield from ["migrant dobj sow"] * (number == 0)
    yield from (f"{noun} dobj lift" for noun in DOMAIN_OF if number == 0)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return small_run(tmp_path_factory.mktemp("profile"), says)


def test_every_source_has_its_hits_share_rate_and_words(run):
    rows = run.sources("migrant", concept=False).set_index("label")
    assert rows["count"].to_dict() == {"water": 80, "disease": 20, "plant": 1}
    assert list(rows.index) == ["water", "disease", "plant"] and list(rows.thin) == [0, 0, 1]
    assert list(rows.share) == pytest.approx([80 / 101, 20 / 101, 1 / 101], abs=1e-4)
    assert list(rows.per_thousand_mentions) == pytest.approx(list(1000 * rows["count"] / 161))
    assert rows.predicates["water"] == ["flood", "pour"]
    assert rows.example["plant"] == "They **sow** the **migrant** ."


def test_a_plural_stands_for_its_concept_and_the_pooled_nouns_are_named(run, capsys):
    assert run.sources("Immigrants")["count"][0] == 90
    assert "pooled from: immigrant, migrant" in capsys.readouterr().err
    assert list(run.sources("immigrants", concept=False)["count"]) == [10]


def test_each_group_stands_beside_the_whole(run, command):
    rows = run.sources("migrant", by="party", concept=False).query("source == 'disease'")
    assert list(rows.group) == [None, "Blue", "Red"] and list(rows["count"]) == [20, 20, 0]
    assert list(rows.share[1:]) == pytest.approx([1 / 3, 0], abs=1e-4)
    assert list(rows.mentions) == [161, 80, 81]
    narrowed = run.sources("migrant", where="party=Blue", concept=False).set_index("label")
    assert narrowed.per_thousand_mentions["disease"] == rows.per_thousand_mentions.iloc[1] == 250
    shown = command("sources", run.stored.folder.url, "migrant", "--by", "party", "--no-concept")[1]
    assert "250 (20, 33%)" in shown and "~12.3 (1, 2%)" in shown


def test_a_topic_with_no_metaphor_has_no_rows_and_an_absent_one_is_refused(run):
    assert run.sources("bread").empty and run.sources("bread", by="party").empty
    with pytest.raises(MetaphorError, match=r"'migrent' does not occur.*Near spellings: migrant"):
        run.sources("migrent")


def test_a_phrase_and_a_name_are_topics_with_no_option(in_process, tmp_path):
    def fight(words):
        *first, last = words.split()
        tag = "PROPN" if last.istitle() else "NOUN"
        tokens = [f"{word}/{tag}/{len(first) + 3}/compound" for word in first]
        return sentence(f"We/PRON/2/nsubj combat/VERB/0/root {' '.join(tokens)} {last}/{tag}/2/obj")

    text = fight("climate change") * 3 + fight("regime change") + fight("climate denial")
    text += sentence("climate/NOUN/2/compound changes=change/NOUN/3/nsubj exist/VERB/0/root")
    text += sentence("the/DET/2/det cancer/NOUN/0/root of/ADP/4/case Obamacare/PROPN/2/nmod")
    run = metaphor.run(write(tmp_path / "a.conllu", text), out=tmp_path / "run", lang="en")
    (row,) = run.sources("Climate Changes").itertuples()
    assert (row.label, row.count, row.mentions) == ("war", 3, 4)
    assert len(run.examples("war", "climate change", top=None, concept=True)) == 3
    assert list(run.sources("OBAMACARE")[["label", "count", "mentions"]].iloc[0]) == [
        "disease",
        1,
        1,
    ]


def test_a_form_that_the_parser_left_unlemmatised_hides_no_hits(tmp_path):
    run = small_run(tmp_path, lambda number, _: [f"refugee{'s' * (number == 0)} genitive flood"])
    for word in "refugee", "refugees":
        assert (
            list(run.sources(word, concept=False)["count"]) == [40] == [len(run.tag(target=word))]
        )

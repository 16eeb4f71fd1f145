import json
import random

import pandas as pd
import pytest

import metaphor
from metaphor import MetaphorError
from tests.planted import Corpus, csv_rows
from tests.support.corpora import write


def names(rows):
    return {(row.group, row.target, row.source) for row in rows.itertuples()}


def test_the_planted_difference_is_found_and_no_other(debates):
    rows = debates.run.compare(by="party")
    assert names(rows) == {("Red", "hatred", "fire")}
    (row,) = rows.itertuples()
    documents = debates.run.table("documents").query("party == 'Red'")
    assert (row.hits, row.mentions) == (debates.total("hatred", party="Red"), 12 * len(documents))
    assert row.per_million_tokens == pytest.approx(1e6 * row.hits / documents.tokens.sum())
    assert row.ratio == pytest.approx(row.per_thousand_mentions / row.others_per_thousand_mentions)
    assert row.low < 3 < row.high and "**hatred**" in row.example
    assert row.top_share == round(debates.total("hatred", author=row.top_unit) / row.hits, 3)
    assert (
        len(debates.run.tag(source="fire", target="hatred", concept=True, where="party=Red"))
        == row.hits
    )


def test_talking_more_of_a_topic_shows_only_per_token(debates):
    assert ("Blue", "poverty", "disease") in names(debates.run.compare(by="party", per="token"))


def test_one_prolific_author_is_no_group_difference(debates):
    run = debates.run
    (row,) = (
        run.compare(by="party", source="plant", target="fear").query("group == 'Red'").itertuples()
    )
    assert (row.significant, row.top_unit, row.top_share > 0.5) == (False, "A0", True)
    assert row.p > run.compare(by="party", source="plant", target="fear", unit="document").p.max()


def test_within_takes_an_outlets_arrival_out_of_a_comparison(debates):
    run, asked = debates.run, {"by": "decade", "target": "hope"}
    assert names(run.compare(**asked)) == {(2000, "hope", "light")}
    assert run.compare(**asked, within="outlet").empty


def test_with_the_authors_labels_shuffled_nothing_is_reported(debates, monkeypatch):
    run, draw = debates.run, random.Random(0)
    documents = run.expressions.documents
    table, authors = documents.table, documents.table["author"].to_pylist()
    distinct, reported = sorted(filter(None, set(authors))), 0
    for _ in range(40):
        dealt = {author: n % 2 for n, author in enumerate(draw.sample(distinct, len(distinct)))}
        documents.table = table.append_column("dealt", [list(map(dealt.get, authors))])
        reported += not run.compare(by="dealt").empty
    assert reported <= 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--by FIELD"),
        (["--by", "party", "--unit", "party"], "group of one unit"),
        (["--by", "party", "--within", "author"], "nothing to compare within"),
        (["--by", "party", "--where", "party=Red"], "has 1 value"),
        (["--by", "party", "--per", "page"], "not per 'page'"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_explained(debates, command, options, message):
    status, _, error = command("compare", debates.folder, *options)
    assert (status, message in error) == (2, True), error


def test_the_command_prints_what_python_returns_and_what_it_left_out(debates, command):
    line = "compare", debates.folder, "--by", "party"
    _, output, notes = command(*line, "--all", "--format", "json")
    rows = debates.run.compare(by="party", all=True)
    assert [row["hits"] for row in json.loads(output)] == list(rows.hits) and len(rows) == 8
    assert "10 of 186 documents, which have no party" in notes
    assert "Red: HATRED AS FIRE" in command(*line)[1]


@pytest.fixture(scope="module")
def spanish(spark, tmp_path_factory):
    """Hatred is a plant here, never a fire; hope is light, as in English."""
    folder, corpus, draw = tmp_path_factory.mktemp("spanish"), Corpus(), random.Random(0)
    for number in range(40):
        for noun, relation, predicate in [
            ("odio", "dobj", "sembrar"),
            ("esperanza", "genitive", "rayo"),
        ]:
            for _ in range(12):
                pair = (relation, predicate) if draw.random() < 0.35 else ("dobj", "mencionar")
                corpus.say(f"d{number}", noun, *pair)
        for noun in "mesa silla pan caballo casa piedra libro ciudad".split():
            corpus.say(f"d{number}", noun, "dobj", draw.choice(["comprar", "pintar", "vender"]))
    file = write(folder / "a.conllu", corpus.conllu.replace("\tof\tof\t", "\tde\tde\t"))
    metaphor.run(
        file,
        out=folder / "run",
        lang="es",
        settings={"extract.duplicates": "keep", "extract.foreign": "keep"},
    )
    return folder / "run"


def test_two_languages_are_aligned_by_their_vectors(debates, spanish):
    rows = debates.run.compare(spanish)
    assert {(row.target, row.source): row.status for row in rows.itertuples()} == {
        ("hatred", "fire"): "only a",
        ("hatred", "plant"): "only b",
        ("hope", "light"): "shared",
    }
    assert set(debates.run.compare(spanish, target="hope").nouns_b[0]) == {"esperanza"}


def test_a_dictionary_overrides_the_vectors(debates, spanish, command, tmp_path):
    file = write(tmp_path / "words.csv", "My words\n\nES;EN\nOdio;Poverty\n")
    line = "compare", debates.folder, spanish, "--target", "poverty", "--format", "csv"
    rows = csv_rows(command(*line, "--dictionary", file)[1])
    assert {(row["source"], row["status"]) for row in rows[:2]} == {
        ("disease", "only a"),
        ("plant", "only b"),
    }
    assert "no noun that matches" in command(*line)[2]


def test_a_language_with_no_vectors_needs_a_dictionary(modelless, tmp_path):
    other = modelless.rerun(tmp_path / "run", lang="fi", settings={"extract.foreign": "keep"})
    with pytest.raises(MetaphorError, match=r"for 'fi'.*Give --dictionary"):
        modelless.run.compare(other)


def test_the_feature_matrix_has_every_document_and_the_planted_counts(debates, command):
    matrix = debates.run.features()
    assert list(matrix.index) == list(debates.run.table("documents").id)
    expected = pd.Series({name: debates.hits[name, "hatred"] for name in debates.corpus.metadata})
    assert (matrix["hatred_is_fire"][expected.index] == expected).all()
    rates = debates.run.features(target="hatred", per="mention", where="year>0")
    assert list(rates["hatred_is_fire"]) == pytest.approx(list(1000 * expected / 12))
    assert list(csv_rows(command("features", debates.folder, "--format", "csv")[1])[0]) == [
        "document",
        *matrix,
    ]


def test_any_target_pools_a_sources_hits(debates):
    rows = debates.run.compare(by="party", source="fire", target="any")
    assert list(rows.target) == ["any"] * 2 and rows.hits.sum() == debates.total("hatred")

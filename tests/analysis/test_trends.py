import json

import pytest

from tests.planted import Corpus
from tests.support.corpora import write
from tests.support.debates import YEARS
from tests.support.tagged import run_with_known_tags


def test_a_series_has_each_years_hits_and_a_gap_where_there_is_no_text(debates, command):
    line = "trends", debates.folder, "--source", "disease", "--target", "poverty"
    rows = {row["period"]: row for row in json.loads(command(*line, "--format", "json")[1])}
    gap = rows.pop(1993)
    assert (gap["rate"], gap["low"], gap["hits"], gap["documents"]) == (None, None, None, 0)
    assert list(rows) == YEARS
    for year, row in rows.items():
        assert (row["hits"], row["documents"]) == (debates.total("poverty", year=year), 16)
        assert row["low"] < row["rate"] < row["high"]
        assert row["rate"] == pytest.approx(1000 * row["hits"] / row["mentions"])
    inside = [row["low"] < 100 + 40 * (year - 1990) < row["high"] for year, row in rows.items()]
    assert sum(inside) >= 9
    assert "no text" in command(*line)[1]


def test_what_rises_is_found_and_an_outlets_arrival_is_not_with_within(debates):
    run = debates.run
    assert set(zip(run.trends().target, run.trends().direction, strict=True)) == {
        ("poverty", "rises"),
        ("hope", "rises"),
    }
    assert list(run.trends(within="outlet").target) == ["poverty"]


def test_a_series_within_outlets_does_not_jump_when_one_arrives(debates):
    def jump(**options):
        rates = (
            debates.run.trends(source="light", target="hope", **options).set_index("period").rate
        )
        return rates.loc[1996:].mean() / rates.loc[:1995].mean()

    assert jump() > 2.5 and 0.7 < jump(within="outlet") < 1.4


@pytest.mark.parametrize(
    ("by", "periods"),
    [("decade", [1990, 2000]), (5, [1990, 1995, 2000]), ("outlet", ["Post", "Star"])],
)
def test_periods_may_be_wider_or_named(debates, by, periods):
    rows = debates.run.trends(target="poverty", by=by)
    assert list(rows.source.unique()) == ["any", "disease"]
    rows = rows.query("source == 'any'")
    assert (list(rows.period), rows.hits.sum()) == (periods, debates.total("poverty"))


def test_coverage_is_the_share_of_noun_mentions_that_the_run_knows(modelless, tmp_path):
    run = modelless.rerun(tmp_path / "run", nouns=20)
    rows = run.trends(source="fire", by=100)
    nouns = run.table("document_nouns").merge(
        run.table("documents"), left_on="document", right_on="id"
    )
    nouns = nouns[nouns.year < 2000]
    known = nouns["count"][nouns.noun.isin(run.table("vocabulary").noun)].sum()
    assert (
        rows.coverage[0] == pytest.approx(known / nouns["count"].sum()) and rows.coverage[0] < 0.7
    )


def test_a_far_year_makes_one_gap_and_months_keep_their_distance(tmp_path):
    corpus = Corpus()
    dates = [
        "1519-06-01",
        *(f"2020-{month:02}-{day:02}" for month in (1, 2, 8) for day in range(1, 9)),
    ]
    for date in dates:
        for number in range(40):  # The rate doubles every two months.
            corpus.say(
                date,
                "hatred",
                "dobj",
                "ignite" if number < {"01": 2, "02": 3}.get(date[5:7], 23) else "feel",
            )
    corpus.say(date, "bread", "dobj", "eat")
    metadata = write(tmp_path / "dates.csv", "id,date\n" + "".join(f"{d},{d}\n" for d in dates))
    run = run_with_known_tags(
        write(tmp_path / "a.conllu", corpus.conllu), out=tmp_path / "run", metadata=metadata
    )
    assert list(run.trends(source="fire", by="year").period) == [1519, 1520, 2020]
    recent = {"source": "fire", "where": "year=2020"}
    assert list(run.trends(**recent).period) == ["2020-01", "2020-02", "2020-08"]
    assert run.trends(**recent, by="month", movers=True).change[0] == pytest.approx(1.41, abs=0.02)

import json

import pytest

from tests.support.debates import YEARS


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
    rows = run.trends(target=run.table("concepts").label[0], by=100, min_score=1e-4)
    nouns = run.table("document_nouns").merge(
        run.table("documents"), left_on="document", right_on="id"
    )
    nouns = nouns[nouns.year < 2000]
    known = nouns["count"][nouns.noun.isin(run.table("vocabulary").noun)].sum()
    assert (
        rows.coverage[0] == pytest.approx(known / nouns["count"].sum()) and rows.coverage[0] < 0.7
    )

"""Both parties sow greed equally readily. Red also talks of jealousy, which nobody sows."""

import pytest

from tests.support.tagged import small_run

ASKED = {"source": "plant", "target": "greed,jealousy"}


def says(number, _):
    yield from ["greed dobj sow"] * 4 + ["greed dobj discuss"] * 6
    yield from ["jealousy dobj discuss"] * (0 if number % 2 else 10)
    yield from ["jealousy dobj discuss"] * number


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return small_run(tmp_path_factory.mktemp("mix"), says)


def test_it_is_no_difference_between_groups(run):
    rows = run.compare(by="party", **ASKED).set_index("group")
    assert rows.per_thousand_mentions["Blue"] > 1.25 * rows.per_thousand_mentions["Red"]
    assert list(rows.ratio) == pytest.approx([1, 1]) and (rows.p > 0.99).all()


def test_it_is_no_trend(run):
    series = run.trends(by=10, **ASKED)
    assert series.per_thousand_mentions[0] > 2 * series.per_thousand_mentions[3]
    assert list(series.rate) == pytest.approx([1000 * 160 / series.mentions.sum()] * 4)
    assert run.trends(movers=True, all=True, **ASKED).change[0] == pytest.approx(1)


def test_it_is_no_difference_between_two_runs(run, tmp_path):
    other = small_run(tmp_path, lambda number, draw: says(1, draw))
    (row,) = run.compare(other, **ASKED).itertuples()
    assert row.per_thousand_mentions_b > 2 * row.per_thousand_mentions_a
    assert row.ratio == pytest.approx(1)

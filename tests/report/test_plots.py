import pytest

import metaphor


def test_a_series_is_drawn_with_its_intervals_and_its_gap(debates):
    rows = debates.run.trends(source="disease", target="poverty")
    (line,) = metaphor.plot(rows).data
    assert list(line.x) == list(rows.period) and line.y[3] is None
    assert line.y[0] + line.error_y.array[0] == pytest.approx(rows.high[0])
    assert line.y[0] - line.error_y.arrayminus[0] == pytest.approx(rows.low[0])


def test_each_kind_of_result_has_its_figure(debates, planted):
    run = debates.run
    for result, values in [
        (rows := planted.run.mappings(), rows.score),
        (rows := planted.run.targets("fire"), rows.score),
        (rows := planted.run.concepts("fire"), sorted(rows.frequency, reverse=True)),
        (rows := planted.run.examples("fire", "hatred"), rows.predicate.value_counts()),
        (rows := run.compare(by="party"), rows.ratio),
        (rows := run.trends(), rows.change),
    ]:
        assert list(metaphor.plot(result).data[0].x) == list(values)
    assert sum(metaphor.plot(run.tag()).data[0].link.value) == len(run.tag())
    with pytest.raises(metaphor.MetaphorError, match="not a result"):
        metaphor.plot(run.table("counts"))

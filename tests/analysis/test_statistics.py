import numpy as np
import pytest
from scipy import optimize, sparse, stats

from metaphor.analysis import statistics
from metaphor.analysis.statistics import Cells


def cells(hits, exposure, group, unit=None, stratum=None):
    size = len(hits)
    codes = (
        np.arange(size) if unit is None else unit,
        group,
        np.zeros(size) if stratum is None else stratum,
    )
    values = (np.asarray(each, float) for each in (hits, exposure))
    return Cells(*values, *(np.asarray(c, np.int64) for c in codes), sparse.csr_array((0, size)))


def authors(random, count, ratio=1.0, share=0.5):
    """Three texts each, of unequal length, at a rate of the author's own."""
    unit = np.repeat(np.arange(count), 3)
    group = (unit >= share * count).astype(int)
    exposure = random.lognormal(4, 0.7, len(unit))
    own = random.gamma(2, 0.5, count)[unit] * 0.03 * np.where(group, 1, ratio)
    return cells(random.poisson(own * exposure), exposure, group, unit)


def test_adjusted_p_values_are_scipys():
    p = np.random.default_rng(0).random((20, 3)) ** 3
    expected = stats.false_discovery_control(p.ravel()).reshape(p.shape)
    np.testing.assert_allclose(statistics.false_discovery_rates(p), expected)


def test_with_even_texts_a_rates_interval_is_poissons_exact_one():
    (found,) = statistics.group_rates(cells([2] * 10, [100] * 10, [0] * 10), 1)
    exact = stats.chi2.ppf([0.025, 0.975], [40, 42]) / 2 / 1000
    np.testing.assert_allclose(found, [0.02, *exact])


def test_a_ratio_within_strata_is_mantel_and_haenszels():
    found = cells([10, 40, 90, 9], [100, 800, 300, 60], [0, 1, 0, 1], stratum=[0, 0, 1, 1])
    expected = (10 * 800 / 900 + 90 * 60 / 360) / (40 * 100 / 900 + 9 * 300 / 360)
    assert statistics.rate_ratio(found, 0).value == pytest.approx(expected)


def test_a_side_with_no_hits_still_gets_a_bound():
    found = cells([3] * 10 + [0] * 10, [100] * 20, [0] * 10 + [1] * 10)
    ours, theirs = statistics.rate_ratio(found, 0), statistics.rate_ratio(found, 1)
    assert (ours.value, ours.high, theirs.value, theirs.low) == (None, None, 0, 0)
    assert ours.low == pytest.approx(1 / theirs.high) and ours.low > 1


def test_a_trend_is_the_poisson_likelihoods_maximum():
    random, time = np.random.default_rng(0), np.arange(8.0)
    group, stratum = random.integers(8, size=200), random.integers(2, size=200)
    hits = random.poisson(np.exp(0.2 * group + stratum))

    def loss(w):
        return -stats.poisson.logpmf(hits, np.exp(w[0] * group + w[1 + stratum])).sum()

    found = statistics.trend(cells(hits, np.ones(200), group, stratum=stratum), time)
    assert found.value == pytest.approx(np.exp(optimize.minimize(loss, np.zeros(3)).x[0]), 1e-4)
    assert found.low < np.exp(0.2) < found.high


@pytest.mark.parametrize("count", [16, 60])
def test_intervals_cover_the_truth_though_authors_differ(count):
    random, covered = np.random.default_rng(1), np.zeros(2)
    for _ in range(200):
        found = authors(random, count, ratio=2)
        ratio, rate = statistics.rate_ratio(found, 0), statistics.group_rates(found, 2)[1]
        covered += ratio.low <= 2 <= (ratio.high or np.inf), rate.low <= 0.03 <= rate.high
    assert (covered >= 0.9 * 200).all() and (covered < 200).all()


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_with_nothing_to_find_at_most_one_trial_in_twenty_reports_anything(share):
    random = np.random.default_rng(2)

    def reports():
        p = [statistics.group_p_values(authors(random, 60, share=share), 2) for _ in range(15)]
        return statistics.false_discovery_rates(np.array(p)).min() < 0.05

    assert sum(reports() for _ in range(100)) <= 5


def test_a_small_groups_tail_is_near_that_of_real_draws():
    random = np.random.default_rng(3)
    hits = random.poisson(random.gamma(0.5, 0.6, 400))
    hits[:10] += [1, 1, 1, 1, 1, 1, 1, 1, 2, 2]
    found = statistics.group_p_values(cells(hits, np.ones(400), np.arange(400) >= 10), 2)[0]
    drawn = random.choice(hits, (400_000, 10)).sum(axis=1)
    assert 0.5 < found / (2 * np.mean(drawn >= hits[:10].sum())) < 10

import random

import pytest
from sklearn.metrics import cohen_kappa_score

from metaphor.evaluation.agreement import cohens_kappa, krippendorffs_alpha


def test_kappa_is_scikit_learns():
    draw = random.Random(0)
    for categories in 2, 3, 7:
        first = [draw.randrange(categories) for _ in range(60)]
        second = [value if draw.random() < 0.6 else draw.randrange(categories) for value in first]
        ours = cohens_kappa(dict(enumerate([*first, "unshared"])), dict(enumerate(second)))
        assert ours == pytest.approx(cohen_kappa_score(first, second))


def test_alpha_is_krippendorffs_on_his_example_with_four_coders_and_gaps():
    coders = "123321412...", "1233224125.3", ".3332342251."
    items = zip(*coders, "12332441251.", strict=True)
    values = [[value for value in item if value != "."] for item in items]
    assert krippendorffs_alpha(values) == pytest.approx(0.743, abs=5e-4)


def test_neither_is_defined_where_nobody_could_disagree():
    assert cohens_kappa({1: True, 2: True}, {1: True, 2: True}) is None
    assert cohens_kappa({1: True}, {2: True}) is None
    assert krippendorffs_alpha([["a", "a"], ["b"]]) is None

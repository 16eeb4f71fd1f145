import shutil

import pandas as pd
import pytest

import metaphor
from metaphor import MetaphorError
from metaphor.evaluation.sheets import cohens_kappa
from tests.planted import METAPHORS

METHODS = ("transfer", "hgfc", "ward")


@pytest.fixture
def run(planted, tmp_path):
    return metaphor.open(shutil.copytree(planted.folder, tmp_path / "run"))


@pytest.fixture
def sheet(run, tmp_path):
    run.judging_sheet(tmp_path / "blank.csv", list(METAPHORS))
    return pd.read_csv(tmp_path / "blank.csv")


def shown_by(run, method):
    return [
        (source, ", ".join(row.nouns), ", ".join(row.predicates[:5]), row.example)
        for source in METAPHORS
        for row in run.targets(source, method=method).itertuples()
    ]


def shown_in(sheet):
    return list(sheet.drop(columns=["item", "accept"]).itertuples(index=False, name=None))


def fill(sheet, file, verdicts, **options):
    sheet.assign(accept=verdicts).to_csv(file, index=False, **options)
    return file


def test_kappa_worked_by_hand():
    # 20 both accept, 15 both reject, 5 and 10 differ: observed .7, by chance .5.
    first = dict(enumerate([True] * 25 + [False] * 25))
    second = dict(enumerate([True] * 20 + [False] * 5 + [True] * 10 + [False] * 15))
    assert cohens_kappa(first, second | {"judged by one": True}) == pytest.approx(0.4)


def test_kappa_is_undefined_without_shared_items_or_any_variation():
    assert cohens_kappa({"a": True}, {"b": True}) is None
    assert cohens_kappa({"a": True, "b": True}, {"a": True, "b": True}) is None


def test_the_sheet_mixes_all_methods_and_names_none(run, sheet):
    assert list(sheet) == ["item", "source", "target_nouns", "predicates", "example", "accept"]
    assert set(shown_in(sheet)) == {row for method in METHODS for row in shown_by(run, method)}
    assert not any(method in sheet.to_csv() for method in METHODS)
    assert (sheet.source != sheet.source.shift()).sum() > len(METAPHORS)


def test_verdicts_go_back_to_the_methods_that_made_the_rows(run, sheet, tmp_path):
    ours = [int(row in shown_by(run, "transfer")) for row in shown_in(sheet)]
    strict = fill(sheet[::-1], tmp_path / "strict.csv", ours[::-1], sep=";")
    lenient = fill(sheet, tmp_path / "lenient.csv", "Yes")
    rows = run.judge([strict, lenient]).set_index(["method", "judge"])
    assert rows.precision["transfer", str(strict)] == rows.precision["ward", str(lenient)] == 1
    assert rows.precision["ward", str(strict)] == 0
    assert rows.precision["ward", "all"] == 0.5
    assert rows.kappa["all", "all"] == 0


def test_empty_cells_are_not_rejections(run, sheet, tmp_path):
    file = fill(sheet, tmp_path / "half.csv", [1, 0] + [None] * (len(sheet) - 2))
    total = run.judge(file).iloc[-1]
    assert (total.judged, total.unjudged, total.precision) == (2, len(sheet) - 2, 0.5)


def test_without_sources_the_sheet_holds_the_strongest_mappings(run, tmp_path):
    assert run.judging_sheet(tmp_path / "blank.tsv", top=2) == 2
    assert set(pd.read_table(tmp_path / "blank.tsv").source) == set(run.mappings(2).source)


def test_one_method_may_be_named_without_a_list(run, tmp_path):
    rows = run.judging_sheet(tmp_path / "blank.csv", "fire", "ward")
    assert rows == len(run.targets("fire", method="ward"))


def test_a_sheet_is_never_overwritten(run, sheet, tmp_path):
    with pytest.raises(MetaphorError, match="may hold judgements"):
        run.judging_sheet(tmp_path / "blank.csv", "fire")
    assert pd.read_csv(tmp_path / "blank.csv").equals(sheet)


def test_text_is_not_written_under_a_workbooks_name(run, tmp_path):
    with pytest.raises(MetaphorError, match=r"\.csv or \.tsv"):
        run.judging_sheet(tmp_path / "blank.xlsx", "fire")


@pytest.mark.parametrize(
    ("verdict", "item", "message"),
    [
        ("maybe", None, "line 2: write 1 or 0"),
        ("", None, "nothing under accept"),
        (1, "m00000000", "not those of one sheet"),
    ],
)
def test_a_badly_filled_sheet_is_refused(run, sheet, tmp_path, verdict, item, message):
    file = fill(sheet.assign(item=item or sheet["item"]), tmp_path / "bad.csv", verdict)
    with pytest.raises(MetaphorError, match=message):
        run.judge(file)

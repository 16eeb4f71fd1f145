import json

import numpy as np
import pytest

from metaphor import MetaphorError
from metaphor.evaluation.labelled import best_threshold, measures


def write(folder, header, *rows):
    file = folder / "pairs.tsv"
    file.write_text("\n".join([f"relation predicate noun {header}", *rows]).replace(" ", "\t"))
    return file


def test_precision_recall_and_f1_worked_by_hand():
    found, truth = np.array([[1, 1, 1, 0, 0, 0], [1, 1, 0, 1, 1, 0]], bool)
    expected = {"precision": 2 / 3, "recall": 2 / 4, "f1": 4 / 7}
    assert measures(found, truth) == pytest.approx(expected)


def test_with_only_metaphors_there_is_recall_but_no_f1():
    found = measures(np.array([True, False]), np.array([True, True]))
    assert found == {"recall": 0.5, "precision": None, "f1": None}


def test_the_threshold_is_the_score_with_the_best_f1():
    scores, truth = np.array([0.9, 0.8, 0.6, 0.4, 0.2, 0]), np.array([1, 0, 1, 0, 0, 1], bool)
    assert best_threshold(scores, truth) == 0.6


def test_only_training_rows_set_the_threshold_and_only_the_others_are_measured(planted, tmp_path):
    file = write(
        tmp_path,
        "label split lang",
        "dobj cure fever 1 train en",
        "dobj cure poverty 1 train en",
        "dobj ignite hatred 1 test en",
        "obj extinguish resentment 0 test en",
        "dobj heilen armut 1 test de",
    )
    (row,) = planted.run.evaluate(file, ["transfer"]).to_dict("records")
    assert row["threshold"] == pytest.approx(planted.run.score(file).score[0], abs=1e-4)
    assert (row["items"], row["recall"], row["precision"]) == (2, 1, 0.5)
    assert row["f1"] == pytest.approx(2 / 3)


def test_every_method_is_measured_on_each_relation(planted, tmp_path):
    rows = ["dobj cure poverty 1", "dobj eat bread 0", "amod fiery hatred 1", "amod icy road 0"]
    found = planted.run.evaluate(write(tmp_path, "label", *rows)).set_index(["method", "relation"])
    assert len(found) == 6
    assert found.f1.between(0, 1).all()
    assert found.f1["transfer", "dobj"] == 1


def test_training_pairs_that_all_score_zero_still_give_valid_json(modelless, command, tmp_path):
    file = write(tmp_path, "label split", "dobj devour time 1 train", "dobj cure poverty 1 test")
    _, output, _ = command("evaluate", modelless.folder, file, "--format", "json")
    assert [row["recall"] for row in json.loads(output, parse_constant=pytest.fail)] == [0, 0, 0]


@pytest.mark.parametrize(
    ("row", "message"),
    [("dobj cure poverty maybe test", "needs a label"), ("dobj eat pie 0 train", "only training")],
)
def test_pairs_that_cannot_be_measured_are_refused(modelless, tmp_path, row, message):
    with pytest.raises(MetaphorError, match=message):
        modelless.run.evaluate(write(tmp_path, "label split", row))

"""The shipped weights against slices of the dev files. Each floor is a little under its figure."""

import gzip
import json

import pytest

from metaphor.errors import MetaphorError
from metaphor.evaluation.running_text import running_text
from metaphor.tagging.cuts import default_cut
from training import measuring
from training.labels import read_labels
from training.texts import documents


@pytest.mark.parametrize(
    ("name", "measure", "floor"), [("vua_en_dev", "f1", 0.58), ("lcc_en_dev", "accuracy", 0.82)]
)
def test_sentences_that_people_labelled(shared, tmp_path, name, measure, floor):
    lines = gzip.decompress(
        (shared / f"gold/running-text/{name}.jsonl.gz").read_bytes()
    ).splitlines()
    (tmp_path / "slice.jsonl").write_bytes(b"\n".join(lines[:: len(lines) // 400]))
    rows = {row["method"]: row for row in running_text(str(tmp_path / "slice.jsonl"), "en", None)}
    assert rows["mipvu"][measure] >= floor


def test_model_labelled_sentences(shared, tmp_path):
    labelled = [
        (span, found) for span, found in read_labels("dev") if span.collection == "en-un-debates"
    ]
    reached = measuring.figures(measuring.judged(labelled, "en", tmp_path), default_cut("en"))
    documents.cache_clear()
    floors = {"precision": 0.88, "recall": 0.62, "source": 0.88, "target": 0.65}
    assert {name: reached[name] for name, floor in floors.items() if reached[name] < floor} == {}


def test_evaluate_counts_labelled_content_words(planted, tmp_path):
    text = "We  must fight poverty in the old house ."
    labels = {"fight": (1, "VERB"), "poverty": (0, "NOUN"), "in": (1, "ADP"), "house": (1, "NOUN")}
    words = [
        {
            "start": text.index(word),
            "end": text.index(word) + len(word),
            "metaphor": label,
            "pos": pos,
        }
        for word, (label, pos) in labels.items()
    ]
    for name in "own_en_dev", "own_en_train", "own_es_dev":
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"text": text, "words": words}) + "\n\n")
    score, _ = planted.run.evaluate(tmp_path).to_dict("records")
    assert [score[name] for name in ("items", "precision", "recall", "accuracy")] == [
        3,
        1,
        0.5,
        2 / 3,
    ]


def test_a_bad_line_is_named(tmp_path):
    (tmp_path / "gold.jsonl").write_text('{"text": "Fine.", "words": []}\n{"text": "No words."}\n')
    with pytest.raises(MetaphorError, match=r"gold\.jsonl, line 2: a sentence needs"):
        list(running_text(str(tmp_path / "gold.jsonl"), "en", None))

import gzip
import sys

import numpy as np
import pytest

import metaphor
from metaphor import MetaphorError
from metaphor.vectors import models
from tests.planted import DOMAINS


def vectors_of(run):
    return run.manifest["stages"]["vectors"]["counters"]["vectors"]


def test_the_manifest_names_the_vectors(planted, modelless):
    assert vectors_of(planted.run) == "default"
    assert vectors_of(modelless.run) == "corpus"


def test_a_users_file_decides_which_nouns_are_grouped(modelless, tmp_path):
    """Here the nouns of each domain are alike, but for one that stands apart."""
    random, lines = np.random.default_rng(0), []
    for domain in DOMAINS.values():
        centre = random.normal(size=30)
        for word in domain.nouns:
            vector = centre * (-1 if word == "jealousy" else 1) + random.normal(0, 0.3, 30)
            lines.append(" ".join([word, *map(str, vector)]))
    file = tmp_path / "own.vec.gz"
    file.write_bytes(gzip.compress("\n".join([f"{len(lines)} 30", *lines]).encode()))
    run = modelless.rerun(tmp_path / "run", vectors=file)
    assert vectors_of(run) == str(file)
    target = run.table("targets").set_index("noun").target
    assert set(target.index[target == target["hatred"]]) == set(DOMAINS["hatred"].nouns) - {
        "jealousy"
    }


def test_in_a_file_the_first_spelling_counts_and_unknown_words_are_zero(tmp_path):
    (tmp_path / "own.txt").write_text("Fire 1 2\nfire 3 4\nasylum_seeker\t5 6 \n")
    found = models.resolve(str(tmp_path / "own.txt"), "en").embed(["asylum seeker", "ice", "fire"])
    assert found.tolist() == [[5, 6], [0, 0], [1, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no word vectors"),
        ("2 300\n", "holds no word vectors"),
        ("Dear reader,\n", "line 1: expected a word and then its numbers"),
        ("fire 1 2\nwater 1 2 3\n", "line 2: expected"),
        ("fire 1 2\nwater nan 2\n", "line 2: expected"),
        ("feuer 1 2\nwasser 2 1\n", "know only 0% of the run's nouns"),
    ],
)
def test_a_useless_file_is_refused_and_the_run_stays_as_it_was(modelless, tmp_path, text, message):
    (tmp_path / "own.txt").write_text(text)
    with pytest.raises(MetaphorError, match=message):
        modelless.rerun(tmp_path / "run", vectors=tmp_path / "own.txt")
    assert metaphor.open(tmp_path / "run").manifest == modelless.run.manifest


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ("spacy:xx_absent_md", "python -m spacy download xx_absent_md"),
        ("absent.vec", "no word vectors at absent.vec"),
        ("./absent.vec", "no word vectors at ./absent.vec"),
        ("data/absent.vec.gz", "no word vectors at data/absent.vec.gz"),
        (".", "has no config.json"),
    ],
)
def test_missing_vectors_stop_the_job_before_it_starts(
    modelless, tmp_path, monkeypatch, vectors, message
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(MetaphorError, match=message):
        metaphor.run(modelless.file, out="run", lang="en", vectors=vectors)
    assert not (tmp_path / "run").exists()


def test_a_model_on_the_hub_needs_its_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(MetaphorError, match=r"pip install '.\[transformers\]'"):
        models.resolve("someone/model@main", "en")


def test_a_language_with_no_shipped_vectors_has_only_its_corpus():
    assert models.resolve("default", "fi") == models.resolve("corpus", "fi")

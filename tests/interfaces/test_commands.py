import json
import os
import shutil

import pytest

from metaphor.cli.output import plain, sentence
from tests.planted import FORMULA, NOUNS, csv_rows, in_subprocess

QUESTIONS = [
    (["mappings"], "name"),
    (["targets", "fire", "flame"], "label"),
    (["sources", "poverty", "--method", "ward"], "label"),
    (["sources", "poverty", "--by", "party"], "label"),
    (["examples", "fire", "hatred", "--all", "--context", "1"], "document"),
    (["concepts"], "noun"),
    (["concepts", "fire"], "noun"),
    (["table", "documents"], "id"),
]


@pytest.mark.parametrize(("question", "column"), QUESTIONS, ids=str)
def test_the_three_formats_show_the_same_rows(planted, command, question, column):
    name, *arguments = question
    answers = [
        command(name, planted.folder, *arguments, "--format", form)
        for form in ("json", "csv", "table")
    ]
    assert [status for status, _, _ in answers] == [0, 0, 0]
    as_json, as_csv, as_table = (output for _, output, _ in answers)
    values = [row[column] for row in json.loads(as_json)]
    assert values
    assert values == [row[column] for row in csv_rows(as_csv)]
    assert all(value.lower() in as_table.lower() for value in values)


def test_commands_and_python_give_the_same_rows(planted, command):
    _, output, _ = command("targets", planted.folder, "fire", "--format", "json")
    assert json.loads(output) == planted.run.targets("fire").to_dict("records")


def test_no_rows_are_still_valid_output_and_the_note_goes_to_standard_error(planted, command):
    question = "targets", planted.folder, "fire", "--min-score", "1e9", "--format"
    status, output, messages = command(*question, "json")
    assert (status, json.loads(output)) == (0, [])
    assert "--min-score 0" in messages
    assert command(*question, "csv")[1].startswith("rank,label,score,nouns,predicates")


def test_text_like_a_formula_stays_text_in_csv_and_unchanged_in_json(modelless, command):
    question = "examples", modelless.folder, "fire", "hatred", "--format"
    assert {row["title"] for row in csv_rows(command(*question, "csv")[1])} == {f"'{FORMULA}"}
    assert {row["title"] for row in json.loads(command(*question, "json")[1])} == {FORMULA}


def test_corpus_text_cannot_steer_the_terminal():
    assert plain(["a\x1b[2Jb", "c\nd"]) == "a [2Jb, c d"


def test_a_long_sentence_is_shortened_around_its_marked_words():
    text = sentence("word " * 40 + "**cure** this **poverty**" + " word" * 40, True).plain
    assert text.strip("…").replace("word", "").strip() == "**cure** this **poverty**"
    assert text[0] == text[-1] == "…"
    assert len(text) < 120


def test_score_adds_its_columns_to_a_file_in_another_encoding(planted, command, tmp_path):
    file = tmp_path / "pairs.tsv"
    file.write_text("relation\tpredicate\tnoun\tnote\nobj\tcure\tpoverty\tsí\n", "latin-1")
    _, output, _ = command(
        "score", planted.folder, file, "--encoding", "latin-1", "--format", "csv"
    )
    assert [(row["note"], row["metaphorical"]) for row in csv_rows(output)] == [("sí", "1")]


def test_run_takes_options_and_sums_up_on_standard_error(modelless, command, tmp_path):
    out = shutil.copytree(modelless.folder, tmp_path / "run")
    options = f"--lang en --vectors corpus --nouns {NOUNS} --set concepts.clusters=14".split()
    status, output, summary = command("run", modelless.file, "--out", out, *options)
    assert (status, output) == (0, "")
    assert "40 documents" in summary
    assert "levels of 14, " in summary
    assert "unchanged: extract, expressions, similarity, vectors" in summary


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("targets absent fire", "is not a run"),
        ("targets RUN fier", "Did you mean fire"),
        ("sources RUN hatrid", "Near spellings"),
        ("table RUN count", "Did you mean counts"),
        ("score RUN absent.tsv", "absent.tsv"),
        ("score RUN .", "Cannot read"),
        ("score RUN INPUT --encoding utf-9", "no such encoding"),
        ("judge RUN", "Give --out SHEET"),
        ("run INPUT --out new", "--lang en"),
        ("run absent --out new --lang en", "absent"),
        ("run INPUT --out new --lang en --set seed", "KEY=VALUE"),
        ("run INPUT --out new --lang en --config absent.toml", "absent.toml"),
        ("run INPUT --out new --lang en --nouns-from absent.txt", "absent.txt"),
        ("run INPUT --out new --lang en --balance absent", "is not a run"),
        ("parse INPUT --out new --lang en", "parsed already"),
    ],
)
def test_a_mistake_gets_one_message_and_status_2(
    modelless, command, tmp_path, monkeypatch, line, message
):
    monkeypatch.chdir(tmp_path)
    paths = {"RUN": modelless.folder, "INPUT": modelless.file}
    status, output, messages = command(*(paths.get(word, word) for word in line.split()))
    assert (status, output) == (2, "")
    assert messages.startswith("metaphor: ")
    assert message in messages
    assert not list(tmp_path.iterdir())


def test_a_real_process_fails_without_a_traceback(modelless):
    status, output, messages = in_subprocess("sources", modelless.folder, "povrety")
    assert (status, output, len(messages.splitlines())) == (2, "", 1)


def test_a_moved_run_answers_without_java_or_spark(planted, tmp_path):
    moved = shutil.copytree(planted.folder, tmp_path / "moved")
    env = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"}
    env |= {"PATH": str(tmp_path), "PYTHONPROFILEIMPORTTIME": "1"}
    status, output, imports = in_subprocess("targets", moved, "fire", "--format", "json", env=env)
    assert status == 0
    assert json.loads(output) == planted.run.targets("fire").to_dict("records")
    assert "pyarrow" in imports
    assert "pyspark" not in imports


def test_a_terminal_that_lacks_the_corpus_letters_gets_no_traceback(modelless, tmp_path):
    file = tmp_path / "pairs.tsv"
    file.write_text("relation\tpredicate\tnoun\ndobj\tcure\tбедность\n", "utf-8")
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    status, output, _ = in_subprocess("score", modelless.folder, file, env=env)
    assert status == 0
    assert "cure" in output

"""Rejections and verdicts follow their sentence when its document is edited."""

import pandas as pd
import pytest

from tests.planted import Corpus
from tests.support.tagged import run_with_known_tags

WORDS = ["ignite", "kindle", "kindle", "stoke", "extinguish"]


@pytest.fixture
def update(tmp_path):
    def with_words(words):
        corpus = Corpus()
        for word in words:
            corpus.say("speech", "hatred", "dobj", word)
        corpus.say("other", "bread", "dobj", "eat")
        return run_with_known_tags(corpus.write(tmp_path / "input"), out=tmp_path / "run")

    return with_words


def reject(folder, *numbers):
    hits = ", ".join(f'{{ document = "speech", sentence = {number} }}' for number in numbers)
    (folder / "run/judgement.toml").write_text(f"[reject]\nhits = [{hits}]")


def test_a_rejection_follows_its_text_through_updates(update, tmp_path, capsys):
    paper = update(WORDS)
    reject(tmp_path, 1, 3)  # No question is asked before the update.
    paper = paper.snapshot("paper")
    assert list(update(["cure", *WORDS]).tag().sentence) == [1, 3, 5, 6]
    run = update(["heal", "cure", *WORDS])
    assert list(run.tag().sentence) == [1, 2, 4, 6, 7]
    reject(tmp_path, 1, 3, 2)  # A new entry means today's number.
    assert list(run.tag().sentence) == [1, 4, 6, 7]
    assert list(paper.tag().sentence) == [2, 4, 5]
    assert "do not apply" not in capsys.readouterr().err


def test_one_whose_text_is_gone_is_reported_and_rejects_nothing_else(update, tmp_path, capsys):
    update(WORDS)
    reject(tmp_path, 1)
    assert len(update(["cure", *WORDS[1:]]).tag()) == 5
    assert 'speech, sentence 1 ("They ignite the hatred .")' in capsys.readouterr().err
    assert "ignite" not in set(update([*WORDS[1:], "ignite"]).tag().predicate)


def test_verdicts_follow_their_text_even_if_the_sheet_comes_back_later(update, tmp_path):
    sheet = tmp_path / "sheet.csv"
    update(WORDS).expression_sheet(sheet)
    run, rows = update(["cure", *WORDS]), pd.read_csv(sheet)
    rows.assign(accept=1 - rows.example.str.contains("stoke")).to_csv(sheet)
    run.judge(sheet)
    assert list(run.tag().predicate) == ["cure", "ignite", "kindle", "kindle", "extinguish"]
    assert list(update(["stoke", "heal"]).tag().predicate) == ["heal"]


def test_a_slip_in_the_file_stops_no_update_and_unties_nothing(update, tmp_path):
    update(WORDS)
    reject(tmp_path, 1)
    update(["cure", *WORDS])
    (tmp_path / "run/judgement.toml").write_text("[reject")
    run = update(["heal", "cure", *WORDS])
    reject(tmp_path, 1)
    assert "ignite" not in set(run.tag().predicate)

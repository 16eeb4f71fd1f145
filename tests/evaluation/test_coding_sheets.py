"""Sheets carry the same decisions as the page, both ways."""

import pandas as pd
import pytest

from tests.support.coding import Coder


@pytest.fixture
def sheet(study):
    def written(name, **options):
        study.run.expression_sheet(study.base / name, **{"source": "water", "top": 8} | options)
        return pd.read_csv(study.base / name, dtype=str, keep_default_na=False)

    return written


def hand_in(study, command, rows, name="anna.csv", **options):
    rows.to_csv(study.base / name, index=False, **options)
    status, _, notes = command("judge", study.folder, study.base / name)
    assert status == 0, notes
    return notes


def test_corrections_and_added_words_in_a_sheet_count(study, sheet, command):
    rows = sheet("blank.csv", source="disease").assign(accept="1")
    assert list(rows) == "item before example after word source target accept comment".split()
    assert set(rows.before) == {"They ignite the hatred ."} and set(rows.target) == {"poverty"}
    rows.loc[0, ["source", "comment"]] = "Flames", "fiery"
    rows.loc[1, ["target", "accept"]] = "none", "?"
    rows.loc[2, "accept"] = "0"
    rows.loc[3, "source"] = "desease"
    beside = rows.loc[4].to_dict() | {"word": "They", "source": "person", "target": "none"}
    quoted = {"example": "They cure the **poverty** .", "source": "weight", "accept": "1"}
    absent = rows.loc[5].to_dict() | {"word": "heal"}
    rows = pd.concat([rows, pd.DataFrame([beside, quoted, absent])]).fillna("")
    notes = hand_in(study, command, rows, sep=";")

    assert "stored 9 new decisions by anna, 2 with another source or target and 2 on added" in notes
    assert "line 5: there is no source domain 'desease'. Did you mean disease?" in notes
    assert "line 12: 'heal' is not in its sentence" in notes
    coded = study.run.tag().query("verdict != ''")
    assert coded.source.value_counts().to_dict() == {
        "disease": 5,
        "fire": 1,
        "person": 1,
        "weight": 1,
    }
    assert coded.query("source == 'fire'").comment.tolist() == ["fiery"]
    assert coded.query("verdict == 'borderline'").noun.tolist() == [""]
    assert "stored 0 new" in hand_in(study, command, rows, sep=";")


def test_the_page_and_a_sheet_share_one_store(study, sheet, command):
    anna = Coder(study.workbench(), "Anna")
    route = anna.workbench.sample("Anna", "?source=water&size=8")["link"]
    items = anna.items(route)
    anna.decide(items[0], "accepted", source="weather", comment="=1+1")
    anna.decide(items[1], "accepted")
    name = route.partition("=")[2]
    assert not sheet("ben.csv", sample=name).accept.any()
    rows = sheet("mine.csv", sample=name, coder="anna")
    assert rows.loc[0, ["source", "accept", "comment"]].tolist() == ["weather", "1", "'=1+1"]

    anna.decide(items[1], "rejected")  # after the sheet was written, so its row is out of date
    rows.loc[2, "accept"] = "0"
    assert "stored 1 new decisions by Anna" in hand_in(study, command, rows, "mine.csv")
    words = [item["words"][item["focus"]] for item in anna.items(route)]
    assert [word.get("verdict") for word in words[:4]] == ["accepted", "rejected", "rejected", None]


def test_a_sheet_replaces_only_what_it_said_itself(study, sheet, command):
    water = sheet("water.csv").assign(accept="0")
    hand_in(study, command, water)
    hand_in(study, command, sheet("fire.csv", source="fire").assign(accept="0"))
    assert len(study.run.decisions()) == 16
    water.loc[:4, "accept"] = ""
    hand_in(study, command, water)
    assert len(study.run.decisions()) == 11


def test_a_fault_in_one_sheet_stores_nothing_of_any(study, sheet, command):
    rows = sheet("blank.csv")
    for name, cell in ("good.csv", "1"), ("bad.csv", "perhaps"):
        rows.assign(accept=cell).to_csv(study.base / name)
    status, _, notes = command(
        "judge", study.folder, study.base / "good.csv", study.base / "bad.csv"
    )
    assert status == 2 and "bad.csv, line 2" in notes and study.run.decisions().empty

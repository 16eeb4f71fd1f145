import json
import re
import shutil

import pytest

import metaphor
from tests.support.corpora import rows, write

A, B = "The debt of the town grows with each year.", "Prices rose again in the spring."


@pytest.fixture
def parse(in_process, tmp_path):
    for folder, text in ("a", A), ("b", B):
        write(tmp_path / folder / "1.txt", text)

    def run(*names):
        done = metaphor.parse([tmp_path / n for n in names], lang="en", out=tmp_path / "p")
        content = "".join(path.read_text() for path in (tmp_path / "p").glob("*.conllu"))
        return done, sorted(re.findall(r"# sent_id = (.*)-\d+\n# text = (.*)", content))

    return run


def test_another_input_with_the_same_file_names_replaces_nothing(parse, extract, tmp_path):
    parse("a")
    assert parse("b")[1] == [("1", A), ("b/1", B)]
    for names in ["a"], ["b"], ["a", "b"]:
        done, held = parse(*names)
        assert (done["parsed"], held) == (0, [("1", A), ("b/1", B)])
    assert rows(extract(tmp_path / "p"), "documents", "id", "folder") == [("1", "a"), ("b/1", "b")]

    write(tmp_path / "b/1.txt", "Wages fell.")
    done, held = parse("b")
    assert (done["replaced"]["examples"], held) == (["b/1.txt"], [("1", A), ("b/1", "Wages fell.")])


def test_a_deleted_input_keeps_its_parse_and_a_moved_one_is_known_by_its_text(parse, tmp_path):
    parse("a")
    (tmp_path / "a").rename(tmp_path / "moved")
    assert parse("b")[1] == [("1", A), ("b/1", B)]
    assert parse("moved")[0]["parsed"] == 0
    write(tmp_path / "moved/1.txt", f"{A} Wages fell.")
    assert parse("moved")[1] == [("1", A), ("1", "Wages fell."), ("b/1", B)]


def test_a_folder_whose_receipts_name_no_source(parse, tmp_path):
    parse("a")
    for path in (tmp_path / "p/.receipts").iterdir():
        receipt = json.loads(path.read_text())
        receipt["documents"] = [["0" * 20, name] for _, name, _ in receipt["documents"]]
        path.write_text(json.dumps(receipt))
    assert parse("b")[1] == parse("a")[1] == [("1", A), ("b/1", B)]


def test_shards_that_lost_their_receipts_are_not_deleted_by_another_input(parse, tmp_path):
    parse("a")
    shutil.rmtree(tmp_path / "p/.receipts")
    assert sorted(text for _, text in parse("b")[1]) == [B, A]

from concurrent.futures import ThreadPoolExecutor

import pytest

from metaphor.errors import MetaphorError
from metaphor.store import decisions
from metaphor.store.decisions import add_change, read_changes
from metaphor.store.folder import RunFolder


def numbers(folder):
    return [change["entries"][0]["number"] for change in read_changes(folder)]


def test_writers_side_by_side_lose_nothing_while_files_are_gathered(tmp_path, monkeypatch):
    monkeypatch.setattr(decisions, "_GATHERED_FROM", 7)
    folder = RunFolder(tmp_path)

    def write(coder):
        for number in range(30):
            add_change(folder, coder, [{"number": number}])
            own = [c for c in read_changes(folder) if c["coder"] == coder]
            assert [c["entries"][0]["number"] for c in own] == list(range(number + 1))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, "abc"))
    assert len(read_changes(folder)) == 90
    assert len(list((tmp_path / "decisions").iterdir())) < 12


def test_a_kill_while_gathering_counts_no_change_twice(tmp_path, monkeypatch):
    def killed(url):
        if not url.rpartition("/")[2].startswith("."):
            raise KeyboardInterrupt

    monkeypatch.setattr(decisions, "_GATHERED_FROM", 3)
    monkeypatch.setattr(decisions.paths, "remove", killed)
    folder = RunFolder(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        for number in range(3):
            add_change(folder, "a", [{"number": number}])
    assert len(list((tmp_path / "decisions").iterdir())) == 4
    assert numbers(folder) == [0, 1, 2]


def test_a_change_is_kept_once_and_in_order_whatever_the_clock_says(tmp_path, monkeypatch):
    folder = RunFolder(tmp_path)
    for _ in range(2):
        add_change(folder, "a", [{"number": 1}], "sent twice")
    monkeypatch.setattr(decisions.time, "time", lambda: 0.0)
    add_change(folder, "a", [{"number": 2}])
    assert numbers(folder) == [1, 2]


def test_an_unfinished_file_is_passed_over_and_a_damaged_one_is_named(tmp_path):
    add_change(folder := RunFolder(tmp_path), "a", [{"number": 1}])
    (tmp_path / "decisions/.draft-1").write_text("[{")
    (tmp_path / "decisions/2.json").write_text("")
    assert numbers(folder) == [1]
    (tmp_path / "decisions/2.json").write_text("[{")
    with pytest.raises(MetaphorError, match=r"2\.json is damaged"):
        read_changes(folder)

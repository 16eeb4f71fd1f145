"""What report.html holds, what it leaves out, and when it is written."""

import base64
import gzip
import json
import re

import pytest

from metaphor.report import packing
from metaphor.report.views import methods
from tests.support.coding import LEAD, Coder, archive_corpus

REPORT = {"report.write": True}


def entries(file):
    text = file.read_text("utf-8")
    found = {"findings": json.loads(re.search(r'id="index">(.*?)</script>', text)[1])["findings"]}
    for shelf in re.findall(r'class="shelf">(.*?)</script>', text):
        found |= json.loads(gzip.decompress(base64.b64decode(shelf)))
    return found


def contents(file):
    return json.dumps(entries(file))


def test_every_link_leads_to_a_view_and_every_concordance_is_whole(archive):
    found = entries(archive.folder / "report.html")
    links = set(re.findall(r'"link": "(.*?)"', json.dumps(found)))
    assert len(links) > 80 and links <= found.keys()
    for view in (view for route, view in found.items() if route.startswith("sentences")):
        assert len(view["lines"]) == view["figures"][0][1] and "note" not in view


def test_a_cut_concordance_says_so_and_has_only_its_own_sentences(study, monkeypatch):
    monkeypatch.setattr(packing, "_LINES", 20)
    monkeypatch.setattr(packing, "_OF_A_FINDING", 2)
    study.run.report()
    found = entries(study.folder / "report.html")
    assert re.search(r"clearest \d+ of these \d+ hits", found["sentences"]["note"])
    lines = found["sentences?source=water&target=migrant&where=party%3DBlue"]["lines"]
    assert lines and all("Blue" in found[f"line/{line:07}"][3] for line in lines)
    assert all(view["lines"] for route, view in found.items() if route.startswith("sentences"))


def test_sentences_stay_out_and_so_does_metadata_that_nobody_asked_for(study, command):
    file, leaks = study.folder / "report.html", f"They |Writer|Post|Red|@paper|{LEAD}|Anna|private"
    anna = Coder(study.workbench(), "Anna")
    anna.decide(anna.items("code?source=fire")[0], "accepted", comment="private")
    study.run.report()
    assert set(re.findall(leaks, contents(file))) == {"They ", "Writer", "Post", "Red"}

    assert command("report", study.folder, "--no-sentences")[0] == 0
    file.unlink()
    assert command("report", study.folder)[0] == 0
    assert not re.search(leaks, contents(file))
    study.update(archive_corpus(["hope dobj kindle"]), settings=REPORT)
    study.run.snapshot("paper").report()
    study.run.report(study.base / "other.html", by="party")
    assert not re.search(leaks, contents(file) + contents(study.folder / "report-paper.html"))
    assert set(re.findall(leaks, contents(study.base / "other.html"))) == {"Red"}
    assert command("report", study.folder, "--sentences")[0] == 0
    assert "They " in contents(file)


def test_a_field_with_one_value_is_explained_and_an_update_keeps_the_fields(study, command):
    file = study.folder / "report.html"
    assert command("report", study.folder, "--by", "country", "--by", "Outlet")[0] == 0
    assert "'country' has 1 value" in contents(file)
    before = file.read_bytes()
    study.update(archive_corpus(["hope dobj kindle"]), settings=REPORT)
    assert file.read_bytes() != before and "groups?by=outlet" in entries(file)
    assert "By party" not in contents(file)


def test_it_names_no_folder_and_replaces_no_other_file(archive, command, tmp_path):
    text = contents(archive.folder / "report.html")
    assert "metadata.csv" in text and archive.base.parent.name not in text
    (thesis := tmp_path / "thesis.html").write_text("years of work")
    assert "is not a report" in command("report", archive.folder, "--out", thesis)[2]
    assert thesis.read_text() == "years of work"


def test_an_update_writes_it_only_when_it_is_out_of_date(study):
    def written():
        study.update(settings=REPORT)
        return (study.folder / "report.html").stat().st_mtime_ns

    first = written()
    assert written() == first
    (study.folder / "judgement.toml").write_text('[concepts]\nhatred = "ill will"')
    assert written() != first and "ill will" in contents(study.folder / "report.html")


@pytest.mark.parametrize(
    "folder",
    [
        "/home/ada/My Texts/a b/",
        "~/a/",
        "s3://bucket/a/",
        "C:/Users/ada/",
        "C:\\Users\\Ada L\\",
        "\\\\host\\share\\",
    ],
)
def test_no_spelling_of_a_folder_is_shown(folder):
    assert methods.without_folders(f"read {folder}meta.csv, 1/2") == "read meta.csv, 1/2"


def test_the_search_finds_a_topic_that_has_no_page(study, monkeypatch):
    monkeypatch.setitem(packing._VIEWS, "topic", (0, 0))
    study.run.report()
    found = entries(study.folder / "report.html")
    lines = found[found["words"]["migrant"]]["lines"]
    assert len(lines) == len(study.run.tag(target="migrant", concept=True)) == 36

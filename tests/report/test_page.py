import base64
import gzip
import json
import re
from pathlib import Path

import pytest
from lxml import etree

import metaphor
from tests.planted import csv_rows, generate
from tests.support.browser import download
from tests.support.corpora import write


def visit(page, folder, route="", file="report.html"):
    page.goto(f"{(folder / file).as_uri()}#/{route}")
    page.locator(f"main[data-route='#/{route}']").wait_for()


def part(page, title):
    return page.locator("section").filter(has=page.get_by_role("heading", name=title, exact=True))


def saved_rows(page, title):
    return csv_rows(download(page, part(page, title).get_by_role("button", name="as CSV")))


def contents(file):
    """All that the file says: its plain text, and its packed views."""
    text = Path(file).read_text("utf-8")
    shelves = re.findall(r'class="shelf">(.*?)</script>', text)
    views = [gzip.decompress(base64.b64decode(shelf)).decode() for shelf in shelves]
    return re.search(r'id="index">(.*?)</script>', text)[1], *views


def test_it_opens_on_the_findings_and_one_opens_into_its_concordance(page, planted):
    visit(page, planted.folder)
    first = planted.run.mappings().iloc[0]
    assert page.locator(".lead").inner_text().startswith("40 documents of 26,")
    assert page.locator("h3").all_inner_texts() == list(planted.run.mappings().name)
    page.get_by_role("link", name=first["name"]).click()
    rows = saved_rows(page, "Concordance")
    assert len(rows) == min(100, first["count"])
    for row in rows:
        sentence = planted.corpus.sentences[row["document"]][int(row["number"]) - 1]
        assert row["sentence"].replace("**", "") == sentence
    assert {w.lower() for w in page.locator("mark.target").all_inner_texts()} <= set(first.nouns)
    assert {w.lower() for w in page.locator("mark.source").all_inner_texts()} <= set(
        first.predicates
    )
    assert sum(int(row["hits"]) for row in saved_rows(page, "Nouns")) == first["count"]


def test_the_keyboard_alone_finds_a_word_and_its_sentences(page, debates):
    visit(page, debates.folder)
    for key in "Tab", "Tab":
        page.keyboard.press(key)
    page.keyboard.type("Hatred\n")
    part(page, "As a target").wait_for()
    for _ in range(10):
        if page.evaluate("document.activeElement.textContent") != "HATRED AS FIRE":
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    part(page, "Concordance").wait_for()
    assert page.url.endswith("#/mapping/fire/hatred")
    assert f"{debates.total('hatred')} tagged expressions" in page.locator(".lead").inner_text()
    page.go_back()
    page.get_by_role("combobox").fill("ignite")
    page.keyboard.press("Enter")
    assert saved_rows(page, "As a source")[0]["mapping"] == "HATRED AS FIRE"
    visit(page, debates.folder, "word/hatrid")
    assert "such as hatred" in page.locator(".lead").inner_text()


def test_its_numbers_are_those_of_the_commands(page, debates):
    visit(page, debates.folder, "mapping/disease/poverty")
    expected = debates.run.trends(source="disease", target="poverty", concept=True)
    shown = saved_rows(page, "Over time")
    for name in "rate", "low", "high", "tokens":
        values = [float(row[name] or "nan") for row in shown]
        assert values == pytest.approx(list(expected[name]), rel=1e-3, nan_ok=True)
    visit(page, debates.folder, "trends")
    movers = saved_rows(page, "What rises and falls most")
    assert [float(row["change"]) for row in movers] == pytest.approx(
        list(debates.run.trends().change), 1e-3
    )
    visit(page, debates.folder, "groups/party")
    (row,) = saved_rows(page, "What one group uses more than the others")
    assert float(row["ratio"]) == pytest.approx(debates.run.compare(by="party").ratio[0], 1e-3)


def test_every_kind_of_view_fits_a_phone_and_saves_its_figures(page, debates):
    page.set_viewport_size({"width": 360, "height": 740})
    for route in "findings flow concepts trends groups methods word/hatred source/fire".split():
        visit(page, debates.folder, route)
        for figure in page.locator(".figure").all():
            figure.locator("svg").first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, route
    visit(page, debates.folder, "flow")
    picture = download(page, part(page, "The main flows").get_by_role("button", name="as SVG"))
    assert {"FIRE", "HATRED"} <= set(etree.fromstring(picture.encode()).itertext())


def test_the_hierarchy_can_be_walked_down_and_up(page, planted):
    levels = planted.run.table("concepts").level.max()
    visit(page, planted.folder, f"concepts/{levels}")
    for level in range(levels, 0, -1):
        page.locator("section").first.locator("td a").first.click()
        page.get_by_role("link", name=f"level {level}", exact=True).wait_for()
    page.locator(".lead a").last.click()
    page.get_by_role("link", name="level 2", exact=True).wait_for()


def test_every_link_leads_to_a_view(debates, planted):
    for run in debates, planted:
        index, *shelves = contents(run.folder / "report.html")
        routes = {"findings", *(route for shelf in shelves for route in json.loads(shelf))}
        links = set(re.findall(r'"link": ?"(.*?)"', "".join([index, *shelves])))
        assert len(links) > 100 and links <= routes


def test_corpus_text_stays_text(page, in_process, tmp_path):
    noun, name = "<img/src=x/onerror=alert(1)>ё</script>", "=cmd|<b>x</b>"
    corpus = generate(12).conllu.replace("resentment", noun).replace("speech-0-", name)
    folder = tmp_path / "<i>run"
    metaphor.run(write(tmp_path / "a.conllu", corpus), out=folder, lang="en", vectors="corpus")
    page.on("dialog", lambda dialog: page.faults.append(dialog.message))
    visit(page, folder)
    assert page.locator(".name").inner_text().endswith("<i>run")
    page.get_by_role("combobox").fill(noun)
    page.keyboard.press("Enter")
    page.get_by_role("heading", name=noun).wait_for()
    page.locator(".lead a").first.click()  # Its concept's figure has it as a label.
    page.locator(".figure svg").first.wait_for()
    assert "<img/src=x" in page.locator(".figure").last.text_content()
    assert page.locator("main img, main b, header i").count() == 0
    visit(page, folder)
    assert all(
        row["document"].startswith("'=cmd") for row in saved_rows(page, "The strongest metaphors")
    )


def test_sentences_can_be_left_out_and_stay_out(page, planted, command, tmp_path):
    planted.rerun(tmp_path / "run")
    file = tmp_path / "run/report.html"
    assert '"pieces"' in "".join(contents(file))
    assert command("report", tmp_path / "run", "--no-sentences")[0] == 0
    before = file.read_bytes()
    planted.rerun(tmp_path / "run", seed=1)
    assert file.read_bytes() != before
    assert not re.search(r'"pieces"|They | will ', "".join(contents(file)).split('"methods"')[0])
    visit(page, tmp_path / "run")
    page.locator("h3 a").first.click()
    assert saved_rows(page, "Places")[0]["document"].startswith("speech")


def test_a_report_names_no_folder_and_replaces_no_other_file(planted, command, tmp_path):
    text = "".join(contents(planted.folder / "report.html"))
    assert "metadata.csv" in text and planted.file.parent.name not in text
    thesis = write(tmp_path / "thesis.html", "years of work")
    assert "is not a report" in command("report", planted.folder, "--out", thesis)[2]
    assert thesis.read_text() == "years of work"


def test_an_update_writes_the_report_only_when_it_is_out_of_date(modelless, tmp_path):
    def written():
        modelless.rerun(tmp_path / "run")
        return (tmp_path / "run/report.html").stat().st_mtime_ns

    first = written()
    assert written() == first
    write(tmp_path / "run/judgement.toml", '[concepts]\nhatred = "ill will"')
    assert written() != first and "ILL WILL" in "".join(contents(tmp_path / "run/report.html"))

"""The page in Chromium: as a file, and against the real server."""

import pytest
from lxml import etree
from playwright.sync_api import expect

from tests.planted import csv_rows
from tests.support.browser import download
from tests.support.coding import Study, archive_corpus

TABS = "findings topics sources trends groups concepts sentences methods".split()
MAPPING = "mapping?source=fire&target=hatred"


def visit(page, address, route="findings"):
    page.goto(f"{address}#/{route}")
    page.locator(f"main[data-route='{route}']").wait_for()


def turn_to(page, route):
    visit(page, page.url.partition("#")[0], route)


def part(page, title):
    return page.locator("section").filter(has=page.get_by_role("heading", name=title, exact=True))


def heading(page, text):
    expect(page.locator("h1")).to_have_text(text)


def start_coding(page, name, route):
    turn_to(page, route)
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")
    page.locator(".passage").wait_for()


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


@pytest.fixture
def report(archive):
    return (archive.folder / "report.html").as_uri()


def test_a_report_leads_from_a_search_to_exactly_the_sentences_of_a_number(page, report):
    visit(page, report)
    for key in "Tab", "Tab":
        page.keyboard.press(key)
    page.keyboard.type("MIGRANT\n")
    heading(page, "migrant")
    part(page, "By party").get_by_role("row", name="Blue").get_by_role("link").click()
    heading(page, "MIGRANT as WATER · party=Blue")
    rows = csv_rows(download(page, page.get_by_role("button", name="as CSV")))
    assert len(rows) == 12 and all(
        "Blue" in row["place"] and "**wave**" in row["sentence"] for row in rows
    )
    page.get_by_role("combobox").fill("migrnat")
    page.keyboard.press("Enter")
    expect(page.locator(".lead")).to_contain_text("Did you mean migrant")


def test_a_point_leads_to_its_sentences_and_back_returns_to_the_place(served_page, archive, serve):
    page = served_page
    visit(page, serve(archive.folder), "topics")
    turn_to(page, MAPPING)
    part(page, "Over time").get_by_text("As a table").click()
    point = part(page, "Over time").locator(".point").nth(3)
    point.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    point.click(force=True)
    heading(page, "HATRED as FIRE · year=2003")
    assert page.locator(".lines li").count() == len(
        archive.run.tag(source="fire", target="hatred", where="year=2003", concept=True)
    )
    page.locator(".lines small a").first.click()
    expect(page.locator(".here mark.source")).to_have_count(1)
    page.go_back()
    heading(page, "HATRED as FIRE · year=2003")
    page.go_back()
    page.locator(f"main[data-route='{MAPPING}'] details[open]").wait_for()
    assert page.evaluate("scrollY") == top > 0

    turn_to(page, "sentences")
    page.get_by_label("Metaphorical word").press_sequentially("Drowned")
    page.keyboard.press("Enter")
    assert len(csv_rows(download(page, page.get_by_role("link", name="Export all 12")))) == 12


def test_every_kind_of_view_fits_a_phone_and_saves_its_figures(served_page, archive, serve):
    page = served_page
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, serve(archive.folder, coder="Anna"))
    for route in *TABS, MAPPING, "document?document=d00", "coding", "code", "topic?target=hatred":
        turn_to(page, route)
        page.locator(".passage" if route == "code" else "section").first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), route
    for title in "In whose terms it is spoken of", "By party", "Over time":
        picture = download(page, part(page, title).get_by_role("button", name="as SVG"))
        assert {"FIRE", "PLANT"} <= set(etree.fromstring(picture.encode()).itertext())


def test_a_selection_is_coded_by_keyboard_in_two_tabs(served_page, study, serve):
    page, route = served_page, "code?source=water&sort=text"
    visit(page, serve(study.folder))
    start_coding(page, "Anna", route)
    other = page.context.new_page()
    visit(other, page.url.partition("#")[0], "code?source=disease")
    other.locator(".passage").wait_for()

    page.keyboard.type("a")
    page.keyboard.press("Shift+A")
    page.keyboard.type("u")
    page.keyboard.press("Shift+R")  # every drowning
    expect(page.locator(".progress")).to_contain_text("13 of 36")
    other.keyboard.type("b")
    page.keyboard.type("sweat\n")
    page.keyboard.type("cstormy\n")
    page.keyboard.type("tno\n")
    page.keyboard.press("Enter")
    page.keyboard.type("ru")
    expect(page.locator(".said")).to_have_text("Undone")
    saved(page), saved(other)

    coded = study.run.tag().query("verdict != ''").set_index("source")
    assert coded.verdict.to_dict() == {
        "water": "accepted",
        "weather": "accepted",
        "disease": "borderline",
    }
    assert coded.loc["weather", ["noun", "comment"]].tolist() == ["", "stormy"]
    assert set(study.run.tag(source="water").predicate) == {"wave"}
    page.reload()
    expect(page.locator(".progress")).to_contain_text("13 of 35")


def test_a_miss_is_marked_and_a_disagreement_is_settled(served_page, study, serve):
    page = served_page
    visit(page, serve(study.folder))
    start_coding(page, "Anna", "code?target=hope&only=1&order=likely")
    page.keyboard.type("aforce\n\n")
    saved(page)
    assert study.run.tag(source="force").marked.tolist() == ["They **crush** the **hope** ."]

    page.locator("#coder").click()
    page.get_by_label("Your name").fill("Ben")
    page.keyboard.press("Enter")
    expect(page.locator(".kicker")).to_have_text("Coding as Ben")
    expect(page.locator(".progress")).to_contain_text("0 of 24")
    page.keyboard.press("Enter")  # Ben reads past it.
    turn_to(page, "coding")
    page.get_by_role("button", name="Show all coders together").click()
    page.get_by_role("link", name="Settle 1").click()
    expect(page.locator(".opinions li")).to_have_text(["AnnaacceptedFORCE → hope", "Benrejected"])
    page.keyboard.type("r")
    expect(page.locator(".finished")).to_contain_text("All done")
    saved(page)
    assert study.run.tag(source="force").empty


def test_decisions_wait_in_the_tab_while_the_server_is_away(served_page, study, serve):
    page = served_page
    visit(page, serve(study.folder, coder="Anna"), "code?source=water")
    page.locator(".passage").wait_for()
    # In the page, since the browser's own blocking can begin a request too late.
    page.evaluate("""() => {
        const real = fetch;
        window.away = true;
        window.fetch = (path, options) => away && path === "decide"
            ? Promise.reject(new TypeError("Failed to fetch")) : real(path, options);
    }""")
    page.keyboard.type("rr")
    expect(page.locator("#warning")).to_contain_text("This tab keeps your decisions")
    assert study.run.decisions().empty
    page.evaluate("away = false")
    saved(page)
    assert len(study.run.tag(source="water")) == 34


def test_corpus_text_stays_text(served_page, serve, tmp_path):
    page, noun = served_page, "<img/src=x/onerror=alert(1)>😀ё</script>"
    corpus = archive_corpus(every=[f"{noun} genitive flame"])
    for facts in corpus.metadata.values():
        facts["party"] = f"=<b>{facts['party']}</b>"
    (study := Study(tmp_path / "study")).update(corpus, settings={"report.write": True})
    page.on("dialog", lambda dialog: page.faults.append(dialog.message))
    for address in (study.folder / "report.html").as_uri(), serve(study.folder, coder="<i>"):
        visit(page, address, "sources")
        expect(page.locator(".figure")).to_contain_text("<IMG/SRC=X")
        page.get_by_role("combobox").fill(noun)
        page.keyboard.press("Enter")
        heading(page, noun)
        rows = csv_rows(download(page, part(page, "By party").get_by_role("button", name="as CSV")))
        assert {row["party"] for row in rows} == {"'=<b>Red</b>", "'=<b>Blue</b>"}
        assert page.locator("main img, tbody th b, header i").count() == 0
    page.get_by_role("link", name="Code them").click()
    expect(page.locator(".passage .sentence")).to_contain_text(noun)
    assert page.locator("main img").count() == 0

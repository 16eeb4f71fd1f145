import json
from collections import Counter
from http.server import BaseHTTPRequestHandler
from itertools import product

import pytest

from metaphor import MetaphorError, study
from metaphor.study.design import load_study
from tests.support.browser import download
from tests.support.corpora import write
from tests.support.servers import serving

CONDITIONS = list(product((-20, -10, 10, 20), repeat=2))
NEXT = "Start again for another participant"


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def enrol(page, url, native="English"):
    page.goto(url)
    for label in "English", "Continue", "I am an adult and agree to take part", native:
        press(page, label)


def hurry(page, trials):
    """Answers by the sphere's motion, without waiting for it."""
    page.evaluate(
        """async (trials) => {
          for (let done = 0; done < trials; done++) {
            document.querySelector("button").click();
            document.getAnimations()[0].finish();
            await new Promise((later) => setTimeout(later));
            const right = new DOMMatrix(getComputedStyle(sphere).transform).e > 0;
            [...document.querySelectorAll("button")]
              .find((b) => b.textContent === (right ? "Improved" : "Worsened")).click();
          }
        }""",
        trials,
    )


def test_from_the_first_screen_to_the_analysed_file(page, tmp_path):
    enrol(page, f"file://{study.build(out=tmp_path)}")
    frame, seen = page.locator("#frame").bounding_box(), []
    assert (frame["width"], frame["height"]) == (1200, 700)

    def sphere():
        box = page.locator("#sphere").bounding_box()
        assert box["width"] == pytest.approx(box["height"], abs=0.01)
        assert box["y"] + box["height"] / 2 == pytest.approx(frame["y"] + 350, abs=0.01)
        return box["x"] + box["width"] / 2 - frame["x"] - 600, box["width"]

    for number in range(16):
        assert sphere() == (0, 64)
        press(page, "Show the change")
        if number:
            page.evaluate("document.getAnimations()[0]?.finish()")
        else:  # Once in real time: there is nothing to answer while it moves.
            page.evaluate("document.getAnimations()[0].pause()")
            page.evaluate("document.getAnimations()[0].currentTime = 500")
            halfway = sphere()
            assert page.get_by_role("button").count() == 0
            page.evaluate("document.getAnimations()[0].play()")
        page.get_by_text("Has the economy improved or worsened?").wait_for()
        shift, width = sphere()
        if not number:
            assert halfway == pytest.approx((shift / 2, (64 + width) / 2), abs=0.01)
        seen.append((round(shift / 12, 1), round(100 * (width / 64 - 1), 1)))
        press(page, "Improved" if shift > 0 else "Worsened")
        if number == 7:
            page.reload()
            press(page, "That was me: carry on")
            assert page.locator("#count").inner_text() == "9 / 48"
    assert sorted(seen) == CONDITIONS
    hurry(page, 32)
    page.reload()
    record = json.loads(download(page, page.get_by_role("button", name="Save my answers")))
    order = [(trial["displacement"], trial["size"]) for trial in record["trials"]]
    assert order[:16] == seen != order[16:32] and Counter(order) == dict.fromkeys(CONDITIONS, 3)
    assert record["simulated"] is False

    write(tmp_path / "answers/real.json", json.dumps(record))
    found = study.analyse(tmp_path / "answers")
    assert list(found.conflict_trials.improved) == [1, 0]
    assert not found.simulated and "two languages" in found.unfitted
    press(page, NEXT)
    page.get_by_role("button", name="English").wait_for()


def test_the_shuffle_favours_no_order(page, tmp_path):
    page.goto(f"file://{study.build(out=tmp_path)}")
    orders = Counter(page.evaluate("Array.from({length: 60000}, () => shuffled([1, 2, 3]).join())"))
    assert len(orders) == 6 and all(9400 < count < 10600 for count in orders.values())


def test_spanish_own_wording_and_declining(page, tmp_path):
    settings = write(
        tmp_path / "s.toml", '[text.en]\ntopic = "x"\n[text.es]\ntopic = "</script><b>la paz"'
    )
    page.goto(f"file://{study.build(settings, out=tmp_path)}?lang=es")
    assert "cambios en </script><b>la paz." in page.locator("main").inner_text()
    press(page, "Continuar")
    press(page, "No quiero participar")
    assert "No se ha registrado nada" in page.locator("main").inner_text()
    assert page.evaluate("localStorage.length") == 0
    press(page, "Volver")
    page.get_by_role("button", name="Continuar").wait_for()


def copies(page, url):
    page.goto(f"{url}?copies")
    return json.loads(download(page, page.get_by_role("button", name="Save them all")))


def test_the_next_person_gives_their_own_consent_and_answers(page, tmp_path):
    page.clock.install()
    enrol(page, url := f"file://{study.build(out=tmp_path)}")
    first = page.evaluate("state.record.participant")
    for leave in page.reload, lambda: page.clock.fast_forward(121_000):
        leave()
        assert page.get_by_role("button").all_inner_texts() == [NEXT, "That was me: carry on"]
        press(page, "That was me: carry on")
    page.goto(url)
    for label in NEXT, "English", "Continue", "I am an adult and agree to take part", "English":
        press(page, label)
    assert page.evaluate("state.record.participant") != first
    assert page.locator("#count").inner_text() == "1 / 48"


def test_a_cancelled_download_and_a_stale_tab_lose_no_answers(page, tmp_path):
    enrol(page, url := f"file://{study.build(out=tmp_path)}")
    stale = page.context.new_page()
    stale.goto(url)
    press(stale, "That was me: carry on")
    hurry(page, 48)
    hurry(stale, 1)
    stale.get_by_role("button", name="Save my answers").wait_for()
    page.reload()
    with page.expect_download() as saving:
        press(page, "Save my answers")
    saving.value.cancel()
    press(page, NEXT)
    enrol(page, url)
    hurry(page, 48)
    write(tmp_path / "answers/copies.json", json.dumps(copies(page, url)))
    assert study.analyse(tmp_path / "answers").trials.participant.nunique() == 2
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Erase them")
    assert page.evaluate("localStorage.length") == 0


def test_a_session_is_not_carried_on_under_a_new_topic(page, tmp_path):
    enrol(page, f"file://{study.build(out=tmp_path)}")
    settings = write(tmp_path / "s.toml", '[text.en]\ntopic = "trust"\n[text.es]\ntopic = "la fe"')
    enrol(page, url := f"file://{study.build(settings, out=tmp_path)}")
    hurry(page, 48)
    assert copies(page, url)[0]["asked"]["en"] == ["trust", "Has trust improved or worsened?"]


def test_the_second_click_of_a_double_click_decides_nothing(page, tmp_path):
    page.goto(f"file://{study.build(out=tmp_path)}?lang=en")
    page.get_by_role("button", name="Continue").dblclick()
    for button in page.get_by_role("button").all():
        button.dispatch_event("click", {"detail": 2})
    assert page.get_by_role("button").first.inner_text() == "I am an adult and agree to take part"


def test_a_phone_is_told_before_consent_and_a_laptop_sees_the_whole_motion(page, tmp_path):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(url := f"file://{study.build(out=tmp_path)}?lang=en")
    assert "too small" in page.locator("main").inner_text()
    assert page.get_by_role("button").count() == 0
    page.set_viewport_size({"width": 960, "height": 480})
    enrol(page, url.partition("?")[0])
    box = page.locator("#sphere").bounding_box()
    assert (box["x"], box["width"]) == (480 - 32, 64) and 100 < box["y"] < 380


def test_a_right_to_left_page_records_the_side_that_was_shown(page, tmp_path):
    texts = load_study()["text"]["en"].keys() - {"back", "unfinished", "resume"}
    lines = "".join(f'{key} = "נוסח {key}"\n' for key in texts)
    settings = write(tmp_path / "s.toml", f'languages = ["he"]\n[text.he]\n{lines}')
    page.goto(f"file://{study.build(settings, out=tmp_path)}")
    for key in "go_on", "agree", "language", "play":
        press(page, f"נוסח {key}")
    assert page.evaluate("getComputedStyle(document.body).direction") == "rtl"
    buttons = {key: page.get_by_role("button", name=key) for key in ("improved", "worsened")}
    left = min(buttons, key=lambda key: buttons[key].bounding_box()["x"])
    buttons[left].click()
    assert page.evaluate("state.record.left_answer") == left


class Collector(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.server.target.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.answer([503, 302, 204][len(self.server.target) - 1])

    def do_GET(self):
        self.answer(200)

    def answer(self, status):
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()


def test_answers_are_posted_and_a_failure_loses_nothing(page, tmp_path):
    with serving(Collector, []) as server:
        settings = write(tmp_path / "s.toml", f'post_to = "http://127.0.0.1:{server.server_port}/"')
        page.context.set_offline(False)
        enrol(
            page,
            f"file://{study.build(settings, out=tmp_path)}",
            "Another language, or more than one",
        )
        hurry(page, 48)
        for _ in "an error", "a redirect":
            page.get_by_text("could not be sent").wait_for()
            assert page.get_by_role("button").all_inner_texts() == ["Try again", "Save my answers"]
            press(page, "Try again")
        page.get_by_text("Your answers were sent").wait_for()
        page.reload()
        page.get_by_text("Your answers were sent").wait_for()
    first, _, second = map(json.loads, server.target)
    assert first == second and (len(first["trials"]), first["native_language"]) == (48, "other")
    page.faults[:] = [
        fault for fault in page.faults if not ("127.0.0.1" in fault or "Failed to load" in fault)
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('languages = ["en", "de"]', r"\[text\.de\] lacks language, topic"),
        ('[text.en]\ntopic = "trust"', r"not under \[text\.es\]"),
        ('[text.en]\ntopik = "trust"', "no setting 'topik'"),
        ('[text.de]\ntopic = "x"', "Add it to languages"),
        ('languages = "en"', "write languages like"),
        ('post_to = "http://example.org/a"', "must start with https"),
        ('post_to = "https://me:secret@example.org/a"', "takes no password"),
    ],
)
def test_faulty_settings_are_explained(tmp_path, text, message):
    with pytest.raises(MetaphorError, match=message):
        study.build(write(tmp_path / "s.toml", text), out=tmp_path / "page")


def test_another_page_is_never_replaced(tmp_path):
    write(tmp_path / "index.html", "my home page")
    with pytest.raises(MetaphorError, match="is not a study"):
        study.build(out=tmp_path)

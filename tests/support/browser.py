"""Real Chromium, with the network off."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


def _watched(browser, offline):
    context, faults = (
        browser.new_context(offline=offline, viewport={"width": 1300, "height": 950}),
        [],
    )
    allowed = ("file:", "blob:", "data:", *["http://127.0.0.1:"] * (not offline))
    tab = context.new_page()
    context.set_default_timeout(60_000)
    expect.set_options(timeout=30_000)
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda said: said.type == "error" and faults.append(said.text))
    tab.on("request", lambda asked: asked.url.startswith(allowed) or faults.append(asked.url))
    tab.faults = faults
    yield tab
    context.close()
    assert not faults


@pytest.fixture
def page(browser):
    """A test fails if its page has an error, or asks for anything but its own file."""
    yield from _watched(browser, offline=True)


@pytest.fixture
def served_page(browser):
    """The same, but it may ask the test's own server."""
    yield from _watched(browser, offline=False)


def download(page, button):
    with page.expect_download() as saving:
        button.click()
    return saving.value.path().read_text("utf-8-sig")

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.dashboard import DESKTOP


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, no other test can start an event loop."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as opened,
    ):
        yield opened


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def visit(tab):
    """Every visit must end without an error in the console, and without a request that leaves the folder."""
    trouble, folders = [], []
    listeners = {
        "console": lambda message: trouble.append(message.text),
        "pageerror": lambda error: trouble.append(error),
        "request": lambda request: request.url.startswith(tuple(folders)) or trouble.append(request.url),
    }

    def open_page(reports, fragment="", viewport=DESKTOP, color_scheme="light"):
        folders.append(reports.out.as_uri())
        tab.goto("about:blank")
        tab.set_viewport_size(viewport)
        tab.emulate_media(color_scheme=color_scheme)
        tab.goto((reports.out / "index.html").as_uri() + fragment)
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not trouble

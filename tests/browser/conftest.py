"""The preview and the report in headless Chromium, as a user meets them."""

import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("PIXWELD_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("there is no Chromium: PIXWELD_CHROMIUM may name one")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path, monkeypatch):
    """Yields a function that opens a URL.

    The test fails if the page raises an error, opens a dialog or makes a request to another address.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PIXWELD_CUDA_DRIVER", "no-such-driver.so")
    contexts, problems = [], []

    def open_page(address, **options):
        options = {"viewport": {"width": 1100, "height": 760}, **options}
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        own = (address[: address.rindex("/") + 1], "data:", "blob:")
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []

import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, finsig, demo_lake, tmp_path):
    """Write a report and open it offline. No page may ask for another file, or raise an error."""
    context, problems = browser.new_context(offline=True, viewport={"width": 1280, "height": 800}), []

    def open_page(*arguments, lake=demo_lake, at=""):
        code, out, err = finsig("report", *arguments, "--lake", lake, "--out", tmp_path / "report")
        assert code == 0, err
        page = context.new_page()
        page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        page.goto(f"file://{out.strip()}{at}")
        return page

    yield open_page
    context.close()
    assert problems == []

"""A browser, and the reports that it opens."""

import shutil

import pytest


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page 1280 px wide. The test fails if the page logs anything, opens a dialog or uses the network."""
    page, troubles = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.set_default_timeout(10_000)
    for event in ("console", "pageerror", "dialog", "requestfailed"):
        page.on(event, lambda trouble: troubles.append(trouble))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request))
    yield page
    page.close()
    assert not troubles


@pytest.fixture(params=[1280, 390])
def sized_page(page, request):
    """The page on a desktop, and then on a phone."""
    page.set_viewport_size({"width": request.param, "height": 800})
    return page


@pytest.fixture(scope="session")
def review_url(review_outputs):
    """The report with exact values. Add `#/episode/ID` or the like."""
    return (review_outputs / "report" / "index.html").as_uri()


@pytest.fixture(scope="session")
def bracketed_url(review_outputs):
    """The report on the same episodes with a small budget."""
    return (review_outputs.with_name("bracketed") / "report" / "index.html").as_uri()

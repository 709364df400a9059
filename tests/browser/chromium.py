"""Headless Chromium, and driving the real Neo4j Browser in it."""

import re
from contextlib import contextmanager

from tests.support.programs import find_program

# Not Playwright's `route`: it answers CORS preflights itself, and so hides a server's refusal.
ONLY_LOOPBACK = [
    "--disable-quic",
    "--no-proxy-server",  # A proxy would look up the names itself.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 60_000


def find_chromium():
    return find_program("chromium", "chromium-browser", "google-chrome")


@contextmanager
def loopback_page(executable, **options):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=ONLY_LOOPBACK)
        options = {"viewport": {"width": 1280, "height": 1200}, **options}
        page = browser.new_context(service_workers="block", **options).new_page()
        page.set_default_timeout(PATIENCE_MS)
        yield page
        browser.close()


@contextmanager
def signed_in(executable, url, password, **options):
    with loopback_page(executable, viewport={"width": 1440, "height": 900}, **options) as page:
        page.goto(url)
        page.get_by_test_id("password").fill(password)
        page.get_by_test_id("connect").click()
        welcome = page.get_by_test_id("frame").filter(has_text="Nice to meet you")
        welcome.get_by_title("Close").click()
        yield page


def run(page, command):
    page.locator("#monaco-main-editor").click()
    page.keyboard.insert_text(command)
    page.get_by_test_id("editor-Run").click()


def play(page):
    """Click and run each box of the guide. Yields its text and the frame of its result."""
    guide, frame = page.get_by_test_id("guidesDrawer"), page.get_by_test_id("frame").first
    guide.get_by_test_id("pagination-1").wait_for()
    for tab in guide.get_by_test_id(re.compile("^pagination-")).all():
        tab.click()
        for box in guide.locator("pre.runnable").all():
            box.click(position={"x": 60, "y": 15})
            page.get_by_test_id("editor-Run").click()
            yield box.text_content(), frame
            frame.get_by_title("Close").click()
            frame.wait_for(state="detached")

"""The guide in the real Neo4j Browser, classic and new."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from tests.browser.chromium import find_chromium, loopback_page, play, run, signed_in
from tests.browser.firefox import find_firefox, loopback_firefox
from tests.browser.proxy import certified, proxy
from tests.browser.test_guide_neo4j import fetch, queries_of, saved_queries
from tests.support import own_graph


def test_the_guide_plays_in_neo4j_browser(own, neo4j):
    chromium = find_chromium()
    own.push([4], path="UPBP")
    with (
        own.browse(open=False) as served,
        signed_in(chromium, served.browser_url, neo4j.password) as page,
    ):
        ran, styled, captions = [], [], ""
        for text, frame in play(page):
            if text.startswith(":style"):
                styled.append(text)
                frame.get_by_text("{full name}").wait_for()
            else:
                ran.append(text)
                frame.locator("g.node, td").first.wait_for()
                captions += "".join(frame.locator("g.node text").all_text_contents())
                assert frame.locator("g.node").count() <= 12
            assert not page.locator("img[src=x]").count()
        # The file for the new Browser, through the classic one's reader of the same syntax.
        run(page, ":style reset")
        run(page, f":style {Path(served.style_file).read_text()}")
        page.get_by_test_id("frameContents").first.get_by_text("{full name}").wait_for()
        assert styled == [f":style {served.style_url}"]
        assert ran == queries_of(fetch(served, served.guide_url))
    assert "Nr4" in "".join(captions.split())
    assert own_graph.ODD_NAME[:4] in captions


def test_the_guide_plays_in_firefox(own, neo4j, tmp_path):
    executable = find_firefox()
    with (
        own.browse(4, model="popular", open=False) as served,
        loopback_firefox(executable, tmp_path / "profile") as firefox,
    ):
        firefox.send("Navigate", url=served.browser_url)
        firefox.type("[data-testid=password]", neo4j.password)
        firefox.click("[data-testid=connect]")
        firefox.find("//*[contains(text(), 'Nice to meet you')]")
        for page, box, result in (
            (1, ":style", "//*[@data-testid='frameContents'][contains(., '{full name}')]"),
            (2, "MATCH", "//*[@class='node'][translate(., ' ', '') = 'Nr4']"),
        ):
            firefox.click(f"[data-testid=pagination-{page}]")
            firefox.click(f"//pre[contains(@class, 'runnable')][starts-with(., '{box}')]")
            firefox.click("[data-testid=editor-Run]")
            firefox.find(result)


def test_a_browser_behind_https_on_another_port(own, neo4j, tmp_path):
    chromium, tls = find_chromium(), certified(tmp_path)
    with (
        proxy(urlsplit(neo4j.browser_url).port, tls) as https,
        proxy(neo4j.bolt_port, tls) as bolt,
        own.browse(model="popular", open=False) as unaware,
        own.browse(
            model="popular", browser_url=f"https://localhost:{https}/browser/", open=False
        ) as served,
    ):
        url = served.browser_url.replace("bolt:", "bolt%2Bs:")
        url = url.replace(f"127.0.0.1:{neo4j.bolt_port}", f"127.0.0.1:{bolt}")
        with signed_in(chromium, url, neo4j.password, ignore_https_errors=True) as page:
            boxes = play(page)
            next(boxes)[1].locator("g.node").first.wait_for()
            next(boxes)[1].get_by_text("{full name}").wait_for()

            # A guide that was not told of this Browser refuses it, and its address goes nowhere.
            asked = []
            page.on("request", lambda request: asked.append(request.url))
            run(page, f":guide {unaware.guide_url}")
            page.get_by_text("Remote guide error").wait_for()
        secret = urlsplit(unaware.guide_url).path
        assert {url for url in asked if secret in url} == {unaware.guide_url}
        assert "cmd=guide" in unaware.browser_url


def test_the_new_browser_imports_the_queries(own, neo4j):
    chromium = find_chromium()
    own.push([4], path="UPBP")
    with own.browse(open=False) as served:
        queries = saved_queries(served.queries_file)
    with loopback_page(chromium, viewport={"width": 1920, "height": 1080}) as page:
        page.goto(f"{neo4j.browser_url}preview/?connectURL={neo4j.uri}")
        page.get_by_role("textbox", name="Password").fill(neo4j.password)
        page.get_by_role("button", name="Connect", exact=True).click()
        page.get_by_role("button", name="Cypher panel").click()
        page.locator("input[type=file]").set_input_files(served.queries_file)
        page.get_by_role("treegrid").get_by_role("button", name="Collapse").click()
        for name in queries:
            page.get_by_text(re.compile(rf"^\d\d {name}$")).wait_for()
        page.get_by_text(re.compile(r"^\d\d List$")).click()
        page.get_by_role("button", name="Run", exact=True).first.click()
        page.get_by_text('"pathcount"').first.wait_for()

"""The browser's example of docs/integrating.md, run from a page of another origin."""

import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import Error

PAGE = (Path(__file__).parents[2] / "docs/integrating.md").read_text(encoding="utf-8")


@pytest.fixture
def forum(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        Thread(target=site.serve_forever).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_a_page_of_an_allowed_site_gets_verdicts(forum, start_server, start_chromium):
    server = start_server("--allow-origin", forum)
    example = re.search(r"```js\n(.*?)```", PAGE, re.DOTALL)[1]
    script, addresses = re.subn(r"http://127\.0\.0\.1:\d+", server.url, example)
    assert addresses == 1
    with start_chromium() as browser:
        page = browser.new_page()
        page.goto(forum)
        page.add_script_tag(content=script)
        assert page.evaluate("isToxic('You are a stupid idiot.')") is True
        assert page.evaluate("isToxic('Thank you!')") is False
        with pytest.raises(Error, match="100,000"):
            page.evaluate("isToxic('a'.repeat(100001))")

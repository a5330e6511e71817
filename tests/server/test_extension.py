import re
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

HERE = Path(__file__).parent
EXTENSION = HERE.parent.parent / "extension"
BLURRED = re.compile("blur")
INSULT = "Go away, you stupid idiot."
RECORD_REQUESTS = """() => {
    const original = fetch;
    globalThis.fetch = (url, options) => (sent.push(options.body), original(url, options));
}"""


@pytest.fixture(scope="module")
def forum():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=HERE)) as site:
        threading.Thread(target=site.serve_forever).start()
        yield f"http://127.0.0.1:{site.server_port}/forum.html"
        site.shutdown()


@pytest.fixture(scope="module")
def browser(start_chromium):
    with start_chromium(f"--load-extension={EXTENSION}") as context:
        worker = (
            context.service_workers[0] if context.service_workers else context.wait_for_event("serviceworker")
        )
        worker.evaluate(RECORD_REQUESTS)
        yield context


@pytest.fixture
def worker(browser, server):
    """The extension's service worker, with fresh settings that name the test's server."""
    worker = browser.service_workers[0]
    settings = {"server": server.url, "key": "", "sensitivity": "normal", "sitesOff": []}
    worker.evaluate("settings => (globalThis.sent = [], chrome.storage.local.set(settings))", settings)
    yield worker
    for page in browser.pages[1:]:
        page.close()


@pytest.fixture
def page(browser, worker, forum):
    page = browser.new_page()
    page.goto(forum)
    expect_blurred(page, "#insult")
    return page


def expect_blurred(page, selector):
    expect(page.locator(selector)).to_have_css("filter", BLURRED)


def expect_clear(page, selector):
    expect(page.locator(selector)).to_have_css("filter", "none")


def add_post(page, text, name="added"):
    script = "fields => document.body.prepend(Object.assign(document.createElement('p'), fields))"
    page.evaluate(script, {"textContent": text, "id": name})


def open_popup(page, worker):
    """In a tab behind the page, so that it takes the page for the active tab, as the real popup does."""
    popup = page.context.new_page()
    page.bring_to_front()
    popup.goto(worker.url.replace("background.js", "popup.html"))
    expect(popup.get_by_role("status")).not_to_contain_text("Looking")
    return popup


def badge(worker):
    return worker.evaluate("""async () => {
        const [tab] = await chrome.tabs.query({ active: true });
        return chrome.action.getBadgeText({ tabId: tab.id });
    }""")


def test_only_offensive_posts_are_blurred(page):
    for selector in ("#german", "#markup", "#mixed span", "#shadowed"):
        expect_blurred(page, selector)
    expect_blurred(page.frame_locator("#framed"), "p")
    for selector in ("body", "h1", "#kind", "#mixed", "#reply", "form"):
        expect_clear(page, selector)
    expect(page.locator("img")).to_have_count(0)


def test_a_click_reveals_a_post_as_it_was_and_follows_no_link(page, forum):
    page.locator("#insult a").click()
    expect_clear(page, "#insult")
    assert page.url == forum
    assert page.eval_on_selector("#insult", "p => [p.getAttributeNames(), p.title]") == [
        ["id", "title"],
        "First post",
    ]

    page.eval_on_selector("#insult", "p => p.append(document.createElement('span'))")
    add_post(page, INSULT)
    expect_blurred(page, "#added")
    expect_clear(page, "#insult")
    page.locator("#insult a").click()
    assert page.url.endswith("#followed")


def test_the_keyboard_reveals_a_post(page):
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect_clear(page, "#insult")


def test_posts_are_judged_as_they_scroll_in_arrive_or_change(page, worker):
    assert "Far below" not in str(worker.evaluate("sent"))
    page.locator("#far").scroll_into_view_if_needed()
    expect_blurred(page, "#far")

    page.eval_on_selector(
        "#feed", "(feed, text) => feed.insertAdjacentHTML('beforeend', `<li>${text}`)", INSULT
    )
    expect_blurred(page, "#feed li")
    # Long lists reuse their elements for other posts.
    page.eval_on_selector("#far", "p => p.firstChild.data = 'Have a nice day.'")
    expect_clear(page, "#far")
    page.eval_on_selector("#far", "(p, text) => p.textContent = text", INSULT)
    expect_blurred(page, "#far")


def test_form_fields_are_never_read(page, worker):
    for field in ("input", "textarea", "#editor"):
        page.locator(field).press_sequentially("PRIVATE ")
    page.eval_on_selector("#insult", "p => p.contentEditable = 'true'")
    expect_clear(page, "#insult")
    page.locator("#insult").press_sequentially("PRIVATE ")
    add_post(page, INSULT)
    expect_blurred(page, "#added")

    sent = str(worker.evaluate("sent"))
    assert "Your reply" in sent
    assert "PRIVATE" not in sent


def test_the_switch_turns_one_site_off_and_on(page, worker, forum):
    expect_blurred(page.frame_locator("#framed"), "p")
    switch = open_popup(page, worker).get_by_label("Blur posts on 127.0.0.1")
    worker.evaluate("sent.length = 0")
    switch.uncheck()
    expect_clear(page, "#insult")
    expect_clear(page, "#shadowed")
    expect_clear(page.frame_locator("#framed"), "p")
    assert worker.evaluate("sent") == []

    with page.context.new_page() as other_site:
        other_site.goto(forum.replace("127.0.0.1", "localhost"))
        expect_blurred(other_site, "#insult")
    page.bring_to_front()
    switch.check()
    expect_blurred(page, "#insult")


def test_sensitivity_moves_the_line(page, worker, detector):
    openings = ["That is", "Your idea is", "You are", "This film is", "Honestly, he is", "What you wrote is"]
    words = ["silly", "dumb", "rubbish", "a joke", "stupid", "awful", "clueless", "lazy", "crap", "weird"]
    texts = [
        f"{opening} {word}{end}" for opening in openings for word in words for end in (".", "?", ", lol")
    ]
    scores = dict(zip(texts, detector.score(texts), strict=True))
    add_post(page, next(text for text in texts if 0.2 < scores[text] < detector.threshold), "doubtful")
    add_post(page, next(text for text in texts if detector.threshold < scores[text] < 0.85), "mild")
    expect_blurred(page, "#mild")
    expect_clear(page, "#doubtful")

    popup = open_popup(page, worker)
    popup.get_by_label("High").check()
    expect_blurred(page, "#doubtful")
    popup.get_by_label("Low").check()
    expect_clear(page, "#mild")
    expect_clear(page, "#doubtful")
    expect_blurred(page, "#insult")


def test_a_server_and_its_key_are_set_in_the_popup(page, worker, keyed_server):
    popup = open_popup(page, worker)
    popup.get_by_label("Server", exact=True).fill(f"{keyed_server.url}/")
    popup.get_by_role("button", name="Save").click()
    expect(popup.get_by_role("status")).to_contain_text("needs its API key")
    popup.get_by_label("API key").fill(keyed_server.key)
    popup.get_by_role("button", name="Save").click()
    expect(popup.get_by_role("status")).to_contain_text("Connected")
    add_post(page, INSULT)
    expect_blurred(page, "#added")


def test_without_a_server_it_says_so_leaves_the_page_alone_and_catches_up(
    browser, worker, forum, start_server, wait_until
):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        port = unanswered.getsockname()[1]
        worker.evaluate("server => chrome.storage.local.set({server})", f"http://127.0.0.1:{port}")
        page = browser.new_page()
        page.goto(forum)
        wait_until(lambda: badge(worker) == "!")
        expect(open_popup(page, worker).get_by_role("status")).to_contain_text("No answer from")
        expect(page.locator("[data-umbrage]")).to_have_count(0)
        expect_clear(page, "#insult")

    start_server("--port", str(port))
    expect_blurred(page, "#insult")
    wait_until(lambda: badge(worker) == "")

import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import Error, expect

FORUMS = Path(__file__).with_name("forums")
EXTENSION = Path(__file__).parents[2] / "extension"
BLURRED = re.compile("blur")
INSULT = "Go away, you stupid idiot."
OWN_ATTRIBUTES = [["id", "title"], "First post"]
RECORD_REQUESTS = """() => {
    const original = fetch;
    globalThis.fetch = (url, options) => (sent.push(options.body), original(url, options));
}"""


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}"
        finally:
            site.shutdown()


@pytest.fixture(scope="module")
def forum():
    with serving(partial(SimpleHTTPRequestHandler, directory=FORUMS)) as site:
        yield f"{site}/plain.html"


@pytest.fixture
def line(server, worker):
    """Stands between the extension and the server, which is away while `line.up` is false."""
    line = SimpleNamespace(up=True)

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if line.up:
                answer = server.request(
                    self.command, self.path, {"Content-Type": "application/json"}, data=body
                )
                self.send_response(answer.status_code)
                self.end_headers()
                self.wfile.write(answer.content)

        do_GET = do_POST = relay

    with serving(Relay) as address:
        worker.evaluate("server => chrome.storage.local.set({server})", address)
        yield line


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
    worker.evaluate("chrome.storage.session.clear()")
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


def settle(page):
    """Waits for the verdicts on all that is on the page now. Posts are judged in the order of arrival."""
    name = f"last{page.locator('[id^=last]').count()}"
    add_post(page, f"Nobody likes you, you brainless moron {name}.", name)
    expect_blurred(page, f"#{name}")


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
    assert page.eval_on_selector("#insult", "p => [p.getAttributeNames(), p.title]") == OWN_ATTRIBUTES

    page.eval_on_selector("#insult", "p => p.append(document.createElement('span'))")
    settle(page)
    expect_clear(page, "#insult")
    page.locator("#insult a").click()
    assert page.url.endswith("#followed")


@pytest.mark.parametrize("software", ["discourse", "mastodon", "phpbb", "reddit", "xenforo"])
def test_on_real_forums_markup_a_post_is_blurred_alone_and_stays_revealed(browser, worker, forum, software):
    page = browser.new_page()
    page.goto(address := forum.replace("plain", software))
    for post in page.locator("[data-offensive]").all():
        expect(post).to_have_css("filter", BLURRED)
    settle(page)
    expect(page.locator("[data-umbrage]:not([data-offensive], [id^=last])")).to_have_count(0)
    assert "PRIVATE" not in str(worker.evaluate("sent"))

    for post in page.locator("[data-offensive]").all():
        post.click()
    assert page.url == address
    page.evaluate("document.body.innerHTML += ''")
    settle(page)
    for post in page.locator("[data-offensive]").all():
        expect(post).to_have_css("filter", "none")


def test_posts_are_blurred_while_the_page_still_waits_for_a_script(browser, worker, forum, wait_until):
    page, held = browser.new_page(), {}
    page.route("**/held.*", lambda route: held.setdefault(Path(route.request.url).suffix, route))
    page.goto(forum.replace("plain", "slow"), wait_until="commit")
    wait_until(lambda: page.locator("#insult").count() and len(held) == 2)
    held[".css"].fulfill(content_type="text/css", body="span { display: block; }")
    expect_blurred(page, "#insult")
    for selector in ("div", "#kind"):
        expect_clear(page, selector)
    assert page.evaluate("document.readyState") == "loading"
    held[".js"].fulfill(content_type="text/javascript", body="")
    expect_blurred(page, "#later")


def test_a_revealed_post_stays_so_while_its_details_tick_but_not_for_new_abuse(page):
    def draw(html):
        page.eval_on_selector("#kind", "(p, html) => p.innerHTML = html", html)
        settle(page)

    draw(f"<b>😀 rowan</b> {INSULT} <span>just now</span> <time>now</time>")
    page.locator("#kind").click()
    for details in ("<span>a minute ago</span> <time>1m</time>", "<span>2 hours ago</span> <i>12 likes</i>"):
        draw(f"<b>😀 rowan</b> {INSULT} {details}")
        expect_clear(page, "#kind")
    for other in (
        "<b>😀 rowan</b> Shut up, moron. <span>just now</span>",
        f"{INSULT} <i>Fuck you, asshole.</i>",
    ):
        draw(other)
        expect_blurred(page, "#kind")

    draw("Shut up, you stupid idiot. (2 minutes ago)")
    page.locator("#kind").click()
    draw("Shut up, you stupid idiot. (10 minutes ago)")
    expect_clear(page, "#kind")


def test_a_blurred_post_that_is_redrawn_never_shows_and_is_revealed_as_it_was(page):
    at_the_next_paint = page.evaluate("""async () => {
        insult.replaceWith(insult.cloneNode(true));
        await new Promise(requestAnimationFrame);
        return getComputedStyle(insult).filter;
    }""")
    assert "blur" in at_the_next_paint
    page.locator("#insult").click()
    assert page.eval_on_selector("#insult", "p => [p.getAttributeNames(), p.title]") == OWN_ATTRIBUTES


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
    settle(page)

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
    assert set(worker.evaluate("sent")) <= {'{"texts":[]}', None}  # the popup's checks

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
    for key, status in (("wrong", "did not accept"), (keyed_server.key, "Connected")):
        popup.get_by_label("API key").fill(key)
        popup.get_by_role("button", name="Save").click()
        expect(popup.get_by_role("status")).to_contain_text(status)
    add_post(page, INSULT)
    expect_blurred(page, "#added")


def test_without_a_server_the_page_and_the_open_popup_say_so_until_it_is_back(
    browser, worker, forum, line, wait_until
):
    line.up = False
    page = browser.new_page()
    page.goto(forum)
    notice = page.get_by_role("alert")
    expect(notice).to_contain_text("Umbrage is not checking this page.The server does not answer.")
    assert "127.0.0.1" not in notice.inner_text()
    expect(page.frame_locator("#framed").get_by_role("alert")).to_have_count(0)
    expect(page.locator("[data-umbrage]")).to_have_count(0)
    wait_until(lambda: badge(worker) == "!")
    popup = open_popup(page, worker)
    expect(popup.get_by_role("status")).to_contain_text("does not answer")

    line.up = True
    expect_blurred(page, "#insult")
    expect(notice).to_have_count(0)
    expect(popup.get_by_role("status")).to_contain_text("Connected")
    wait_until(lambda: badge(worker) == "")
    assert "not checking" not in str(worker.evaluate("sent"))

    line.up = False
    expect(popup.get_by_role("status")).to_contain_text("does not answer")


def test_a_dismissed_notice_stays_away_on_the_next_page(browser, worker, forum, line, wait_until):
    line.up = False
    page = browser.new_page()
    page.goto(forum)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.goto(forum.replace("plain", "reddit"))
    wait_until(lambda: badge(worker) == "!")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_popup_follows_settings_that_change_elsewhere(page, worker, keyed_server):
    popup = open_popup(page, worker)
    expect(popup.get_by_role("status")).to_contain_text("Connected")
    expect(popup.get_by_text("Reload the page")).to_be_hidden()
    worker.evaluate("server => chrome.storage.local.set({server, sensitivity: 'high'})", keyed_server.url)
    expect(popup.get_by_role("status")).to_contain_text("needs its API key")
    expect(popup.get_by_label("High")).to_be_checked()
    expect(page.get_by_role("alert")).to_contain_text("needs its API key")


def test_the_popup_says_when_the_extension_is_not_running_in_the_tab(browser, worker, forum):
    page = browser.new_page()
    page.route(forum, lambda route: route.abort())
    with pytest.raises(Error):
        page.goto(forum)
    expect(open_popup(page, worker).get_by_text("Reload the page")).to_be_visible()

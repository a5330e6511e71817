import json
import time

import pytest
import requests
from axe_playwright_python.sync_playwright import Axe
from click.testing import CliRunner
from playwright.sync_api import expect

from umbrage.cli import main
from umbrage.moderation.engine import Engine
from umbrage.moderation.records import Post
from umbrage.moderation.store import Database
from umbrage.moderation.store.journal import Journal
from umbrage.moderation.store.outbox import Outbox
from umbrage.policy.policy import Policy
from umbrage.policy.rules import Rule

KEY = "key-of-the-review-tests"
MARKUP = "😀 <img src=x onerror=alert(1)> <b>you</b> stupid idiot &amp; <script>alert(2)</script>"
TEXTS = [MARKUP, "You are a stupid idiot.", "Shut up, you moron."]


@pytest.fixture
def database(tmp_path, detector):
    database = Database(tmp_path / "moderation.db")
    policy = Policy(rules=(Rule(name="<i>any</i>", min_score=0, actions=("suspend",)),))
    engine = Engine(detector, policy, Journal(database, "social.example"), roles=None)
    for number, text in enumerate(TEXTS):
        names = {"id": str(number), "community": "c", "author_id": str(number), "author": f"<u>{number}</u>"}
        engine.see(Post(text=text, url="javascript:alert(3)", written_at=time.time(), **names))
    return database


@pytest.fixture
def reviewing(start_server, database):
    return start_server("--review", str(database.path), key=KEY)


def suspensions(database):
    return [action.post.text for action in Outbox(database, "social.example").owed()]


def test_there_is_no_queue_without_a_key_or_unless_asked_for(tmp_path, server):
    arguments = ["serve", "--port", "0", "--review", str(tmp_path / "new.db")]
    assert "needs an API key" in CliRunner().invoke(main, arguments, env={"UMBRAGE_API_KEY": ""}).output
    assert not list(tmp_path.iterdir())
    assert server.request("GET", "/v1/review").status_code == 404


def test_the_routes_need_the_key_and_suggestions_become_labels(reviewing, database):
    gets = [("GET", path) for path in ("", "/labels")]
    for method, path in [
        *gets,
        *(("POST", path) for path in ("/posts/1", "/posts/1/undo", "/actions/1/retry")),
    ]:
        assert requests.request(method, f"{reviewing.url}/v1/review{path}").status_code == 401
    for path, verdict, status in (
        ("1", {"toxic": "yes"}, 400),
        ("9" * 30, {"toxic": True}, 400),
        ("9", {"toxic": True}, 409),
        ("2", {"toxic": True}, 204),
        ("2", {"toxic": True, "act": True}, 409),
    ):
        assert reviewing.post(f"/v1/review/posts/{path}", verdict).status_code == status
    assert not suspensions(database)

    for text, changes in (("Fine \ud83d", {}), ("Secret", {"doNotStore": True})):
        body = {"comment": {"text": text}, "attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}}}
        reviewing.post("/v1alpha1/comments:suggestscore", body | changes).raise_for_status()
    rows = map(json.loads, reviewing.request("GET", "/v1/review/labels").text.splitlines())
    assert [(row["text"], row["toxic"]) for row in rows] == [(TEXTS[1], 1), ("Fine \ufffd", 0)]


def test_reviewing_by_keyboard_alone(reviewing, database, start_chromium):
    with start_chromium() as browser:
        page, faults = browser.new_page(), []
        page.on("pageerror", faults.append)
        page.goto(reviewing.url)
        page.get_by_role("link", name="Review queue").click()
        expect(page.locator("#key")).to_be_focused()
        page.keyboard.type(f"{KEY}\n")

        def press(key, outcome, text):
            page.keyboard.press(key)
            expect(page.locator("#outcome")).to_contain_text(outcome)
            expect(page.locator("#post")).to_contain_text(text)
            expect(page.locator("#desk")).not_to_have_attribute("aria-busy", "true")

        expect(page.locator("#text")).to_have_text(MARKUP)
        expect(page.locator("#why")).to_contain_text("Rule “<i>any</i>”: score")
        expect(page.locator("#author")).to_have_text("<u>0</u>")
        expect(page.locator("#desk :is(img, script, b, i, u, [href^=javascript])")).to_have_count(0)
        assert not Axe().run(page).response["violations"]

        press("r", "Rejected", TEXTS[1])
        press("u", "Undone", MARKUP)
        press("j", "", TEXTS[1])
        page.keyboard.press("a")
        expect(page.get_by_role("dialog")).to_contain_text("Suspend <u>1</u>?")
        for key in ("r", "Escape", "y"):
            page.keyboard.press(key)
        expect(page.locator("#count")).to_have_text("3 waiting")
        page.keyboard.press("a")
        press("y", "Approved", TEXTS[2])
        expect(page.locator("#actions")).to_contain_text("suspend: <u>1</u>")

        reviewing.post("/v1/review/posts/3", {"toxic": False}).raise_for_status()  # a second reviewer
        expect(page.locator("#count")).to_have_text("1 waiting")
        press("t", "Someone else", MARKUP)
        page.keyboard.press("t")
        expect(page.locator("#empty")).to_be_visible()

        with page.expect_download() as download:
            page.get_by_role("button", name="Download verdicts (3)").click()
        rows = map(json.loads, download.value.path().read_text().splitlines())
        assert {row["text"]: row["toxic"] for row in rows} == dict(zip(TEXTS, (1, 1, 0), strict=True))
    assert suspensions(database) == [TEXTS[1]]
    assert not faults

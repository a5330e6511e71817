"""The review desk's routes, and its page in a browser. All tests share one server, and empty its store."""

import json
import re

import pytest
import requests
from axe_playwright_python.sync_playwright import Axe
from click.testing import CliRunner
from playwright.sync_api import expect

from umbrage import Policy
from umbrage.cli import main
from umbrage.moderation.store import Database
from umbrage.moderation.store.journal import Journal
from umbrage.moderation.store.outbox import Outbox
from umbrage.policy.rules import Rule

from ..moderation.flagged import SOURCE, flag, states

MARKUP = "😀 <img src=x onerror=alert(1)> <b>you</b> stupid idiot &amp; <script>alert(2)</script>"
LONG = "On the garden. " * 900 + "You idiot. " + "On the budget. " * 300
VERDICTS = "**/v1/review/verdicts"
DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 664}


@pytest.fixture
def database(review_server):
    database = Database(review_server.log.with_name("moderation.db"))
    database.query("PRAGMA synchronous = OFF")
    for table in ("decisions", "labels", "sources"):
        database.change(f"DELETE FROM {table}")
    return database


class Desk:
    """One moderator's tab."""

    def __init__(self, page):
        self.page = page

    def __call__(self, selector):
        return self.page.locator(selector)

    def shows(self, text, selector="#text"):
        expect(self(selector)).to_contain_text(text)

    def press(self, key):
        """Once there has been time for a glance at the post."""
        expect(self("#desk")).to_have_attribute("aria-busy", "false")
        expect(self("#fine")).to_have_attribute("aria-disabled", "false")
        self.page.keyboard.press(key)

    def judge(self, key, outcome):
        self.press(key)
        self.shows(outcome, "#outcome")

    def refresh(self):
        self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def assert_accessible(self):
        assert not Axe().run(self.page).response["violations"]


@pytest.fixture(scope="module")
def browser(start_chromium):
    with start_chromium() as browser:
        yield browser


@pytest.fixture
def sit_down(browser, review_server):
    pages, faults = [], []

    def sit_down(name="Ana", size=DESKTOP, *, signed_in=True):
        pages.append(page := browser.new_page())
        page.on("pageerror", lambda error: faults.append(error))
        page.set_viewport_size(size)
        script = f"""localStorage.clear(); localStorage["umbrage-moderator"] = {name!r};
                     sessionStorage["umbrage-key"] = {review_server.key!r}"""
        page.add_init_script(script if signed_in else "localStorage.clear()")
        page.goto(f"{review_server.url}/review")
        expect(page.locator("#desk" if signed_in else "#key")).to_be_visible()
        return Desk(page)

    yield sit_down
    for page in pages:
        page.close()
    assert not faults


def numbered(database, count):
    return [flag(database, f"Post {number}, idiot") for number in range(1, count + 1)]


def standing(database):
    rows = database.query("SELECT decision, finding, moderator FROM verdicts WHERE undone_at IS NULL")
    return list(map(tuple, rows))


def test_there_is_no_queue_without_a_key_or_unless_asked_for(tmp_path, server):
    arguments = ["serve", "--port", "0", "--review", str(tmp_path / "new.db")]
    assert "needs an API key" in CliRunner().invoke(main, arguments, env={"UMBRAGE_API_KEY": ""}).output
    assert not list(tmp_path.iterdir())
    assert server.request("GET", "/v1/review").status_code == 404


def test_every_route_needs_the_key(review_server):
    paths = review_server.request("GET", "/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths if path.startswith("/v1/review") for method in paths[path]]
    assert len(routes) == 10
    for method, path in routes:
        assert requests.request(method, review_server.url + path.format(id=1)).status_code == 401


def test_a_program_gives_verdicts_without_a_name_and_cannot_undo_a_moderators(review_server, database):
    first, second = flag(database, "First"), flag(database, "Second", kind="threat")
    items = review_server.request("GET", "/v1/review").json()["items"]
    assert [item["id"] for item in items] == [first, second]
    signed = {"moderator": "Ana", "verdicts": [{"id": "a", "post": second, "finding": "fine"}]}
    for path, body, status in (
        (f"posts/{first}", {"toxic": "yes"}, 400),
        (f"posts/{'9' * 30}", {"toxic": True}, 400),
        (f"posts/{second + 1}", {"toxic": True}, 409),
        (f"posts/{first}", {"toxic": True}, 204),
        (f"posts/{first}", {"toxic": True, "act": True}, 409),
        (f"posts/{first}/undo", None, 204),
        (f"posts/{first}/undo", None, 409),
        (f"posts/{first}", {"toxic": True, "act": True}, 204),
        ("verdicts", signed | {"moderator": " "}, 400),
        ("verdicts", signed | {"moderator": "\ud83d"}, 400),
        ("actions/retry", {"source": "\ud83d", "note": "\ud83d"}, 400),
        ("verdicts", signed, 200),
        (f"posts/{second}/undo", None, 409),
    ):
        assert review_server.post(f"/v1/review/{path}", body).status_code == status, (path, body)
    assert states(database, first) == {"warn": "due", "delete": "due"}
    database.change("UPDATE actions SET state = 'done' WHERE decision = ?", first)
    assert "carried out" in review_server.post(f"/v1/review/posts/{first}/undo").text
    for query, status in (
        ("order=best", 400),
        ("page=-1", 200),
        (f"page={10**30}", 200),
        ("search=%25'", 200),
    ):
        assert review_server.request("GET", f"/v1/review?{query}").status_code == status


def test_suggestions_become_labels(review_server, database):
    for text, changes in (("Fine \ud83d", {}), ("Secret", {"doNotStore": True})):
        body = {"comment": {"text": text}, "attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}}}
        review_server.post("/v1alpha1/comments:suggestscore", body | changes).raise_for_status()
    rows = map(json.loads, review_server.request("GET", "/v1/review/labels").text.splitlines())
    assert [(row["text"], row["toxic"]) for row in rows] == [("Fine \ufffd", 0)]


def test_a_first_visit_by_keyboard_in_which_markup_stays_text(review_server, database, sit_down):
    policy = Policy(rules=(Rule(name="<i>any</i>"),))
    flag(database, MARKUP, author="<u>one</u>", url="javascript:alert(3)", policy=policy)
    desk = sit_down(signed_in=False)
    for field, value in (("#key", review_server.key), ("#name", "<b>Ana</b>")):
        expect(desk(field)).to_be_focused()
        desk.page.keyboard.type(f"{value}\n")
    expect(desk("#text")).to_have_text(MARKUP)
    desk.shows("Rule “<i>any</i>”: score", "#facts")
    desk.shows("Count as offenceIt breaks the rules, but stays up", "#toxic")
    desk.judge("b", "Broke the rules (<u>one</u>)")
    desk.shows("Nothing is waiting", "#empty")
    desk("#history-tab").click()
    desk.shows("<b>Ana</b>", "#standing")
    expect(desk("main :is(img, script, b, i, u, [href^=javascript])")).to_have_count(0)
    desk("#platforms-tab").click()
    with desk.page.expect_download() as download:
        desk.page.get_by_role("button", name="Download verdicts (1)").click()
    assert json.loads(download.value.path().read_text())["text"] == MARKUP


def test_the_urgent_come_first_of_2000_and_any_post_can_be_reached(database, sit_down):
    special = {
        300: {"text": "Vile", "severity": 0.99},
        700: {"text": "I will kill you", "kind": "threat", "severity": 0.1},
        1500: {"text": "I want to die", "kind": "self_harm"},
        1800: {"text": "Ты ИДИОТ", "channel_names": ("7", "memes")},
    }
    for number in range(2000):
        flag(database, **special.get(number, {"text": f"Post {number}"}), policy=Policy())
    desk = sit_down()
    expect(desk("#rows li")).to_contain_text(["kill youThreat", "dieSelf-harm", "VileInsult", "Post 0"])
    expect(desk("#kinds .threat")).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    desk.shows("1–50 of 2,000", "#position")
    desk("#next-page").click()
    desk.shows("Post 47")
    desk("#kind").select_option(label="Self-harm (1)")
    desk.shows("I want to die")
    desk("#kind").select_option("")
    desk("#text").click()
    desk.page.keyboard.type("/идиот memes\n")
    desk.shows("1–1 of 1", "#position")
    desk.shows("memes", "#origin")


def test_a_threat_that_arrives_comes_next_but_never_replaces_the_open_post(database, sit_down):
    numbered(database, 3)
    desk = sit_down()
    desk.press("j")
    flag(database, "I will kill you", kind="threat")
    desk.refresh()
    desk.shows("4", "#waiting")
    for text in ("Post 2", "kill you", "Post 3"):
        desk.shows(text)
        desk.press("f")
    desk.shows("Post 1")


def test_an_authors_posts_are_settled_and_undone_at_once(database, sit_down):
    theirs = [flag(database, f"Flood {number}", author="flooder") for number in range(3)]
    flag(database, "I want to die", author="flooder", kind="self_harm")
    flag(database, "By another")
    desk = sit_down()
    desk("#author").click()
    desk.shows("4 waiting. Counted as offences: 3.", "#scope-record")
    desk("#rows input:enabled").first.check()
    desk.page.keyboard.type("w")
    desk("#select-all").check()
    desk.shows("Keep 3 posts", "#fine")
    desk.judge("b", "Delete post (3 posts)")
    assert standing(database) == [(post, "toxic", "Ana") for post in theirs]
    assert states(database, theirs[2]) == {"warn": "cancelled", "delete": "due", "suspend": "cancelled"}
    desk.judge("u", "Undone (3 posts)")
    assert not standing(database)
    desk("#leave-scope").click()
    desk.shows("1–5 of 5", "#position")


def test_actions_are_chosen_one_by_one_and_named_on_the_button(database, sit_down):
    post = [flag(database, author="one", severity=severity) for severity in (0.1, 0.2, 0.9)][-1]
    desk = sit_down()
    expect(desk("#verdicts strong:visible")).to_have_text(["Keep post", "Delete post, warn author"])
    desk.page.keyboard.type("sw")
    desk.judge("b", "Suspend author, delete post (one)")
    desk.shows("Acts in", "#hold")
    assert states(database, post) == {"warn": "cancelled", "delete": "due", "suspend": "due"}
    assert database.value("SELECT min(due_at - changed_at) FROM actions WHERE state = 'due'") == 10
    desk.shows("Delete post, warn author", "#toxic")  # the choices were for that post alone
    desk.judge("u", "Undone")
    assert set(states(database, post).values()) == {"waiting"}


def test_a_correction_in_the_history_counts_the_offences_anew(database, sit_down):
    first, _, third = (flag(database, f"Post {number}", author="one") for number in (1, 2, 3))
    desk = sit_down()
    desk.judge("b", "Delete post")
    database.change("UPDATE actions SET state = 'done' WHERE decision = ?", first)
    desk("#history-tab").click()
    desk.shows("Broke the rules Ana", "#standing")
    desk.press("c")
    desk.shows("Already deleted", "#fine")
    desk.judge("f", "only the platform can reverse it: delete post, warn author")
    desk.shows(re.compile(r"Broke the rules \(Ana.*corrected.*Kept \(Ana"), "#facts")
    desk("#queue-tab").click()
    desk("#rows button").filter(has_text="Post 3").click()
    desk.shows("Suspend author: withdrawn", "#facts")
    expect(desk("#ticks label")).to_have_count(2)
    assert states(database, third)["suspend"] == "cancelled"


def test_self_harm_is_met_with_care(database, sit_down):
    post = flag(database, "I want to die", kind="self_harm")
    flag(database, "I want to die, and so should they", kind="self_harm identity_attack")
    desk = sit_down()
    desk.shows("may need help", "#notes")
    expect(desk("#verdicts strong:visible")).to_have_text(["Help offered", "No concern"])
    desk.press("b")
    desk.judge("h", "Help offered")
    assert standing(database) == [(post, "helped", "Ana")]
    expect(desk("#verdicts strong:visible")).to_have_text(["Help offered", "No concern", "Mark as toxic"])
    expect(desk("#ticks input:not(:checked)")).to_have_count(2)


@pytest.mark.parametrize("twice", ["click", "key"])
def test_a_double_press_does_not_judge_the_next_post(database, sit_down, twice):
    first, _ = numbered(database, 2)
    desk = sit_down()
    if twice == "click":
        desk("#toxic").dblclick()
    else:
        desk.press("Shift")
        desk.page.evaluate(
            """for (const key of "bb")
                   document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}))"""
        )
    expect(desk("#hint")).to_be_visible()
    desk.shows("Delete post", "#outcome")
    desk.shows("Post 2")
    assert standing(database) == [(first, "toxic", "Ana")]


def test_keys_pressed_during_a_save_all_count(database, sit_down):
    first, second, _ = numbered(database, 3)
    desk, held = sit_down(), []
    desk.page.route(VERDICTS, lambda route: held.append(route), times=1)
    for key, text in (("f", "Post 2"), ("f", "Post 3"), ("u", "Post 2"), ("b", "Post 3")):
        desk.press(key)
        desk.shows(text)
    assert not standing(database)
    held[0].continue_()
    desk.shows("Delete post", "#outcome")
    assert standing(database) == [(first, "fine", "Ana"), (second, "toxic", "Ana")]


@pytest.mark.parametrize("lost", ["request", "answer"])
def test_after_a_lost_message_the_page_finds_out_what_happened(database, sit_down, lost):
    first, _ = numbered(database, 2)
    desk = sit_down()
    desk.page.route(VERDICTS, lambda route: (lost == "answer" and route.fetch(), route.abort()))
    desk.judge("b", "Not saved yet")
    desk.page.unroute_all(behavior="wait")
    expect(desk("#outcome")).to_have_text(re.compile("^Delete post"))
    assert standing(database) == [(first, "toxic", "Ana")]
    desk.judge("u", "Undone")
    assert not standing(database)


def test_two_moderators_get_different_posts_and_see_each_others_verdicts(database, sit_down):
    first, *_ = numbered(database, 5)
    ana, ben = sit_down("Ana"), sit_down("Ben")
    ana.shows("Post 1")
    ben.shows("Post 3")
    ben("#rows button").filter(has_text="With Ana").first.click()
    ben.shows("Ana has this post open", "#notes")
    ben.page.route("**/v1/review?*", lambda route: route.abort())  # so that Ben hears nothing of it
    ana.judge("b", "Delete post")
    ben.judge("f", "Not saved. Ana gave a verdict on that post first")
    expect(ben("#undo")).to_be_disabled()
    ben.page.unroute_all()

    ben("#history-tab").click()
    ben.shows("Broke the rules · Ana", "#rows")
    ben.press("c")
    ben.judge("f", "Kept")
    ana.judge("u", "Ben has changed that verdict since")
    ana.shows("Kept Ben", "#standing")
    expect(ana("#verdicts")).to_be_hidden()
    assert standing(database) == [(first, "toxic", "Ana"), (first, "fine", "Ben")]


def test_verdicts_on_copies_and_earlier_edits_are_shown(database, sit_down):
    flag(database, "You idiot", id="edited", author="one")
    flag(database, "You utter idiot", id="edited", author="one")
    for _ in range(2):
        flag(database, "YOU  idiot")
    desk = sit_down()
    desk.shows("This is an earlier version", "#notes")
    desk.press("f")
    desk.shows("An earlier version: kept (Ana", "#notes")
    desk.press("j")
    desk.shows("A copy of this text: kept (Ana", "#notes")
    desk.page.get_by_role("button", name="1 more post with this text").click()
    desk.shows("1–2 of 2", "#position")


@pytest.mark.parametrize(("size", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_the_marked_words_the_buttons_and_undo_are_in_view_together(database, sit_down, size, scheme):
    for number in range(4):
        flag(database, f"{number} {LONG}", author="a-long-name" * 20, kind="threat")
    Journal(database, SOURCE).set_problem("The moderator has stopped. " * 5)
    desk = sit_down(size=size)
    desk.page.emulate_media(color_scheme=scheme)
    desk("#next").click()
    desk.judge("b", "Delete post")
    desk.shows("Suspend author", "#ticks")
    for selector in ("#text mark", "#ticks", "#fine", "#toxic", "#undo"):
        expect(desk(selector)).to_be_in_viewport(ratio=0.99)
    assert desk.page.evaluate("document.documentElement.scrollWidth") == size["width"]
    desk.assert_accessible()
    if size == PHONE:
        desk("#to-list").click()
    expect(desk("#rows mark").first).to_be_in_viewport()


def test_notices_are_shown_and_failures_are_retried_by_cause(database, sit_down):
    for kind in ("limit",) * 60 + ("report",):
        flag(database, policy=Policy(rules=(Rule(name="toxic", actions=(kind,)),)))
    outbox = Outbox(database, SOURCE)
    for action in outbox.owed():
        outbox.start(action)
        outbox.finish(action, "failed", f"It needs the right to {action.step.kind}.")
    Journal(database, SOURCE).set_notices(["Blockers are <b>not</b> read."])
    desk = sit_down()
    desk.shows("61 actions failed. social.example: Blockers are <b>not</b> read.", "#warning")
    desk("#warning").click()
    desk.shows("Blockers are <b>not</b> read.", "#sources")
    desk.page.get_by_role("button", name="Try all 60 again").click()
    expect(desk("#failures li")).to_contain_text(["right to report"])
    expect(desk("#failures li")).to_have_count(1)
    assert [action.step.kind for action in outbox.owed()] == ["limit"] * 60
    desk.assert_accessible()
    desk("#queue-tab").click()
    expect(desk("#warning")).to_have_text("1 action failed.")

import signal
from itertools import pairwise

import pytest

from umbrage import UmbrageError
from umbrage.html_text import plain_text
from umbrage.moderation.mastodon.client import server_url

from .mastodon_stand_in import MANAGE_REPORTS, ME, MEMBER, MODERATOR, NEWCOMER, STRANGER, VIEW_FEEDS
from .texts import HARMLESS, INSULT, WORSE, acting

REPORT, SANCTION = "POST /api/v1/reports", "POST /api/v1/admin/accounts"
QUOTE = '<p class="quote-inline">RE: <a href="https://a.example/@sam/1">https://a.example/@sam/1</a></p>'


def has_swept(moderator):
    source = moderator.source()
    return source["read_until"] > source["watched_since"]


def test_by_default_it_reads_every_part_of_a_post_and_only_queues(mastodon, on_mastodon, detector):
    mastodon.post(f"<p>Before it started: {INSULT}</p>")
    process = on_mastodon.start(sweep_seconds=600)
    on_mastodon.until(lambda: has_swept(on_mastodon))  # so these can come only from the stream
    mastodon.post("<p>You are a stupid id<b>io</b>t &amp; a moron.</p><p>Shut up.</p>")
    mastodon.post("", spoiler_text=INSULT)
    mastodon.post("", media_attachments=[{"id": "1", "description": WORSE}])
    mastodon.post("", poll={"id": "1", "options": [{"title": INSULT}, {"title": WORSE}]})
    mastodon.post(f"{QUOTE}<p>Quoted. {INSULT}</p>")
    mastodon.post(INSULT, ME)
    mastodon.edit(mastodon.post(HARMLESS), f"Edited. {WORSE}")

    on_mastodon.until(lambda: on_mastodon.decided() == 7)
    assert on_mastodon.queued() == [
        "You are a stupid idiot & a moron.\nShut up.",
        INSULT,
        WORSE,
        f"{INSULT}\n{WORSE}",
        f"Quoted. {INSULT}",
        f"Edited. {WORSE}",
    ]
    assert on_mastodon.overview()["items"][0]["model"] == detector.name
    assert "Another process" in on_mastodon.refusal()
    assert process.stop(signal.SIGTERM) == 0
    assert on_mastodon.overview()["sources"][0]["problem"] == "The moderator has stopped."
    assert not mastodon.effects


def test_it_acts_once_a_post_and_suspends_only_on_approval(mastodon, on_mastodon):
    on_mastodon.start("exempt_roles = ['moderator']\n" + acting("suspend", "limit", "warn", "report"))
    mastodon.post(INSULT, MODERATOR)
    id = mastodon.post(INSULT)
    on_mastodon.settled(4)
    mastodon.edit(id, WORSE)
    assert [state for _, state in on_mastodon.settled(8)[4:]] == ["skipped", "skipped", "skipped", "waiting"]

    (_, report), (_, warned, warning), sanction = mastodon.effects
    assert (report["account_id"], report["status_ids[]"], report.get("forward")) == (MEMBER, id, None)
    assert warned == MEMBER and warning.startswith("Your post") and warning.endswith(f"/statuses/{id}")
    assert sanction == ("silence", MEMBER)

    mastodon.post(WORSE)
    on_mastodon.settled(12)  # the account is limited by now, and in no feed
    on_mastodon.approve_all()
    assert [state for kind, state in on_mastodon.settled(12) if kind == "suspend"] == [
        "done",
        *["skipped"] * 2,
    ]
    assert mastodon.kinds() == ["report", "warn", "silence", "report", "warn", "suspend"]


def test_it_catches_up_on_posts_edits_and_replies(mastodon, on_mastodon):
    on_mastodon.start()
    first = mastodon.post(HARMLESS)
    mastodon.cut_streams()
    mastodon.once("GET /api/v1/timelines", "429")
    mastodon.once("GET /api/v1/timelines", "drop before")
    reply = mastodon.post(HARMLESS, in_reply_to_id=first)
    mastodon.post(f"Nested. {INSULT}", in_reply_to_id=reply)
    mastodon.post(f"Private. {INSULT}", in_reply_to_id=reply, visibility="direct")
    on_mastodon.until(lambda: on_mastodon.decided() == 3 and "does not answer" in on_mastodon.log)
    assert "rate limit" in on_mastodon.log
    mastodon.streaming = True
    on_mastodon.until(lambda: mastodon.streams)

    on_mastodon.kill()
    mastodon.edit(first, f"Edited. {INSULT}")
    for text in (WORSE, *[HARMLESS] * 85, INSULT):
        mastodon.post(text)
    on_mastodon.start()
    on_mastodon.until(lambda: on_mastodon.decided() == 91)
    assert on_mastodon.queued() == [f"Nested. {INSULT}", f"Edited. {INSULT}", WORSE, INSULT]
    assert on_mastodon.overview()["sources"][0]["problem"] == ""


def test_whoever_blocks_the_bot_is_still_read_reported_and_warned(mastodon, on_mastodon):
    on_mastodon.start(acting("queue", "report", "warn"))
    mastodon.blockers = {MEMBER, STRANGER}
    own = mastodon.post(f"Own. {INSULT}")
    mastodon.post(f"Under theirs. {INSULT}", NEWCOMER, in_reply_to_id=own)
    # Visitors are shown only the start of a long thread.
    root = mastodon.post(HARMLESS, MODERATOR)
    replies = [mastodon.post("", MODERATOR, in_reply_to_id=root) for _ in range(61)]
    mastodon.post(f"Late. {INSULT}", STRANGER, in_reply_to_id=replies[-1])

    states = on_mastodon.settled(6)
    assert sorted(on_mastodon.queued()) == [f"{how}. {INSULT}" for how in ("Late", "Own", "Under theirs")]
    assert states.count(("report", "done")) == 3
    assert [effect[1] for effect in mastodon.effects if effect[0] == "warn"] == [MEMBER, NEWCOMER]
    assert states.count(("warn", "skipped")) == 1  # another server's account
    assert any(f"/statuses/{own}" in report["comment"] for report in mastodon.reports)
    assert on_mastodon.notices() == ""


def test_what_a_closed_server_hides_is_said(mastodon, on_mastodon):
    mastodon.feeds["local"] = "authenticated"
    on_mastodon.start()
    mastodon.post(INSULT)
    on_mastodon.until(lambda: on_mastodon.decided() == 1 and "visitors" in on_mastodon.notices())
    assert "visitors" in on_mastodon.log

    mastodon.blockers = {MEMBER}
    mastodon.post(WORSE)
    on_mastodon.until(lambda: on_mastodon.queued() == [INSULT, WORSE])
    mastodon.admits_visitors = False
    on_mastodon.until(lambda: "@member" in on_mastodon.notices())


def test_limited_accounts_stay_in_view(mastodon, on_mastodon):
    on_mastodon.start()
    root = mastodon.post(HARMLESS)
    mastodon.post(INSULT, STRANGER, in_reply_to_id=root)
    on_mastodon.until(lambda: on_mastodon.decided() == 2)
    mastodon.accounts[NEWCOMER]["limited"] = mastodon.accounts[STRANGER]["limited"] = True
    mastodon.post(f"On their own server. {INSULT}", STRANGER)
    mastodon.post(f"Reply. {INSULT}", STRANGER, in_reply_to_id=root)
    mastodon.post(f"Local. {INSULT}", NEWCOMER)
    on_mastodon.until(lambda: on_mastodon.decided() >= 4)
    assert sorted(on_mastodon.queued()) == [f"Local. {INSULT}", f"Reply. {INSULT}", INSULT]


@pytest.mark.parametrize(("feed", "author"), [("local", MEMBER), ("remote", STRANGER)])
def test_a_feed_that_is_switched_off_is_named_and_read_later(mastodon, on_mastodon, feed, author):
    mastodon.feeds[feed] = "disabled"
    on_mastodon.launch(None, "--federated")
    on_mastodon.until(lambda: "View live and topic feeds" in on_mastodon.log)
    mastodon.post(INSULT, author)
    mastodon.requests.clear()
    on_mastodon.until(lambda: sum("verify_credentials" in line for _, line in mastodon.requests) > 1)
    assert f"{feed} live feed" in on_mastodon.notices()
    assert not has_swept(on_mastodon) and not on_mastodon.decided()

    mastodon.permissions |= VIEW_FEEDS
    on_mastodon.until(lambda: has_swept(on_mastodon))
    assert on_mastodon.queued() == [INSULT]
    assert "View live and topic feeds" not in on_mastodon.notices()


def test_a_sweep_pauses_between_its_requests(mastodon, on_mastodon):
    for _ in range(5):
        mastodon.post("", in_reply_to_id=mastodon.post(""))
    on_mastodon.start(sweep_seconds=600, pace_seconds=0.05)
    on_mastodon.until(lambda: has_swept(on_mastodon))
    times = [time for time, line in mastodon.requests if line.endswith("context")]
    assert len(times) == 5 and all(later - earlier >= 0.05 for earlier, later in pairwise(times))


def test_ctrl_c_stops_it_even_where_that_wakes_no_thread(on_mastodon):
    assert on_mastodon.start().stop(signal.SIGUSR1) == 0
    assert "Stopped." in on_mastodon.log


def test_gotosocial_is_refused(mastodon, on_mastodon):
    mastodon.accounts[ME]["id"] = "01F8MH1H7YV1Z7D2C8K2730QBF"
    assert "GoToSocial" in on_mastodon.refusal()


@pytest.mark.parametrize("mishap", ["429", "drop before", "drop after"])
def test_a_troubled_action_happens_once(mastodon, on_mastodon, mishap):
    for request in (REPORT, SANCTION):
        mastodon.once(request, mishap)
    on_mastodon.start(acting("report", "limit"))
    mastodon.post(INSULT)
    assert on_mastodon.settled(2) == [("report", "done"), ("limit", "done")]
    assert sorted(mastodon.kinds()) == ["report", "silence"]
    assert on_mastodon.log.count("delayed") == 2


def test_a_warning_waits_out_an_outage_and_is_never_sent_twice(mastodon, on_mastodon):
    mastodon.once(f"GET /api/v1/accounts/{MEMBER}$", "drop before")
    on_mastodon.start(acting("warn"))
    mastodon.post(INSULT)
    assert on_mastodon.settled(1) == [("warn", "done")]
    mastodon.once(SANCTION, "drop after")
    mastodon.post(WORSE)
    assert on_mastodon.settled(2)[1] == ("warn", "unsure")
    assert mastodon.kinds() == ["warn", "warn"]


def test_a_kill_in_mid_action_neither_repeats_nor_loses_it(mastodon, on_mastodon):
    policy = acting("report", "limit")
    mastodon.once(REPORT, "hang after")
    mastodon.once(SANCTION, "hang before")
    on_mastodon.start(policy)
    mastodon.post(INSULT)
    for expected in (["started", "due"], ["done", "started"]):
        on_mastodon.until(mastodon.hanging.is_set)
        on_mastodon.kill()
        assert [state for _, state in on_mastodon.states()] == expected
        mastodon.hanging.clear()
        on_mastodon.launch(policy)
    assert on_mastodon.settled(2) == [("report", "done"), ("limit", "done")]
    assert mastodon.kinds() == ["report", "silence"]


def test_the_rights_that_a_policy_needs_are_named_at_the_start(mastodon, on_mastodon):
    mastodon.scopes, mastodon.permissions = ["read", "write"], MANAGE_REPORTS
    mastodon.forbid = [r"\w+ /api/v\d/admin"]
    on_mastodon.start(acting("report", "warn"))
    on_mastodon.until(lambda: has_swept(on_mastodon))
    warning, limited = on_mastodon.notices().splitlines()
    assert all(word in warning for word in ("warn", "admin:write:accounts", "Manage Users"))
    assert "admin:read:accounts" in limited
    assert warning in on_mastodon.log


def test_missing_permissions_are_shown_and_what_cannot_be_checked_is_not_repeated(mastodon, on_mastodon):
    mastodon.forbid = [r"\w+ /api/v1/admin"]
    assert "admin:read:accounts" in on_mastodon.refusal("exempt_roles = ['Admin']")
    assert "MASTODON_TOKEN" in on_mastodon.refusal(token="wrong")
    mastodon.once(REPORT, "drop after")
    on_mastodon.start(acting("report", "limit"))
    mastodon.post(INSULT)
    assert on_mastodon.settled(2) == [("report", "unsure"), ("limit", "failed")]
    actions = {action["kind"]: action for action in on_mastodon.overview()["actions"]}
    assert "admin:write:accounts" in actions["limit"]["note"] and "admin:write:accounts" in on_mastodon.log

    mastodon.forbid = []
    for kind, status in (("report", 409), ("limit", 204)):
        assert (
            on_mastodon.reviewer.post(f"/v1/review/actions/{actions[kind]['id']}/retry").status_code == status
        )
    assert on_mastodon.settled(2) == [("report", "unsure"), ("limit", "done")]
    assert mastodon.kinds() == ["report", "silence"]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>a<br />b</p><ul><li>c</li><li>d</li></ul>", "a\nb\nc\nd"),
        ('<span class="h-card"><a href="x">@<span>sam</span></a></span> hi', "@sam hi"),
        (
            '<a><span class="invisible">https://</span><span class="ellipsis">a.example</span></a>',
            "https://a.example",
        ),
        (f"{QUOTE}<p>Look at this.</p>", "Look at this."),
        ('Look<br><span class="quote-inline">RE: <a>https://a.example/1</a></span>', "Look"),
        ('<p class="quote-inline">RE: you idiot</p>', "RE: you idiot"),
        ("&lt;b&gt; &amp;amp; &#39;", "<b> &amp; '"),
    ],
)
def test_html_becomes_the_text_that_a_reader_sees(html, text):
    assert plain_text(html) == text


def test_a_server_has_one_spelling_and_the_token_never_travels_in_clear():
    spellings = ("Social.Example", "https://social.example/", "https://social.example:443")
    assert set(map(server_url, spellings)) == {"https://social.example"}
    for address in ("http://social.example", "https://social.example/@sam", "@sam@social.example", "", "a:b"):
        with pytest.raises(UmbrageError):
            server_url(address)

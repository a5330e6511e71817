import pytest

from umbrage import UmbrageError
from umbrage.html_text import plain_text
from umbrage.moderation.mastodon.client import server_url

from .mastodon_stand_in import ME, MEMBER, MODERATOR
from .texts import HARMLESS, INSULT, WORSE, acting

REPORT, WARN, SANCTION = "POST /api/v1/reports", "POST /api/v1/statuses", "POST /api/v1/admin/accounts"


def test_by_default_it_reads_every_part_of_a_post_and_only_queues(mastodon, on_mastodon, detector):
    mastodon.post(f"<p>Before it started: {INSULT}</p>")
    process = on_mastodon.start(sweep_seconds=600)  # so these can come only from the stream
    mastodon.post("<p>You are a stupid id<b>io</b>t &amp; a moron.</p><p>Shut up.</p>")
    mastodon.post("", spoiler_text=INSULT)
    mastodon.post("", media_attachments=[{"id": "1", "description": WORSE}])
    mastodon.post("", poll={"id": "1", "options": [{"title": INSULT}, {"title": WORSE}]})
    mastodon.post(INSULT, ME)
    mastodon.edit(mastodon.post(HARMLESS), f"Edited. {WORSE}")

    on_mastodon.until(lambda: on_mastodon.decided() == 6)
    assert on_mastodon.queued() == [
        "You are a stupid idiot & a moron.\nShut up.",
        INSULT,
        WORSE,
        f"{INSULT}\n{WORSE}",
        f"Edited. {WORSE}",
    ]
    assert on_mastodon.overview()["items"][0]["model"] == detector.name
    assert "Another process" in on_mastodon.refusal()
    process.terminate()
    assert process.wait(30) == 0
    assert on_mastodon.overview()["sources"][0]["problem"] == "The moderator has stopped."
    assert not mastodon.effects


def test_it_acts_once_a_post_and_suspends_only_on_approval(mastodon, on_mastodon):
    on_mastodon.start("exempt_roles = ['moderator']\n" + acting("suspend", "limit", "warn", "report"))
    mastodon.post(INSULT, MODERATOR)
    id = mastodon.post(INSULT)
    on_mastodon.settled(4)
    mastodon.edit(id, WORSE)
    assert [state for _, state in on_mastodon.settled(8)[4:]] == ["skipped", "skipped", "skipped", "waiting"]

    (_, report), (_, warning), sanction = mastodon.effects
    assert (report["account_id"], report["status_ids[]"], report.get("forward")) == (MEMBER, id, None)
    assert (warning["in_reply_to_id"], warning["visibility"]) == (id, "direct")
    assert warning["status"].startswith("@member Your post")
    assert sanction == ("silence", MEMBER)

    mastodon.post(WORSE)
    on_mastodon.settled(12)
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


@pytest.mark.parametrize("mishap", ["429", "drop before", "drop after"])
def test_a_troubled_action_happens_once(mastodon, on_mastodon, mishap):
    for request in (REPORT, WARN, SANCTION):
        mastodon.once(request, mishap)
    on_mastodon.start(acting("report", "warn", "limit"))
    mastodon.post(INSULT)
    assert on_mastodon.settled(3) == [("report", "done"), ("warn", "done"), ("limit", "done")]
    assert sorted(mastodon.kinds()) == ["report", "silence", "warn"]
    assert on_mastodon.log.count("delayed") == 3


def test_a_kill_in_mid_action_neither_repeats_nor_loses_it(mastodon, on_mastodon):
    policy = acting("report", "warn")
    mastodon.once(REPORT, "hang after")
    mastodon.once(WARN, "hang before")
    on_mastodon.start(policy)
    mastodon.post(INSULT)
    for expected in (["started", "due"], ["done", "started"]):
        on_mastodon.until(mastodon.hanging.is_set)
        on_mastodon.kill()
        assert [state for _, state in on_mastodon.states()] == expected
        mastodon.hanging.clear()
        on_mastodon.launch(policy)
    assert on_mastodon.settled(2) == [("report", "done"), ("warn", "done")]
    assert mastodon.kinds() == ["report", "warn"]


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

import json
import signal
from datetime import UTC, datetime, timedelta

import pytest

from .discord_stand_in import (
    CONNECT,
    ELSEWHERE,
    HISTORY,
    MANAGE_THREADS,
    MEMBER,
    MODERATOR,
    REPORTS,
    VIEW,
    VOICE,
)
from .texts import HARMLESS, INSULT, WORSE, acting

SEND, DELETE = "POST /api/channels", "DELETE /api/channels"
TIME_OUT, BAN = "PATCH /api/guilds", "PUT /api/guilds"
EVERYTHING = f"report_channel = {REPORTS}\n" + acting("report", "warn", "delete", "timeout", "suspend")


def test_by_default_it_reads_every_part_of_a_message_and_only_queues(discord, on_discord):
    discord.post(f"Before it started: {INSULT}")
    process = on_discord.start()
    forwarded = {"type": 0, "content": WORSE, "embeds": [], "attachments": [], "edited_timestamp": None}
    discord.post(f"<@3> {WORSE} <:angry:55>")
    discord.post(
        "",
        message_reference={"type": 1, "channel_id": "9", "message_id": "9"},
        message_snapshots=[{"message": forwarded | {"timestamp": datetime.now(UTC).isoformat()}}],
    )
    discord.post("", author="77", webhook_id="77", embeds=[{"type": "rich", "description": INSULT}])
    discord.post(HARMLESS, embeds=[{"type": "article", "url": "https://news.example", "title": WORSE}])
    discord.post(INSULT, type=24)  # AutoMod's notice
    discord.edit(discord.post(HARMLESS), f"Edited. {WORSE}")

    on_discord.until(lambda: on_discord.decided() == 6)
    assert on_discord.queued() == [f"@user {WORSE} :angry:", WORSE, INSULT, f"Edited. {WORSE}"]
    assert discord.identified == [33281] and on_discord.notices() == ""
    assert process.stop(signal.SIGTERM) == 0
    assert not discord.effects


def test_it_acts_through_rate_limits_pings_only_the_author_and_bans_only_on_approval(discord, on_discord):
    for request in (SEND, DELETE, TIME_OUT, BAN):
        discord.once(request, "429")
    on_discord.start(f"exempt_roles = ['@moderator']\n{EVERYTHING}timeout_minutes = 60")
    discord.post(INSULT, MODERATOR)
    id = discord.post(f"{WORSE} {WORSE} ``` @everyone {f'{INSULT} ' * 100}")
    assert [state for _, state in on_discord.settled(5)] == [*["done"] * 4, "waiting"]

    (_, report), (_, warning), deletion, timeout = discord.effects
    assert report["allowed_mentions"] == {"parse": []}
    assert "@everyone" in report["content"].split("```")[1] and report["content"].count("```") == 2
    assert warning["allowed_mentions"] == {"parse": [], "users": [int(MEMBER)]}
    assert report["enforce_nonce"] and warning["enforce_nonce"]
    assert (deletion, timeout) == (("delete", id), ("timeout", MEMBER))
    until = datetime.fromisoformat(discord.members[MEMBER]["communication_disabled_until"])
    assert timedelta(minutes=55) < until - datetime.now(UTC) <= timedelta(minutes=60)
    assert on_discord.log.count("rate limited") == 3

    on_discord.approve_all()
    assert on_discord.settled(5)[-1] == ("suspend", "done")
    assert discord.effects[4:] == [("ban", MEMBER, "0")]


def test_it_catches_up_after_a_resume_a_lost_session_and_a_kill(discord, on_discord):
    on_discord.start()
    first = discord.post(HARMLESS)
    discord.disconnect_during(lambda: discord.post(f"Resumed. {INSULT}"))
    on_discord.until(lambda: on_discord.decided() == 2)
    assert len(discord.identified) == 1

    discord.resumable = False
    discord.disconnect_during(lambda: discord.post(f"New session. {INSULT}"))
    on_discord.until(lambda: on_discord.decided() == 3)

    on_discord.kill()
    discord.edit(first, f"Edited. {INSULT}")
    for text in (*[HARMLESS] * 110, WORSE):
        discord.post(text)
    discord.once("GET /api/channels", "429")
    on_discord.start()
    assert on_discord.decided() == 115
    assert on_discord.queued() == [
        *(f"{how}. {INSULT}" for how in ("Resumed", "New session", "Edited")),
        WORSE,
    ]


@pytest.mark.parametrize("mishap", ["drop before", "drop after"])
def test_an_action_whose_answer_is_lost_happens_once(discord, on_discord, mishap):
    # aiohttp itself repeats a DELETE or PUT once, so those need two mishaps to reach us.
    for request in (SEND, SEND, TIME_OUT):
        discord.once(request, mishap)
    for request in (DELETE, BAN):
        discord.once(request, "drop before")
        discord.once(request, mishap)
    on_discord.start(EVERYTHING)
    discord.post(INSULT)
    on_discord.settled(5)
    on_discord.approve_all()
    assert {state for _, state in on_discord.settled(5)} == {"done"}
    assert sorted(discord.kinds()) == ["ban", "delete", "report", "timeout", "warn"]


def test_a_kill_in_mid_action_does_not_repeat_it(discord, on_discord):
    discord.once(SEND, "hang after")
    on_discord.start(acting("warn", "delete"))
    discord.post(INSULT)
    on_discord.until(discord.hanging.is_set)
    on_discord.kill()
    assert on_discord.states() == [("warn", "started"), ("delete", "due")]
    on_discord.start()
    assert on_discord.settled(2) == [("warn", "done"), ("delete", "done")]
    assert discord.kinds() == ["warn", "delete"]


def test_a_missing_permission_is_named_and_a_longer_timeout_is_kept(discord, on_discord):
    discord.forbid = [DELETE]
    discord.members[MEMBER]["communication_disabled_until"] = (datetime.now(UTC) + timedelta(7)).isoformat()
    on_discord.start(acting("delete", "timeout"))
    discord.post(INSULT)
    assert on_discord.settled(2) == [("delete", "failed"), ("timeout", "skipped")]
    assert "Manage Messages" in on_discord.overview()["actions"][0]["note"]
    assert not discord.effects


def flagged(moderator):
    rows = moderator.database.query("SELECT post FROM decisions WHERE post IS NOT NULL")
    return sorted((post["author"], post["text"]) for post in (json.loads(row["post"]) for row in rows))


@pytest.mark.parametrize("live", [True, False])
def test_the_names_of_threads_are_judged_as_the_words_of_whoever_chose_them(discord, on_discord, live):
    on_discord.start()
    if not live:
        on_discord.kill()
    discord.open_thread(f"Title. {INSULT}")
    discord.rename(discord.open_thread(HARMLESS), f"Renamed. {INSULT}", MODERATOR)
    discord.open_thread(f"Thread. {INSULT}", on=discord.post(HARMLESS, MODERATOR))
    # Discord suggests the start of the message as the name.
    discord.open_thread(INSULT[:-1], MODERATOR, on=discord.post(f"**{INSULT}** Go away."))
    if not live:
        on_discord.start()
    discord.post(WORSE)
    on_discord.until(lambda: WORSE in on_discord.queued())
    assert flagged(on_discord) == [
        ("user2", f"**{INSULT}** Go away."),
        ("user2", WORSE),
        ("user2", f"Thread. {INSULT}"),
        ("user2", f"Title. {INSULT}"),
        ("user3", f"Renamed. {INSULT}"),
    ]


def test_a_rule_for_a_category_removes_a_title_and_keeps_the_thread(discord, on_discord):
    discord.once("PATCH /api/channels", "drop after")
    on_discord.start(f"{acting('warn', 'delete')}channels = ['teens']")
    discord.post(INSULT)
    thread = discord.open_thread(INSULT)
    assert on_discord.settled(2) == [("warn", "done"), ("delete", "done")]
    discord.rename(thread, INSULT, MEMBER)
    assert on_discord.settled(4)[3] == ("delete", "done")
    assert discord.kinds() == ["warn", "rename"] * 2
    assert discord.threads[thread]["name"] == "Name removed" and thread in discord.messages


def test_a_thread_cannot_take_the_name_of_an_exempt_channel(discord, on_discord):
    on_discord.start(f"{acting('queue')}except_channels = ['#general']")
    discord.post(WORSE)
    discord.post(INSULT, channel=discord.open_thread("general"))
    assert on_discord.until(on_discord.queued) == [INSULT]


def test_what_the_bot_cannot_read_or_do_is_named_until_it_can(discord, on_discord):
    discord.permissions, discord.requires_two_factors = VIEW | HISTORY, True
    discord.post(HARMLESS, channel=VOICE)
    on_discord.start(EVERYTHING)
    notices = on_discord.notices()
    for missing in (
        "Manage Threads in #general",
        "Connect in #lounge",
        "Send Messages in #reports",
        "Send Messages in Threads",
        "Manage Messages",
        "Timeout Members",
        "Ban Members",
        "two-factor",
    ):
        assert missing in notices and missing in on_discord.log
    discord.post(INSULT)
    assert ("delete", "failed") in on_discord.settled(5)
    assert "owner" in on_discord.database.value("SELECT note FROM actions WHERE kind = 'delete'")

    discord.grant(CONNECT | MANAGE_THREADS)
    on_discord.until(lambda: "Connect" not in on_discord.notices())
    assert "Manage Threads" not in on_discord.notices()


def test_a_message_is_never_quoted_in_another_server(discord, on_discord):
    on_discord.start(f"report_channel = {ELSEWHERE}\n{acting('report')}")
    discord.post(INSULT)
    assert on_discord.settled(1) == [("report", "failed")]
    assert not discord.effects


def test_mistakes_in_the_set_up_are_named(discord, on_discord):
    assert "DISCORD_TOKEN" in on_discord.refusal(token="wrong")
    assert "exempt_roles" in on_discord.refusal("exempt_roles = ['Moderater']")
    assert "'tenes'" in on_discord.refusal(f"{acting('queue')}except_channels = ['tenes']")
    discord.allows_content = False
    assert "Message Content Intent" in on_discord.refusal() and "10,000 users" in on_discord.log

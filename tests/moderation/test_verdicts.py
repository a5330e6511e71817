import secrets
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from umbrage import Policy
from umbrage.moderation.store import Database, actions, claims, review, verdicts
from umbrage.moderation.store.database import DAY
from umbrage.moderation.store.labels import labelled_rows
from umbrage.moderation.store.outbox import Outbox
from umbrage.policy.rules import Rule

from .flagged import POLICY, SOURCE, flag, states

WARNS_AT_ONCE = Policy(rules=(Rule(name="toxic", actions=("warn",), after_approval=("delete",)),))


@pytest.fixture
def database(tmp_path):
    return Database(tmp_path / "moderation.db")


@pytest.fixture
def outbox(database):
    return Outbox(database, SOURCE)


@pytest.fixture
def wait(monkeypatch):
    def wait(seconds):
        later = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: later)

    return wait


def item(database, post):
    return review.items(database, [post])[0]


def judge(database, post, finding, *kinds, by="Ana"):
    """Gives or corrects a verdict, approving these kinds of action. Returns its ID."""
    seen = item(database, post)
    verdict = verdicts.Verdict(
        id=secrets.token_hex(),
        post=post,
        finding=finding,
        approve=[action["id"] for action in seen["actions"] if action["kind"] in kinds],
        replaces=seen["verdict"] and seen["verdict"]["id"],
    )
    assert not verdicts.give(database, [verdict], by)
    return verdict.id


def test_actions_are_approved_one_by_one_and_held(database, outbox, wait):
    post = flag(database)
    first = judge(database, post, "toxic", "delete")
    assert states(database, post) == {"warn": "cancelled", "delete": "due"} and not outbox.owed()
    wait(actions.HOLD_SECONDS)
    (deletion,) = outbox.owed()
    verdicts.undo(database, [first], "Ana")
    assert not outbox.start(deletion) and not labelled_rows(database)
    judge(database, post, "toxic", "delete")
    assert not outbox.start(deletion), "the hold starts again"
    wait(actions.HOLD_SECONDS)
    assert outbox.start(deletion)


@pytest.mark.parametrize("state", ["due", "failed"])
def test_undoing_a_rejection_restores_what_it_called_off(database, outbox, state):
    post = flag(database, policy=WARNS_AT_ONCE)
    if state == "failed":
        outbox.start(warning := outbox.owed()[0])
        outbox.finish(warning, "failed", "No permission.")
    rejection = judge(database, post, "fine")
    assert set(states(database, post).values()) == {"cancelled"} and not actions.failures(database)
    verdicts.undo(database, [rejection], "Ana")
    assert states(database, post) == {"warn": state, "delete": "waiting"}


def test_a_verdict_can_be_corrected_after_its_action_and_that_is_not_repeated(database, outbox, wait):
    post = flag(database)
    first = judge(database, post, "toxic", "delete")
    wait(actions.HOLD_SECONDS)
    outbox.start(deletion := outbox.owed()[0])
    outbox.finish(deletion, "done")
    correction = judge(database, post, "fine", by="Ben")
    assert actions.carried_out(database, [correction]) == ["delete"]
    assert [row["toxic"] for row in labelled_rows(database)] == [0]
    assert item(database, post)["record"]["offences"] == 0

    assert "Ben has changed" in verdicts.undo(database, [first], "Ana")[first]
    for _ in range(2):  # as after a lost answer
        assert not verdicts.undo(database, [correction], "Ben")
    assert item(database, post)["verdict"]["id"] == first
    assert [row["toxic"] for row in labelled_rows(database)] == [1]
    assert states(database, post) == {"warn": "cancelled", "delete": "done"}


def test_a_verdict_counts_once_and_never_replaces_one_that_was_not_seen(database):
    post = flag(database)
    mine, theirs = (verdicts.Verdict(id=id, post=post, finding="fine") for id in "ab")
    assert not verdicts.give(database, [mine, mine], "Ana")
    assert "Ana gave a verdict" in verdicts.give(database, [theirs], "Ben")["b"]
    verdicts.undo(database, ["a"], "Ana")
    assert not verdicts.give(database, [mine], "Ana"), "a request that was held up"
    assert item(database, post)["verdict"] is None


def test_an_overturned_offence_withdraws_only_what_rested_on_it(database):
    first, _, third, fourth = (flag(database, author="one") for _ in range(4))
    judge(database, third, "toxic", "suspend", "delete")
    overturning = judge(database, first, "fine")
    assert states(database, third) == {"warn": "cancelled", "delete": "due", "suspend": "cancelled"}
    assert states(database, fourth)["suspend"] == "waiting"
    assert "offence" not in item(database, third)["why"] and "offence 3" in item(database, fourth)["why"]
    verdicts.undo(database, [overturning], "Ana")
    assert states(database, third)["suspend"] == "due"


def test_a_page_that_is_behind_cannot_approve_a_withdrawn_action(database):
    first, _, third = (flag(database, author="one") for _ in range(3))
    overturning = judge(database, first, "fine")
    judge(database, third, "toxic", "suspend")
    verdicts.undo(database, [overturning], "Ana")
    assert states(database, third)["suspend"] == "cancelled"


def test_a_new_count_can_change_an_action_and_the_new_one_waits_for_a_person(database):
    short = Rule(name="toxic", actions=("timeout",))
    policy = Policy(
        rules=(short, Rule(name="again", min_offences=2, actions=("timeout",), timeout_minutes=99))
    )
    first, second = (flag(database, author="one", policy=policy) for _ in range(2))
    judge(database, first, "fine")  # it was never queued
    (waiting,) = review.overview(database)["items"]
    assert waiting["id"] == second
    assert [(a["minutes"], a["state"]) for a in waiting["actions"]] == [(99, "cancelled"), (10, "waiting")]


@pytest.mark.parametrize(("finding", "labels"), [("helped", []), ("fine", []), ("toxic", [1])])
def test_self_harm_is_never_an_offence(database, finding, labels):
    judge(database, flag(database, kind="self_harm", author="one"), finding)
    flag(database, author="one")
    latest = flag(database, author="one")
    assert "suspend" not in states(database, latest) and item(database, latest)["record"]["offences"] == 2
    assert [row["toxic"] for row in labelled_rows(database)] == labels


def test_a_verdict_keeps_its_post_for_longer_and_then_leaves_with_it(database, wait):
    post = flag(database)
    wait(80 * DAY)
    judge(database, post, "fine")
    for days, kept in ((80, 1), (20, 0)):
        wait(days * DAY)
        database.forget_expired()
        assert len(review.items(database, [post])) == database.value("SELECT count(*) FROM verdicts") == kept


def test_a_claim_lapses(database, wait):
    posts = [flag(database) for _ in range(3)]
    assert claims.claim(database, "a", "Ana", posts)["mine"] == posts[:2]
    assert claims.claim(database, "b", "Ben", posts) == {"mine": posts[2:], "others": {1: "Ana", 2: "Ana"}}
    wait(claims.CLAIM_SECONDS + 1)
    assert claims.claim(database, "b", "Ben", posts) == {"mine": posts[:2], "others": {}}


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["fine", "toxic"]), st.booleans()), max_size=8))
def test_undoing_any_run_of_verdicts_leads_back_through_the_same_states(tmp_path_factory, steps):
    database = Database(tmp_path_factory.mktemp("store") / "moderation.db")
    database.query("PRAGMA synchronous = OFF")
    policy = Policy(rules=(*WARNS_AT_ONCE.rules, POLICY.rules[1]))
    posts = [flag(database, str(number), author="one", policy=policy) for number in range(4)]

    def seen():
        shown = [(i["why"], i["verdict"], i["record"]) for i in review.items(database, posts)]
        return shown, [states(database, post) for post in posts], labelled_rows(database)

    trail = [
        (seen(), judge(database, posts[index], finding, *["delete", "suspend"] * acts))
        for index, finding, acts in steps
    ]
    for before, verdict in reversed(trail):
        assert not verdicts.undo(database, [verdict], "Ana")
        assert seen() == before

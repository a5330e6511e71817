import sqlite3
import time
from contextlib import closing

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from umbrage import UmbrageError
from umbrage.cli import main
from umbrage.detection.inputs import MAX_CHARACTERS
from umbrage.evaluation.labelled_file import read_labelled_file
from umbrage.moderation.engine import Engine
from umbrage.moderation.records import Post
from umbrage.moderation.store import Database, actions, review, verdicts
from umbrage.moderation.store.database import DAY, storable
from umbrage.moderation.store.journal import Journal
from umbrage.moderation.store.labels import add_suggestion
from umbrage.moderation.store.outbox import Outbox
from umbrage.policy.policy import Policy
from umbrage.policy.rules import Rule

from .texts import HARMLESS, INSULT, WORSE

RULES = (
    Rule(name="toxic", actions=("queue", "warn"), after_approval=("delete",)),
    Rule(name="again", min_offences=2),
)


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.setattr(actions, "HOLD_SECONDS", 0)
    return Database(tmp_path / "moderation.db")


@pytest.fixture
def see(database, detector):
    engine = Engine(detector, Policy(rules=RULES), Journal(database, "source"), roles=None)

    def see(id, text, author="author", community="here"):
        fields = {"community": community, "author_id": author, "author": author, "url": ""}
        engine.see(Post(id=id, text=text, written_at=time.time(), **fields))
        return review.overview(database)["items"]

    return see


def on_disk(database):
    return b"".join(file.read_bytes() for file in database.path.parent.iterdir())


def owed(database):
    return [action.step.kind for action in Outbox(database, "source").owed()]


def test_a_post_that_passes_leaves_a_decision_but_no_text_or_name(database, see, detector):
    assert see("1", HARMLESS, "somebody") == []
    assert database.value("SELECT model FROM decisions") == detector.name
    assert b"lovely" not in on_disk(database) and b"somebody" not in on_disk(database)
    assert {file.stat().st_mode & 0o077 for file in database.path.parent.iterdir()} == {0}


def test_offences_leave_out_edits_rejected_posts_and_other_communities(database, see):
    see("1", INSULT, community="elsewhere")
    see("2", INSULT, author="another")
    verdicts.give_unsigned(database, see("3", INSULT)[-1]["id"], toxic=False, act=False)
    see("4", INSULT)
    assert "again" not in see("4", WORSE)[-1]["why"]
    latest = see("5", INSULT)[-1]
    assert "offence 2 by" in latest["why"]
    assert latest["record"] == {"flagged": 3, "offences": 2, "waiting": 2, "approved": 0, "rejected": 1}


def test_the_engine_stores_what_it_takes_to_count_anew(database, see):
    see("1", INSULT)
    first, second = see("2", WORSE)
    assert "again" in second["why"]
    verdicts.give_unsigned(database, first["id"], toxic=False, act=False)
    assert "again" not in review.overview(database)["items"][0]["why"]


def test_the_queue_says_when_a_post_has_changed_since(see):
    texts = (INSULT, INSULT, HARMLESS, INSULT)
    assert [[item["edited_since"] for item in see("1", text)] for text in texts] == [
        [False],
        [False],
        [True],
        [False],
    ]


def test_a_post_too_long_to_judge_is_queued_and_not_acted_on(see):
    (item,) = see("1", "a" * MAX_CHARACTERS + INSULT)
    assert item["why"].startswith("Too long") and not item["actions"]


@pytest.mark.parametrize(
    ("toxic", "act", "due"), [(True, True, ["warn", "delete"]), (True, False, ["warn"]), (False, True, [])]
)
def test_only_an_approval_releases_actions_and_a_rejection_stops_them_all(database, see, toxic, act, due):
    verdicts.give_unsigned(database, see("1", INSULT)[0]["id"], toxic=toxic, act=act)
    assert owed(database) == due


def test_a_rejection_also_stops_an_action_that_was_out_at_the_time(database, see):
    (item,), outbox = see("1", INSULT), Outbox(database, "source")
    (warning,) = outbox.owed()
    outbox.start(warning)
    verdicts.give_unsigned(database, item["id"], toxic=False, act=False)
    outbox.put_back(warning, "rate limit")
    assert owed(database) == []


def test_notices_replace_the_earlier_ones(database):
    for notices in (["Edits are not shown.", "Nor are boosts."], ["Edits are not shown."], []):
        Journal(database, "source").set_notices(notices)
        assert review.overview(database)["sources"][0]["notices"] == notices


def test_retention_is_remembered_and_expired_text_leaves_the_disk(database, see, monkeypatch):
    see("1", INSULT)
    add_suggestion(database, "another idiot", {"toxicity": 1})
    Database(database.path, retention_days=200)
    now = time.time()
    for days, kept in ((199, True), (201, False)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        Database(database.path)
        assert (b"idiot" in on_disk(database)) == bool(owed(database)) == kept


def test_a_file_of_another_kind_or_version_is_refused_and_left_alone(tmp_path, database):
    database.change("PRAGMA user_version = 99")
    (tmp_path / "notes.txt").write_text("not a database " * 20)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE other (a)")
    for name, cause in (
        ("moderation.db", "format 99"),
        ("notes.txt", "not a database"),
        ("other.db", "another"),
    ):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(UmbrageError, match=cause):
            Database(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize(("name", "formula"), [("labels.jsonl", "=1+1 idiot"), ("labels.csv", "'=1+1 idiot")])
def test_exported_verdicts_are_labelled_data(tmp_path, database, see, name, formula):
    odd = f'{INSULT}\n"Ты идиот", 😀'
    verdicts.give_unsigned(database, see("1", odd)[0]["id"], toxic=True, act=False)
    see("2", WORSE)  # not reviewed, so no label
    add_suggestion(database, HARMLESS, {"toxicity": 1})
    add_suggestion(database, HARMLESS, {"toxicity": 0})
    add_suggestion(database, "=1+1 idiot", {"insult": 0.9})
    add_suggestion(database, "no threat, but who knows what else", {"threat": 0})
    export = ["moderate", "export", str(tmp_path / name), "--database", str(database.path)]
    assert "Wrote 3 labelled texts" in CliRunner().invoke(main, export).output

    examples = read_labelled_file(tmp_path / name).examples
    assert [(example.text, example.toxic) for example in examples] == [
        (odd, True),
        (HARMLESS, False),
        (formula, True),
    ]
    assert "Name a new file" in CliRunner().invoke(main, export).output


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=())))
def test_any_text_can_be_stored_and_only_half_pairs_change(text):
    whole = not any("\ud800" <= character <= "\udfff" for character in text)
    assert storable(text).encode().decode() == (text if whole else storable(storable(text)))

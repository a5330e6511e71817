"""A moderation database that 0.2.0 wrote, with its own model, engine and review queue.

Its policy warns at once, deletes on approval, and suspends from the third offence.
Its retention is 100 years.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from umbrage import UmbrageError
from umbrage.moderation.store import Database, actions, migrations, review, verdicts
from umbrage.moderation.store.labels import labelled_rows
from umbrage.moderation.store.outbox import Outbox

TABLES = ("settings", "sources", "decisions", "labels", "actions")


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(Path(__file__).with_name("database-format-1.db"), tmp_path))


def contents(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.row_factory = sqlite3.Row
        return {name: list(map(dict, connection.execute(f"SELECT * FROM {name}"))) for name in TABLES}


def states(item):
    return [(action["kind"], action["state"]) for action in item["actions"]]


def test_every_value_is_still_there(path):
    before = contents(path)
    Database(path)
    for name, rows in contents(path).items():
        assert rows
        for old, new in zip(before[name], rows, strict=True):
            if name == "decisions":
                assert old.pop("queued") == (new["queued"] and not new["verdict"])
                analysis, migrated = (json.loads(row.pop("analysis") or "null") or {} for row in (old, new))
                assert analysis.items() <= migrated.items()
            assert old.items() <= new.items()


def test_the_desk_shows_it_with_kinds_and_the_threat_first(path):
    database = Database(path)
    queue = review.overview(database, review.Listing(order="urgent"))["items"]
    assert [item["id"] for item in queue[:2]] == [5, 9]
    assert {item["id"]: item["kinds"] for item in queue} == {
        1: ["insult", "profanity"],
        2: ["insult"],
        3: ["insult", "profanity"],
        5: ["threat"],
        9: [],  # too long to judge
    }
    assert queue[0]["analysis"]["kinds"] == ["threat"]
    history = review.overview(database, review.Listing(state="settled"))["items"]
    assert [item["verdict"]["finding"] for item in history] == ["fine", "toxic", "toxic", "toxic"]
    assert [row["toxic"] for row in labelled_rows(database)] == [0, 1, 1, 1, 0]
    assert [cause["note"] for cause in actions.failures(database)] == ["The bot needs Send Messages."]
    assert [action.id for action in Outbox(database, "discord").owed()] == [8, 16, 17]


def test_its_verdicts_can_be_undone_and_corrected(path):
    database = Database(path)
    kept, approved = review.items(database, [6, 10])
    correction = verdicts.Verdict(id="a", post=10, finding="fine", replaces=approved["verdict"]["id"])
    assert not verdicts.give(database, [correction], "Ana")
    assert states(*review.items(database, [10])) == [("warn", "cancelled"), ("delete", "cancelled")]
    assert not verdicts.undo(database, ["a", kept["verdict"]["id"]], "Ana")
    assert list(map(states, review.items(database, [6, 10]))) == [
        [("warn", "due"), ("delete", "waiting")],
        [("warn", "due"), ("delete", "due")],
    ]


def test_a_count_of_offences_that_cannot_be_made_again_is_put_in_doubt(path):
    database = Database(path)
    assert not review.items(database, [3])[0]["count_in_doubt"]
    verdicts.give(database, [verdicts.Verdict(id="a", post=1, finding="fine")], "Ana")
    assert [item["count_in_doubt"] for item in review.items(database, [2, 3])] == [False, True]


def test_a_migration_that_fails_half_way_changes_nothing(path, monkeypatch):
    def fail(*_):
        raise sqlite3.OperationalError("database or disk is full")

    before = contents(path)
    with monkeypatch.context() as patched, pytest.raises(UmbrageError, match="disk is full"):
        patched.setattr(migrations, "triage", fail)
        Database(path)
    assert contents(path) == before
    assert review.overview(Database(path))["waiting"] == 5

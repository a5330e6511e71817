"""The queue as a person sees it, and their verdicts."""

import json
import time
from typing import Any

from umbrage.errors import UmbrageError
from umbrage.moderation.store.database import Database

_SHOWN = 50


class ConflictError(UmbrageError):
    """Someone else, or the moderator, got there first."""


def overview(database: Database) -> dict[str, Any]:
    """The oldest posts in the queue, and the state of actions and platforms."""
    rows = database.query(
        """SELECT id, source, model, why, post, analysis, EXISTS (
               SELECT 1 FROM decisions
               WHERE source = d.source AND post_id = d.post_id AND written_at > d.written_at
           ) AS edited_since
           FROM decisions AS d WHERE queued ORDER BY id LIMIT ?""",
        _SHOWN,
    )
    return {
        "waiting": database.value("SELECT count(*) FROM decisions WHERE queued"),
        "items": [
            dict(row)
            | {
                "post": json.loads(row["post"]),
                "analysis": json.loads(row["analysis"]),
                "edited_since": bool(row["edited_since"]),
                "record": _record(database, row["id"]),
                "actions": _actions(database, "decision = ? ORDER BY a.id", row["id"]),
            }
            for row in rows
        ],
        # What needs a person comes first.
        "actions": _actions(
            database,
            """state NOT IN ('waiting', 'cancelled')
               ORDER BY state IN ('done', 'skipped'), changed_at DESC LIMIT ?""",
            _SHOWN,
        ),
        "sources": [
            dict(row) | {"notices": json.loads(row["notices"])}
            for row in database.query("SELECT name, read_until, problem, notices FROM sources")
        ],
        "labels": database.value("SELECT count(DISTINCT text) FROM labels"),
        "retention_days": database.retention_days,
    }


def decide(database: Database, decision: int, *, toxic: bool, act: bool) -> None:
    """Takes a post out of the queue. Its waiting actions become due only with both `toxic` and `act`."""
    with database.transaction():
        taken = database.query(
            "UPDATE decisions SET queued = 0 WHERE id = ? AND queued RETURNING source, post", decision
        )
        if not taken:
            raise ConflictError("That post is no longer in the queue. Someone else may have reviewed it.")
        database.change(
            "INSERT INTO labels (decision, source, text, toxic, labelled_at) VALUES (?, ?, ?, ?, ?)",
            *(decision, taken[0]["source"], json.loads(taken[0]["post"])["text"], toxic, time.time()),
        )
        _move(
            database, "due" if toxic and act else "cancelled", "decision = ? AND state = 'waiting'", decision
        )
        if not toxic:
            _move(database, "cancelled", "decision = ? AND state IN ('due', 'failed')", decision)


def undo(database: Database, decision: int) -> None:
    """Puts a post back in the queue, unless its approval has already had an effect."""
    with database.transaction():
        if database.query(
            """SELECT 1 FROM actions
               WHERE decision = ? AND needs_approval AND state IN ('started', 'done', 'unsure')""",
            decision,
        ):
            raise ConflictError("That has already been carried out. It can be reversed only on the platform.")
        if not database.change("DELETE FROM labels WHERE decision = ?", decision):
            raise ConflictError("That post has no verdict to undo.")
        database.change("UPDATE decisions SET queued = 1 WHERE id = ?", decision)
        _move(database, "waiting", "decision = ? AND needs_approval", decision)


def retry(database: Database, action: int) -> None:
    """Only for one that the platform refused: any other might happen twice."""
    if not _move(database, "due", "id = ? AND state = 'failed'", action):
        raise ConflictError("Only a failed action can be tried again.")


def _move(database: Database, state: str, condition: str, value: int) -> int:
    return database.change(
        f"UPDATE actions SET state = ?, note = '', started_at = NULL, changed_at = ? WHERE {condition}",
        *(state, time.time(), value),
    )


def _record(database: Database, decision: int) -> dict[str, int]:
    """Verdicts on the author's posts. They may since have overturned the offences that a rule counted."""
    (row,) = database.query(
        """SELECT count(DISTINCT post_id) FILTER (WHERE toxic) AS approved,
                  count(DISTINCT post_id) FILTER (WHERE NOT toxic) AS rejected
           FROM decisions AS d JOIN labels ON decision = d.id
           WHERE offender = (SELECT offender FROM decisions WHERE id = ?)""",
        decision,
    )
    return dict(row)


def _actions(database: Database, selection: str, value: int) -> list[dict[str, Any]]:
    rows = database.query(
        f"""SELECT a.id, kind, state, note, changed_at, json_extract(step, '$.minutes') AS minutes,
                   json_extract(post, '$.author') AS author, json_extract(post, '$.url') AS url
            FROM actions AS a JOIN decisions AS d ON d.id = decision WHERE {selection}""",
        value,
    )
    return [dict(row) for row in rows]

"""Keeping a post's actions in step with people's verdicts, and showing how they fare."""

import time
from typing import Any

from umbrage.moderation.store.database import Database, to_json
from umbrage.policy.decision import Step

HOLD_SECONDS = 10
BEGUN = ("started", "done", "unsure")  # the states in which an action may have had its effect

# What a moderator may tick or leave out. An automatic action is a choice once it has been called off.
_OFFERED = (
    "NOT withdrawn AND (state IN ('waiting', 'cancelled') OR needs_approval AND state IN ('due', 'failed'))"
)
_SHOWN = 50


def add_action(database: Database, decision: int, step: Step, *, needs_approval: bool) -> None:
    database.change(
        """INSERT INTO actions (decision, kind, needs_approval, step, state, changed_at)
           VALUES (?, ?, ?, ?, ?, ?)""",
        *(decision, step.kind, needs_approval, to_json(step), "waiting" if needs_approval else "due"),
        time.time(),
    )


def align_actions(database: Database, decision: int) -> None:
    """Gives each action that has not happened the state that follows from the standing verdict, or from none.

    The state depends on nothing else, so an undo restores whatever its verdict had changed.
    """
    rows = database.query(
        """SELECT a.id, state, CASE
               WHEN withdrawn THEN 'cancelled'
               WHEN verdict IS NULL AND needs_approval THEN 'waiting'
               WHEN verdict IS NOT NULL AND a.id NOT IN (SELECT value FROM json_each(approved))
                   THEN 'cancelled'
               WHEN started_at IS NULL THEN 'due'
               ELSE 'failed'
           END AS wanted
           FROM actions AS a JOIN decisions AS d ON d.id = a.decision LEFT JOIN verdicts ON number = verdict
           WHERE a.decision = ? AND +state IN ('waiting', 'due', 'failed', 'cancelled')""",
        decision,
    )
    now = time.time()
    for id, state, wanted in rows:
        if wanted != state:
            afresh = ", started_at = NULL, note = ''" if wanted == "waiting" else ""
            database.change(
                f"UPDATE actions SET state = ?, changed_at = ?, due_at = ?{afresh} WHERE id = ?",
                *(wanted, now, now + HOLD_SECONDS, id),
            )


def retry(database: Database, action: int) -> bool:
    """Only for one that the platform refused: any other might happen twice."""
    return bool(_retry(database, "id = ?", action))


def retry_alike(database: Database, source: str, note: str) -> int:
    """Retries all that failed for one cause, and returns their number."""
    return _retry(
        database, "note = ? AND (SELECT source FROM decisions WHERE id = decision) = ?", note, source
    )


def actions_of(database: Database, decision: int) -> list[dict[str, Any]]:
    return _listed(database, "decision = ? ORDER BY a.id", decision)


def latest_actions(database: Database) -> list[dict[str, Any]]:
    """First those that need a person or are under way, then those that are over."""
    unfinished = """state IN ('unsure', 'due', 'started', 'failed')
                    ORDER BY state != 'unsure', state = 'failed', changed_at DESC LIMIT ?"""
    finished = "state IN ('done', 'skipped') ORDER BY changed_at DESC LIMIT ?"
    return _listed(database, unfinished, _SHOWN) + _listed(database, finished, _SHOWN)


def carried_out(database: Database, verdicts: list[str]) -> list[str]:
    """The kinds of action that the posts of these verdicts have led to. No undo reverses them."""
    rows = database.query(
        f"""SELECT DISTINCT kind FROM verdicts AS v JOIN actions USING (decision)
            WHERE v.id IN (SELECT value FROM json_each(?)) AND +state IN {BEGUN} ORDER BY kind""",
        to_json(verdicts),
    )
    return [kind for (kind,) in rows]


def failures(database: Database) -> list[dict[str, Any]]:
    """Failed actions, grouped by their cause."""
    rows = database.query(
        """SELECT source, note, count(*) AS count, group_concat(DISTINCT kind) AS kinds
           FROM actions JOIN decisions AS d ON d.id = decision
           WHERE state = 'failed' GROUP BY source, note ORDER BY count DESC"""
    )
    return [dict(row) | {"kinds": row["kinds"].split(",")} for row in rows]


def _retry(database: Database, condition: str, *values: object) -> int:
    return database.change(
        f"""UPDATE actions SET state = 'due', note = '', started_at = NULL, due_at = 0, changed_at = ?
            WHERE state = 'failed' AND {condition}""",
        *(time.time(), *values),
    )


def _listed(database: Database, selection: str, value: int) -> list[dict[str, Any]]:
    rows = database.query(
        f"""SELECT a.id, decision AS post, kind, state, note, changed_at, due_at, withdrawn, needs_approval,
                   {_OFFERED} AS offered, json_extract(step, '$.minutes') AS minutes,
                   json_extract(d.post, '$.author') AS author, json_extract(d.post, '$.url') AS url
            FROM actions AS a JOIN decisions AS d ON d.id = decision WHERE {selection}""",
        value,
    )
    flags = ("withdrawn", "needs_approval", "offered")
    return [dict(row) | {flag: bool(row[flag]) for flag in flags} for row in rows]

"""The actions that one source still owes.

    waiting -> due -> started -> done | failed | unsure
    waiting or due -> cancelled (by a person) | skipped (there is nothing left to do)

An approved action is `due` but held until `due_at`. `started` is on disk before the request leaves.
An action found in that state is never simply sent again.
"""

import time
from typing import Literal

import msgspec

from umbrage.moderation.records import Action, Post
from umbrage.moderation.store.actions import align_actions
from umbrage.moderation.store.database import Database
from umbrage.policy.decision import Step

Outcome = Literal["done", "skipped", "failed", "unsure"]


class Outbox:
    def __init__(self, database: Database, source: str) -> None:
        self._database = database
        self._source = source

    def owed(self) -> list[Action]:
        # A + before a column keeps SQLite from searching by it: the other index is far narrower.
        rows = self._database.query(
            """SELECT a.id, step, started_at, post, why
               FROM actions AS a JOIN decisions AS d ON d.id = decision
               WHERE state IN ('due', 'started') AND +source = ? AND due_at <= ? ORDER BY a.id""",
            *(self._source, time.time()),
        )
        return [
            Action(
                id=row["id"],
                step=msgspec.json.decode(row["step"], type=Step),
                post=msgspec.json.decode(row["post"], type=Post),
                why=row["why"],
                started_at=row["started_at"],
            )
            for row in rows
        ]

    def is_repeat(self, action: Action) -> bool:
        """Whether another version of the post has led to the same action."""
        return bool(
            self._database.query(
                """SELECT 1 FROM decisions AS d JOIN actions AS a ON a.decision = d.id
                   WHERE source = ? AND post_id = ? AND kind = ?
                   AND +state IN ('started', 'done', 'unsure')""",
                *(self._source, action.post.id, action.step.kind),
            )
        )

    def start(self, action: Action) -> bool:
        """False if a person has called it off in the meantime, or it is held anew."""
        now = time.time()
        return bool(
            self._database.change(
                """UPDATE actions SET state = 'started', started_at = ?, changed_at = ?
                   WHERE id = ? AND state = 'due' AND due_at <= ?""",
                *(now, now, action.id, now),
            )
        )

    def put_back(self, action: Action, note: str) -> None:
        """For an action that is known not to have happened."""
        self._update(action, "state = 'due', started_at = NULL, note = ?", note)

    def annotate(self, action: Action, note: str) -> None:
        self._update(action, "note = ?", note)

    def finish(self, action: Action, outcome: Outcome, note: str = "") -> None:
        self._update(action, "state = ?, note = ?", outcome, note)

    def _update(self, action: Action, changes: str, *values: object) -> None:
        with self._database.transaction():
            changed = self._database.query(
                f"""UPDATE actions SET {changes}, changed_at = ?
                    WHERE id = ? AND state IN ('due', 'started') RETURNING decision""",
                *(*values, time.time(), action.id),
            )
            for (decision,) in changed:  # its verdict may have changed while it was out
                align_actions(self._database, decision)

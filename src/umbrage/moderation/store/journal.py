"""What one source has shown us, and what was decided about it."""

import time
from hashlib import sha256

from umbrage import Analysis
from umbrage.moderation.records import Post
from umbrage.moderation.store.actions import add_action
from umbrage.moderation.store.database import Database, to_json
from umbrage.moderation.store.offences import Grounds, count_others, offences_of, recount
from umbrage.moderation.store.triage import triage
from umbrage.policy.decision import Decision


class Journal:
    def __init__(self, database: Database, source: str) -> None:
        self._database = database
        self._source = source
        now = time.time()
        database.change(
            "INSERT OR IGNORE INTO sources (name, watched_since, read_until) VALUES (?, ?, ?)",
            source,
            now,
            now,
        )
        self._watched_since = database.value("SELECT watched_since FROM sources WHERE name = ?", source)

    @property
    def earliest(self) -> float:
        """Older posts are left alone: they predate the policy, or what was done about them is forgotten."""
        return max(self._watched_since, self._database.horizon)

    @property
    def read_until(self) -> float:
        return self._database.value("SELECT read_until FROM sources WHERE name = ?", self._source)

    def mark_read(self, until: float) -> None:
        self._database.change("UPDATE sources SET read_until = ? WHERE name = ?", until, self._source)

    def set_problem(self, problem: str) -> None:
        self._database.change("UPDATE sources SET problem = ? WHERE name = ?", problem, self._source)

    def set_notices(self, notices: list[str]) -> None:
        """Replaces the standing warnings about what the platform makes impossible. The desk shows them."""
        self._database.change("UPDATE sources SET notices = ? WHERE name = ?", to_json(notices), self._source)

    def recognises(self, post: Post) -> bool:
        """Whether this text of this post has a decision. An edit back to it makes it the newest again."""
        known = self._database.query(
            "SELECT id, written_at FROM decisions WHERE source = ? AND post_id = ? AND digest = ?",
            *(self._source, post.id, _digest(post)),
        )
        if known and known[0]["written_at"] < post.written_at:
            self._database.change(
                "UPDATE decisions SET written_at = ?, decided_at = ? WHERE id = ?",
                *(post.written_at, time.time(), known[0]["id"]),
            )
        return bool(known)

    def other_offences(self, post: Post, days: int) -> int:
        return count_others(offences_of(self._database, _offender(post)), post.id, post.written_at, days)

    def flagged_authors(self) -> list[str]:
        """The IDs of everyone who has a stored post that matched a rule."""
        rows = self._database.query(
            """SELECT DISTINCT json_extract(post, '$.author_id') AS id FROM decisions
               WHERE offender IS NOT NULL AND +source = ?""",
            self._source,
        )
        return [row["id"] for row in rows]

    def record(
        self,
        post: Post,
        analysis: Analysis | None,
        decision: Decision,
        model: str,
        grounds: Grounds | None = None,
    ) -> None:
        """Stores a decision with its actions. With `grounds`, it follows the author's record from now on."""
        row: dict[str, object] = {
            "source": self._source,
            "post_id": post.id,
            "digest": _digest(post),
            "written_at": post.written_at,
            "decided_at": time.time(),
            "model": model,
            "score": analysis and analysis.score,
            "rules": to_json(decision.rules),
            "why": decision.reason,
            "model_says_toxic": decision.offence,
            "queued": decision.queued,
            "self_harm": decision.self_harm,
        }
        if decision.rules:
            row |= {"post": to_json(post), "analysis": to_json(analysis), "offender": _offender(post)}
            row |= triage(post.text, analysis, self_harm=decision.self_harm)
            if analysis and grounds and grounds.counts_offences:
                row["grounds"] = to_json(grounds)
        with self._database.transaction():
            id = self._database.value(
                f"INSERT INTO decisions ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) RETURNING id",
                *row.values(),
            )
            for step in decision.steps:
                add_action(self._database, id, step, needs_approval=step.needs_approval)
            if "grounds" in row:  # a verdict may have come since the offences were counted
                recount(self._database, _offender(post), id)


def _digest(post: Post) -> bytes:
    return sha256(f"{post.id} {post.text}".encode()).digest()


def _offender(post: Post) -> str:
    return f"{post.community} {post.author_id}"

"""Giving, correcting and undoing verdicts. Each can be sent twice, and takes effect once."""

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Row
from typing import Any, Literal

from umbrage.moderation.store.actions import BEGUN, actions_of, align_actions
from umbrage.moderation.store.database import Database
from umbrage.moderation.store.offences import recount

# "helped" is for self-harm: a person has looked after the author. It says nothing about toxicity.
Finding = Literal["fine", "toxic", "helped"]
Conflicts = dict[str, str]  # why a verdict was turned down, by its ID


@dataclass(frozen=True, kw_only=True)
class Verdict:
    id: str
    post: int  # the ID of its decision
    finding: Finding
    approve: Sequence[int] = ()  # of the actions on offer; the others are called off
    replaces: str | None = None  # the verdict that the moderator saw standing


def give(database: Database, verdicts: Sequence[Verdict], moderator: str) -> Conflicts:
    """Records each verdict, unless another has been given on its post in the meantime."""
    conflicts, judged = {}, []
    with database.transaction():
        for verdict in verdicts:
            if database.query("SELECT 1 FROM verdicts WHERE id = ?", verdict.id):
                continue
            if conflict := _conflict(database, verdict):
                conflicts[verdict.id] = conflict
                continue
            database.change(
                """INSERT INTO verdicts (id, decision, finding, approved, moderator, given_at)
                   VALUES (?, ?, ?, ?, ?, ?)""",
                *(verdict.id, verdict.post, verdict.finding, json.dumps(_approved(database, verdict))),
                *(moderator, time.time()),
            )
            _let_latest_stand(database, verdict.post)
            judged.append(verdict.post)
        _recount_authors(database, judged)
    return conflicts


def undo(database: Database, ids: Sequence[str], moderator: str) -> Conflicts:
    """Takes these verdicts back, and no others. The one before stands again, or else the post waits again."""
    conflicts, judged = {}, []
    with database.transaction():
        for id in ids:
            rows = database.query("SELECT decision, undone_at FROM verdicts WHERE id = ?", id)
            if not rows:
                conflicts[id] = "That verdict is not stored, so there is nothing to undo."
                continue
            post, undone_at = rows[0]
            if undone_at:
                continue
            if (latest := standing(database, post)) and latest["id"] != id:
                conflicts[id] = f"{_name(latest)} has changed that verdict since, so it was not undone."
                continue
            database.change(
                "UPDATE verdicts SET undone_by = ?, undone_at = ? WHERE id = ?", moderator, time.time(), id
            )
            _let_latest_stand(database, post)
            judged.append(post)
        _recount_authors(database, judged)
    return conflicts


def give_unsigned(database: Database, post: int, *, toxic: bool, act: bool) -> str:
    """A program's verdict on a waiting post, for all its actions or none. Returns a conflict, or nothing."""
    if not database.value("SELECT queued FROM decisions WHERE id = ?", post):
        return "That post is not in the queue."
    waiting = [action["id"] for action in actions_of(database, post) if action["state"] == "waiting"]
    finding: Finding = "toxic" if toxic else "fine"
    verdict = Verdict(id=secrets.token_hex(), post=post, finding=finding, approve=waiting if act else ())
    return give(database, [verdict], "").get(verdict.id, "")


def undo_unsigned(database: Database, post: int) -> str:
    """Takes back a program's verdict, but none that a moderator signed. Returns a conflict, or nothing."""
    latest = standing(database, post)
    if not latest:
        return "That post has no verdict to undo."
    if latest["moderator"]:
        return f"That verdict is {latest['moderator']}'s. Undo it by its ID."
    if any(action["needs_approval"] and action["state"] in BEGUN for action in actions_of(database, post)):
        return "That has already been carried out. It can be reversed only on the platform."
    return undo(database, [latest["id"]], "").get(latest["id"], "")


def standing(database: Database, post: int) -> Row | None:
    rows = database.query(
        "SELECT * FROM verdicts WHERE decision = ? AND undone_at IS NULL ORDER BY number DESC LIMIT 1", post
    )
    return rows[0] if rows else None


def history(database: Database, post: int) -> list[dict[str, Any]]:
    rows = database.query(
        """SELECT id, finding, moderator, given_at, undone_by, undone_at FROM verdicts
           WHERE decision = ? ORDER BY number""",
        post,
    )
    return [dict(row) for row in rows]


def _conflict(database: Database, verdict: Verdict) -> str:
    self_harm = database.value(
        "SELECT self_harm FROM decisions WHERE id = ? AND post IS NOT NULL", verdict.post
    )
    if self_harm is None:
        return "That post is no longer stored."
    if verdict.finding == "helped" and not self_harm:
        return "That post is not about self-harm."
    latest = standing(database, verdict.post)
    if latest and latest["id"] != verdict.replaces:
        return f"{_name(latest)} gave a verdict on that post first, and it stands."
    return ""


def _approved(database: Database, verdict: Verdict) -> list[int]:
    if verdict.finding == "fine":
        return []
    chosen = verdict.approve if verdict.finding == "toxic" else ()
    return [
        action["id"]
        for action in actions_of(database, verdict.post)
        if (action["id"] in chosen if action["offered"] else not action["withdrawn"])
    ]


def _let_latest_stand(database: Database, post: int) -> None:
    """Brings the queue, the labels and the actions into line with the post's history."""
    latest = standing(database, post)
    ((source, stored, self_harm),) = database.query(
        "UPDATE decisions SET verdict = ? WHERE id = ? RETURNING source, post, self_harm",
        *(latest and latest["number"], post),
    )
    database.change("DELETE FROM labels WHERE decision = ?", post)
    # On self-harm, "fine" answers whether the author is at risk, and not whether the post is toxic.
    if latest and (latest["finding"] == "toxic" or not self_harm):
        database.change(
            "INSERT INTO labels (decision, source, text, toxic, labelled_at) VALUES (?, ?, ?, ?, ?)",
            *(post, source, json.loads(stored)["text"], latest["finding"] == "toxic", latest["given_at"]),
        )
    align_actions(database, post)


def _recount_authors(database: Database, posts: list[int]) -> None:
    authors = database.query(
        """SELECT offender, min(id) FROM decisions
           WHERE id IN (SELECT value FROM json_each(?)) GROUP BY offender""",
        json.dumps(posts),
    )
    for offender, first in authors:
        recount(database, offender, first)


def _name(verdict: Row) -> str:
    return verdict["moderator"] or "Someone else"

"""Flagged posts as a moderator sees them: filtered, sorted, and each with what is known around it."""

import json
import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from sqlite3 import Row
from typing import Any, Literal

from umbrage.moderation.store import actions, verdicts
from umbrage.moderation.store.database import Database
from umbrage.moderation.store.offences import IS_OFFENCE

PAGE_SIZE = 50

Query = Callable[..., list[Row]]

_JOINED = "decisions AS d LEFT JOIN verdicts AS v ON number = verdict"
_STATES = {
    "waiting": "queued AND verdict IS NULL",
    "settled": "verdict IS NOT NULL",
    "all": "post IS NOT NULL",
}
_ORDERS = {"urgent": "urgency DESC, d.id", "oldest": "d.id", "newest": "d.id DESC", "judged": "verdict DESC"}
_FILTERS = {
    "source": "+source = ?",
    "author": "offender = ?",
    "copies": "text_key = ?",
    "finding": "finding = ?",
    "moderator": "moderator = ?",
}


@dataclass(frozen=True, kw_only=True)
class Listing:
    """Which posts to list. `author` and `copies` take an item's `author_key` and `text_key`."""

    state: Literal["waiting", "settled", "all"] = "waiting"
    order: Literal["urgent", "oldest", "newest", "judged"] = "oldest"
    search: str = ""
    kind: str = ""
    source: str = ""
    author: str = ""
    copies: str = ""
    finding: str = ""
    moderator: str = ""
    page: int = 1


def overview(database: Database, listing: Listing | None = None) -> dict[str, Any]:
    """One page of posts, and the state of actions and platforms."""
    sources = database.query("SELECT name, read_until, problem, notices FROM sources")
    moderators = database.query("SELECT DISTINCT moderator FROM verdicts WHERE moderator != '' ORDER BY 1")
    return _page(database, listing or Listing()) | {
        "waiting": database.value(f"SELECT count(*) FROM decisions WHERE {_STATES['waiting']}"),
        "urgent": database.value(
            f"SELECT count(*) FROM decisions WHERE {_STATES['waiting']} AND urgency > 1"
        ),
        "actions": actions.latest_actions(database),
        "failures": actions.failures(database),
        "sources": [dict(row) | {"notices": json.loads(row["notices"])} for row in sources],
        "moderators": [name for (name,) in moderators],
        "labels": database.value("SELECT count(DISTINCT text) FROM labels"),
        "retention_days": database.retention_days,
        "now": time.time(),
    }


def items(database: Database, ids: list[int]) -> list[dict[str, Any]]:
    """These posts, in this order. One that has expired is left out."""
    query = cache(database.query)  # in a flood, a whole page is by one author or of one text
    return [
        _item(database, row) | _related(query, row) | {"record": _record(query, row["offender"])}
        for id in ids
        for row in database.query("SELECT * FROM decisions WHERE id = ? AND post IS NOT NULL", id)
    ]


def _page(database: Database, listing: Listing) -> dict[str, Any]:
    conditions, values = [_STATES[listing.state]], []
    for name, condition in _FILTERS.items():
        if value := getattr(listing, name):
            conditions.append(condition)
            values.append(value)
    if listing.search.strip():
        conditions.append("has_words(post, ?)")
        values.append(listing.search)
    # One pass gives the page, the total, and the number that each choice of a kind would give.
    where, order = " AND ".join(conditions), _ORDERS[listing.order]
    rows = database.query(f"SELECT d.id, kinds FROM {_JOINED} WHERE {where} ORDER BY {order}", *values)
    kinds_in = cache(json.loads)
    ids = [id for id, kinds in rows if not listing.kind or listing.kind in kinds_in(kinds)]
    pages = max(1, math.ceil(len(ids) / PAGE_SIZE))
    page = min(max(1, listing.page), pages)
    return {
        "items": items(database, ids[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]),
        "matching": len(ids),
        "kinds": Counter(kind for _, kinds in rows for kind in kinds_in(kinds)),
        "page": page,
        "pages": pages,
    }


def _item(database: Database, row: Row) -> dict[str, Any]:
    history = verdicts.history(database, row["id"])
    edited_since = database.query(
        "SELECT 1 FROM decisions WHERE source = ? AND post_id = ? AND written_at > ?",
        *(row["source"], row["post_id"], row["written_at"]),
    )
    return {
        **{name: row[name] for name in ("id", "source", "model", "why", "text_key")},
        **{name: json.loads(row[name]) for name in ("post", "analysis", "kinds")},
        "author_key": row["offender"],
        "self_harm": bool(row["self_harm"]),
        "queued": bool(row["queued"]),
        "edited_since": bool(edited_since),
        "count_in_doubt": _count_is_in_doubt(database, row),
        "verdict": next((verdict for verdict in reversed(history) if not verdict["undone_at"]), None),
        "history": history,
        "actions": actions.actions_of(database, row["id"]),
    }


def _related(query: Query, row: Row) -> dict[str, Any]:
    """What has become of the post's other edits, and of other posts with its text."""
    settled = f"""SELECT finding, given_at, moderator, d.id AS post, written_at, post_id FROM {_JOINED}
                  WHERE {{}} AND +verdict IS NOT NULL ORDER BY +verdict"""
    versions = query(settled.format("source = ? AND post_id = ?"), row["source"], row["post_id"])
    copies = query(settled.format("text_key = ?"), row["text_key"])
    ((waiting,),) = query(
        f"SELECT count(*) FROM decisions WHERE text_key = ? AND {_STATES['waiting']}", row["text_key"]
    )
    return {
        "on_versions": _by_finding([other for other in versions if other["post"] != row["id"]]),
        "on_copies": _by_finding([other for other in copies if other["post_id"] != row["post_id"]]),
        "waiting_copies": waiting - (row["queued"] and row["verdict"] is None),
    }


def _by_finding(settled: list[Row]) -> list[dict[str, Any]]:
    """Each finding's latest verdict, and how many there are."""
    counts = Counter(row["finding"] for row in settled)
    latest = {row["finding"]: row for row in settled}
    return [dict(row) | {"count": counts[finding]} for finding, row in latest.items()]


def _record(query: Query, offender: str) -> dict[str, int]:
    """The author's stored posts. `approved` are those that a person found toxic, and `rejected` fine."""
    (row,) = query(
        f"""SELECT count(DISTINCT post_id) AS flagged,
                   count(DISTINCT post_id) FILTER (WHERE {IS_OFFENCE}) AS offences,
                   count(DISTINCT post_id) FILTER (WHERE {_STATES["waiting"]}) AS waiting,
                   count(DISTINCT post_id) FILTER (WHERE finding = 'toxic') AS approved,
                   count(DISTINCT post_id) FILTER (WHERE finding = 'fine') AS rejected
            FROM {_JOINED} WHERE offender = ?""",
        offender,
    )
    return dict(row)


def _count_is_in_doubt(database: Database, row: Row) -> bool:
    """Format 1 stored no policy, so its decisions cannot be made again when an offence is overturned."""
    if row["grounds"] or " by this author" not in row["why"]:
        return False
    return bool(
        database.query(
            f"""SELECT 1 FROM {_JOINED} WHERE offender = ? AND d.id < ? AND post_id != ?
                AND model_says_toxic AND finding = 'fine' AND given_at > ? LIMIT 1""",
            *(row["offender"], row["id"], row["post_id"], row["decided_at"]),
        )
    )

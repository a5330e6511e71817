"""Dealing posts out, so that two moderators do not read the same one. A claim forbids nothing."""

import time
from collections.abc import Sequence
from typing import Any

from umbrage.moderation.store.database import Database

CLAIM_SECONDS = 90
# The open post and the next, so that a desk can move on before the server has answered.
_HAND = 2


def claim(database: Database, seat: str, moderator: str, wanted: Sequence[int]) -> dict[str, Any]:
    """Gives a seat the first free posts of those that it wants, in place of the ones that it had."""
    now = time.time()
    with database.transaction():
        database.change("DELETE FROM claims WHERE seat = ? OR claimed_at < ?", seat, now - CLAIM_SECONDS)
        others = dict(map(tuple, database.query("SELECT decision, moderator FROM claims")))
        mine: list[int] = []
        for post in wanted:
            if len(mine) < _HAND and database.change(
                """INSERT OR IGNORE INTO claims
                   SELECT id, ?, ?, ? FROM decisions WHERE id = ? AND verdict IS NULL""",
                *(seat, moderator, now, post),
            ):
                mine.append(post)
    return {"mine": mine, "others": others}

"""Reading from Mastodon at a pace that stays within its rate limits."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from umbrage.moderation.mastodon.client import Client
from umbrage.moderation.platform import patiently
from umbrage.moderation.store.journal import Journal

SECONDS_AFTER_REQUEST = 1.5  # Mastodon allows 300 in 5 minutes. This leaves a third of them for actions
SECONDS_AFTER_PAGE = 3.5  # and 300 paged ones in 15 minutes

_PAGE_SIZE = 40


class Reader:
    def __init__(self, client: Client, journal: Journal) -> None:
        self._client = client
        self._journal = journal
        self._next_at = 0.0

    def read(self, method: str, **arguments: object) -> Any:
        """Calls a method of Mastodon.py, until it is answered or refused."""

        def attempt() -> Any:
            time.sleep(max(0, self._next_at - time.monotonic()))
            try:
                return self._client.call("the scope read", lambda api: getattr(api, method)(**arguments))
            finally:
                is_paged = arguments.get("min_id") or arguments.get("max_id")
                self._next_at = time.monotonic() + (SECONDS_AFTER_PAGE if is_paged else SECONDS_AFTER_REQUEST)

        return patiently(attempt, self._journal)

    def statuses(self, method: str, since: float, **arguments: object) -> Iterator[Any]:
        """A timeline's statuses, oldest first."""
        # min_id, unlike since_id, pages forwards without gaps. IDs start with their time.
        after: datetime | str = datetime.fromtimestamp(since, UTC)
        while page := self.read(method, min_id=after, limit=_PAGE_SIZE, **arguments):
            yield from reversed(page)
            after = page[0].id

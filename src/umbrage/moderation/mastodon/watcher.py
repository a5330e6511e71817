"""Reading posts. The stream is quick but has gaps and no replies, so the timeline is also swept."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import mastodon
import requests

from umbrage.moderation.mastodon.client import Client
from umbrage.moderation.platform import FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS, GoneError, log, patiently
from umbrage.moderation.store.journal import Journal

SWEEP_SECONDS = 30.0
# Mastodon allows 300 paged requests in 15 minutes. This keeps below that, and leaves room for actions.
SECONDS_PER_REQUEST = 3.5

_PAGE_SIZE = 40
_SILENCE_SECONDS = 60  # the stream has a heartbeat every 15


class Watcher:
    def __init__(
        self, client: Client, see: Callable[[Any], None], journal: Journal, *, local: bool, look_back: float
    ) -> None:
        self._client = client
        self._see = see
        self._journal = journal
        self._local = local
        self._look_back = look_back
        self._requests = 0

    def stream(self) -> None:
        listener = mastodon.CallbackStreamListener(update_handler=self._see, status_update_handler=self._see)
        pause = FIRST_PAUSE_SECONDS
        while True:
            opened = time.monotonic()
            with suppress(mastodon.MastodonError, requests.RequestException):
                self._client.api.stream_public(listener, local=self._local, timeout=_SILENCE_SECONDS)
            if time.monotonic() - opened > LONGEST_PAUSE_SECONDS:
                pause = FIRST_PAUSE_SECONDS
            log.warning("Mastodon's stream is closed; reopening in %.0f s. No post is lost meanwhile.", pause)
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    def sweep(self) -> None:
        """Starts some way before the last sweep, for edits, new replies and posts that federated late."""
        while True:
            started, self._requests = time.time(), 0
            self._read_replies(self._read_timeline(since=self._journal.read_until - self._look_back))
            self._journal.mark_read(started)
            time.sleep(max(SWEEP_SECONDS, started + self._requests * SECONDS_PER_REQUEST - time.time()))

    def _read_timeline(self, since: float) -> list[str]:
        """Returns the IDs of the posts that have replies."""
        threads = []
        # min_id, unlike since_id, pages forwards without gaps. IDs start with their time.
        after: datetime | str = datetime.fromtimestamp(since, UTC)
        while page := self._read("timeline_public", min_id=after, local=self._local, limit=_PAGE_SIZE):
            for status in reversed(page):
                self._see(status)
                if status.replies_count:
                    threads.append(str(status.id))
            after = page[0].id
        return threads

    def _read_replies(self, threads: list[str]) -> None:
        covered: set[str] = set()
        for thread in threads:
            if thread in covered:
                continue
            with suppress(GoneError):
                for reply in self._read("status_context", id=thread).descendants:
                    self._see(reply)
                    covered.add(str(reply.id))

    def _read(self, method: str, **arguments: object) -> Any:
        def request(api: mastodon.Mastodon) -> Any:
            return getattr(api, method)(**arguments)

        self._requests += 1
        return patiently(lambda: self._client.call("the scope read:statuses", request), self._journal)

"""Reading the recent posts again and again, for all that the stream leaves out.

Mastodon hides from an account whoever blocks it. So posts are also read as a visitor, with no token.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from umbrage import Policy
from umbrage.moderation.mastodon.client import Client
from umbrage.moderation.mastodon.hidden import hidden_authors
from umbrage.moderation.mastodon.reader import Reader
from umbrage.moderation.mastodon.rights import can, missing_rights
from umbrage.moderation.mastodon.statuses import is_remote
from umbrage.moderation.mastodon.threads import Threads
from umbrage.moderation.notices import Notices, some_of
from umbrage.moderation.platform import GoneError, RefusedError
from umbrage.moderation.store.journal import Journal

SWEEP_SECONDS = 30.0

_DATE_SLACK_SECONDS = 2 * 86_400  # an account shows only the date of its last post


class Sweeper:
    def __init__(
        self,
        client: Client,
        see: Callable[[Any], None],
        journal: Journal,
        policy: Policy,
        *,
        federated: bool,
        look_back: float,
    ) -> None:
        self._member = Reader(client, journal)
        self._visitor = Reader(Client(client.url), journal)
        self._see = see
        self._journal = journal
        self._notices = Notices(journal)
        self._policy = policy
        self._feeds = ("local", "remote") if federated else ("local",)
        self._look_back = look_back

    def run(self) -> None:
        scopes = None
        with suppress(RefusedError):
            scopes = self._member.read("app_verify_credentials").scopes
        while True:
            started = time.time()
            me, access = self._member.read("me"), self._feed_access()
            self._notices.set("rights", missing_rights(self._policy, me, scopes))
            # Such a feed answers with no posts, and no error.
            closed = [
                feed
                for feed in self._feeds
                if access.get(feed) == "disabled" and not can(me, "View live and topic feeds")
            ]
            self._notices.set("closed", map(_closed_feed, closed))
            # It starts some way before the last sweep, for edits, new replies and posts that federated late.
            since = self._journal.read_until - self._look_back
            self._sweep(
                since, {feed: access.get(feed, "public") for feed in self._feeds if feed not in closed}
            )
            if not closed:
                self._journal.mark_read(started)
            time.sleep(SWEEP_SECONDS)

    def _feed_access(self) -> dict[str, str]:
        """Who may read each live feed. Before Mastodon 4.5, nothing says."""
        with suppress(GoneError):
            if access := self._member.read("instance_v2").configuration.timelines_access:
                return dict(access.live_feeds)
        return {}

    def _sweep(self, since: float, feeds: dict[str, str]) -> None:
        threads, gaps = Threads(self._see, self._member, self._visitor), []
        for feed, access in feeds.items():
            threads.add(self._member.statuses("timeline_public", since, **{feed: True}))
            as_visitor = self._visitor.statuses("timeline_public", since, **{feed: True})
            if access != "public" or not threads.try_to_add(as_visitor):
                gaps.append(
                    f"The {feed} live feed is closed to visitors, so someone who blocks the bot's account"
                    " before it has flagged them is not read there."
                )
        self._notices.set("visitors", gaps)
        threads.read_replies()
        self._read_hidden_authors(threads, since)
        threads.read_replies()

    def _read_hidden_authors(self, threads: Threads, since: float) -> None:
        hidden, unread = hidden_authors(self._member, self._journal.flagged_authors()), []
        for id, account in hidden.accounts.items():
            if not account.last_status_at or account.last_status_at.timestamp() < since - _DATE_SLACK_SECONDS:
                continue
            reader = self._visitor if id in hidden.blockers else self._member
            statuses = reader.statuses("account_statuses", since, id=id, exclude_reblogs=True)
            if is_remote(account.acct) and "remote" not in self._feeds:
                statuses = filter(threads.is_reply, statuses)  # the rest is their own server's business
            if not threads.try_to_add(statuses):
                unread.append(f"@{account.acct}")
        if unread:
            hidden.notices.append(
                f"Nothing by {some_of(unread)} is read: they block the bot's account, and the server shows"
                " nothing to visitors."
            )
        self._notices.set("hidden", hidden.notices)


def _closed_feed(feed: str) -> str:
    return (
        f"The server's {feed} live feed is switched off, so its posts are not read. Give the bot's role the"
        " permission “View live and topic feeds”, and it will catch up."
    )

"""Following statuses to their replies, which no public feed shows."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from umbrage.moderation.mastodon.reader import Reader
from umbrage.moderation.mastodon.statuses import is_public
from umbrage.moderation.platform import GoneError, RefusedError


class Threads:
    """The statuses of one sweep, and the replies to them."""

    def __init__(self, see: Callable[[Any], None], member: Reader, visitor: Reader) -> None:
        self._see = see
        self._member = member
        self._visitor = visitor
        self._seen: set[str] = set()
        self._replies_seen: Counter[str] = Counter()
        self._with_replies: deque[Any] = deque()
        self._read_as_member: set[str] = set()

    def add(self, statuses: Iterable[Any]) -> None:
        for status in statuses:
            if str(status.id) in self._seen or not is_public(status):
                continue
            self._seen.add(str(status.id))
            self._see(status)
            self._replies_seen[str(status.in_reply_to_id)] += 1
            if status.replies_count:
                self._with_replies.append(status)

    def try_to_add(self, statuses: Iterable[Any]) -> bool:
        """False if the server refuses to show them."""
        try:
            self.add(statuses)
        except GoneError:
            pass
        except RefusedError:
            return False
        return True

    def is_reply(self, status: Any) -> bool:
        return str(status.in_reply_to_id) in self._seen

    def read_replies(self) -> None:
        while self._with_replies:
            status = self._with_replies.popleft()
            if str(status.id) not in self._read_as_member:
                with suppress(GoneError):  # or its author blocks us
                    replies = self._member.read("status_context", id=status.id).descendants
                    self._read_as_member |= {str(reply.id) for reply in replies}
                    self.add(replies)
            # A visitor is shown only 60 replies, so this asks right where one is missing.
            if self._replies_seen[str(status.id)] < status.replies_count:
                with suppress(RefusedError):
                    self.add(self._visitor.read("status_context", id=status.id).descendants)

"""What an adapter provides, and the ways in which a call to a platform can go wrong."""

import logging
import time
from collections.abc import Callable
from typing import Protocol, TypeVar

from umbrage.errors import UmbrageError
from umbrage.moderation.records import Action, Post
from umbrage.moderation.store.journal import Journal

FIRST_PAUSE_SECONDS = 2.0
LONGEST_PAUSE_SECONDS = 120.0

Result = TypeVar("Result")
Loop = Callable[[], None]

log = logging.getLogger("umbrage.moderation")


class RefusedError(UmbrageError):
    """The platform said no, and will until a person changes something."""


class GoneError(RefusedError):
    """There is nothing to act on, as when the post or the account no longer exists."""


class RateLimitError(UmbrageError):
    """The request had no effect, and can be sent again after a while."""

    def __init__(self, platform: str, seconds: float) -> None:
        self.seconds = max(seconds, 1)
        super().__init__(f"{platform}'s rate limit is reached, for another {self.seconds:.0f} s.")


class NotSentError(RateLimitError):
    """The platform was out of reach before the request left, so it is safe to send later."""

    def __init__(self, cause: UmbrageError) -> None:
        self.seconds = 5 * FIRST_PAUSE_SECONDS
        UmbrageError.__init__(self, str(cause))


class NoAnswerError(UmbrageError):
    """The request may or may not have had its effect."""


class Platform(Protocol):
    source: str

    def loops(self, see: Callable[[Post], None], journal: Journal) -> list[Loop]:
        """Endless loops, one for each thread, that pass every post to `see` at least once."""

    def is_online(self) -> bool:
        """False while it is known that no action can get through."""

    def roles(self, post: Post) -> set[str]:
        """The names and IDs of the author's roles."""

    def is_done(self, action: Action) -> bool:
        """Whether the platform shows the effect of an action that was started and got no answer."""

    def perform(self, action: Action) -> bool:
        """False if the account was already in that state."""


def patiently(read: Callable[[], Result], journal: Journal) -> Result:
    """Repeats a read until the platform answers. The trouble shows in the log and on the review page."""
    pause, troubled = FIRST_PAUSE_SECONDS, False
    while True:
        try:
            result = read()
        except (RateLimitError, NoAnswerError) as error:
            log.warning("%s", error)
            journal.set_problem(str(error))
            time.sleep(error.seconds if isinstance(error, RateLimitError) else pause)
            pause, troubled = min(2 * pause, LONGEST_PAUSE_SECONDS), True
        else:
            if troubled:
                journal.set_problem("")
            return result

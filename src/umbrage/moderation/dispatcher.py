"""Carrying out due actions, each at most once."""

import logging
import threading
import time

from umbrage.moderation.platform import (
    GoneError,
    NoAnswerError,
    Platform,
    RateLimitError,
    RefusedError,
    log,
)
from umbrage.moderation.records import Action
from umbrage.moderation.store.outbox import Outbox, Outcome
from umbrage.policy.decision import ActionKind

POLL_SECONDS = 0.5
RETRY_SECONDS = 10.0
# A platform may work this long on a request that we gave up on. Before that, no effect proves nothing.
SETTLING_SECONDS = 120.0


class Dispatcher:
    def __init__(self, platform: Platform, outbox: Outbox) -> None:
        self.busy = threading.Lock()
        self._platform = platform
        self._outbox = outbox
        # By kind, because limits are: a day's wait for reports must not hold up a suspension.
        self._paused_until: dict[ActionKind, float] = {}
        self._next_check: dict[int, float] = {}

    def run(self) -> None:
        while True:
            for action in self._outbox.owed():
                if self._platform.is_online() and time.monotonic() >= self._paused_until.get(
                    action.step.kind, 0
                ):
                    with self.busy:
                        self._advance(action)
            time.sleep(POLL_SECONDS)

    def _advance(self, action: Action) -> None:
        try:
            if action.started_at is None:
                self._perform(action)
            else:
                self._settle(action, action.started_at)
        except (RateLimitError, NoAnswerError) as error:
            pause = error.seconds if isinstance(error, RateLimitError) else RETRY_SECONDS
            self._paused_until[action.step.kind] = time.monotonic() + pause
            self._outbox.annotate(action, str(error))
            log.warning("%s for post %s: delayed. %s", action.step.kind, action.post.id, error)

    def _perform(self, action: Action) -> None:
        if self._outbox.is_repeat(action):
            self._finish(action, "skipped", "Another version of the post led to the same action.")
            return
        if not self._outbox.start(action):
            return
        try:
            changed = self._platform.perform(action)
        except RateLimitError as error:
            self._outbox.put_back(action, str(error))
            raise
        except RefusedError as error:
            self._finish(action, "skipped" if isinstance(error, GoneError) else "failed", str(error))
        else:
            self._finish(action, "done" if changed else "skipped", "" if changed else "It was already so.")

    def _settle(self, action: Action, started_at: float) -> None:
        """After a kill or a lost answer, only the platform knows whether the action happened."""
        if time.time() < self._next_check.get(action.id, 0):
            return
        self._next_check.pop(action.id, None)
        try:
            done = self._platform.is_done(action)
        except RefusedError as error:
            self._finish(action, "unsure", f"It was interrupted and is not repeated; check by hand. {error}")
            return
        if done:
            self._finish(action, "done")
        elif time.time() < started_at + SETTLING_SECONDS:
            self._next_check[action.id] = started_at + SETTLING_SECONDS
        else:
            self._outbox.put_back(action, "It was interrupted before it took effect.")

    def _finish(self, action: Action, outcome: Outcome, note: str = "") -> None:
        self._outbox.finish(action, outcome, note)
        level = logging.WARNING if outcome in ("failed", "unsure") else logging.INFO
        log.log(
            level, "%s for post %s: %s.%s", action.step.kind, action.post.id, outcome, note and f" {note}"
        )

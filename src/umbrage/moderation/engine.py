"""From a post to a stored decision. Nothing here acts on anyone."""

import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace

from umbrage import Analysis, Decision, Detector, Policy
from umbrage.detection.inputs import MAX_CHARACTERS
from umbrage.moderation.platform import log, patiently
from umbrage.moderation.records import Post
from umbrage.moderation.store.database import storable
from umbrage.moderation.store.journal import Journal
from umbrage.moderation.store.offences import Grounds

# Padding must not be a way around the rules.
_TOO_LONG = Decision(
    f"Too long to judge: only the first {MAX_CHARACTERS:,} characters are shown.", ("too long",), queued=True
)


class Engine:
    def __init__(
        self, detector: Detector, policy: Policy, journal: Journal, roles: Callable[[Post], set[str]]
    ) -> None:
        self.busy = threading.Lock()  # one post at a time, so that offences are counted right
        self._detector = detector
        self._policy = policy
        self._journal = journal
        self._roles = roles

    def see(self, post: Post) -> None:
        """Adapters may show a post any number of times: each text of it is decided once."""
        too_long = len(post.text) > MAX_CHARACTERS
        post = replace(post, text=storable(post.text[:MAX_CHARACTERS]), author=storable(post.author))
        with self.busy:
            if not post.text or post.written_at < self._journal.earliest or self._journal.recognises(post):
                return
            analysis = None if too_long else self._detector.analyze(post.text)
        # Not under the lock, because a rate limit can make this wait for minutes.
        roles = (
            patiently(lambda: self._roles(post), self._journal) if self._needs_roles(post, analysis) else ()
        )
        with self.busy:
            if self._journal.recognises(post):
                return
            offences = self._journal.other_offences(post, self._policy.offence_days)
            grounds = self._grounds(post, roles, offences)
            decision = _decide(analysis, grounds)
            self._journal.record(post, analysis, decision, self._detector.name, grounds)
        if decision.rules:
            log.info("%s post %s. %s", "Queued" if decision.queued else "Flagged", post.id, decision.reason)

    def _needs_roles(self, post: Post, analysis: Analysis | None) -> bool:
        """They cost a request, so only for a post that can match a rule, whatever its author's record."""
        if not self._policy.exempt_roles:
            return False
        return bool(_decide(analysis, self._grounds(post, (), sys.maxsize)).rules)

    def _grounds(self, post: Post, roles: Iterable[str], offences: int) -> Grounds:
        return Grounds(
            policy=self._policy, channel=post.channel_names, roles=tuple(roles), earlier_offences=offences
        )


def _decide(analysis: Analysis | None, grounds: Grounds) -> Decision:
    return _TOO_LONG if analysis is None else grounds.decide(analysis)

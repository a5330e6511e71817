"""From a post to a stored decision. Nothing here acts on anyone."""

import threading
from collections.abc import Callable
from dataclasses import replace

from umbrage import Detector
from umbrage.detection.detector import MAX_CHARACTERS
from umbrage.moderation.platform import log, patiently
from umbrage.moderation.records import Post
from umbrage.moderation.store.database import storable
from umbrage.moderation.store.journal import Journal
from umbrage.policy.decision import Ruling
from umbrage.policy.rules import Policy

# Padding must not be a way around the rules.
_TOO_LONG = Ruling(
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
            if too_long:
                analysis, ruling = None, _TOO_LONG
            else:
                analysis = self._detector.analyze(post.text)
                offences = self._journal.other_offences(post, self._policy.offence_days)
                ruling = self._policy.rule_on(analysis, offences)
            if ruling.rules and self._is_exempt(post):
                ruling = Ruling("The author's role is exempt.")
            self._journal.record(post, analysis, ruling, self._detector.name)
        if ruling.rules:
            log.info("%s post %s. %s", "Queued" if ruling.queued else "Flagged", post.id, ruling.why)

    def _is_exempt(self, post: Post) -> bool:
        if not self._policy.exempt_roles:
            return False
        return self._policy.exempts(patiently(lambda: self._roles(post), self._journal))

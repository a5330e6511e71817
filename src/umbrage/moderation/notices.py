"""Standing warnings about what a platform keeps from the bot, for the log and the review desk."""

from collections.abc import Iterable

from umbrage.moderation.platform import log
from umbrage.moderation.store.journal import Journal


class Notices:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._by_topic: dict[str, list[str]] = {}

    def set(self, topic: str, notices: Iterable[str]) -> None:
        """Replaces one topic's notices. Each is logged once, when it appears."""
        known, current = self._by_topic.get(topic), list(notices)
        if current == known:
            return
        for notice in current:
            if notice not in (known or ()):
                log.warning("%s", notice)
        self._by_topic[topic] = current
        self._journal.set_notices([notice for group in self._by_topic.values() for notice in group])


def some_of(names: list[str], most: int = 8) -> str:
    """A list for a sentence, kept short."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")

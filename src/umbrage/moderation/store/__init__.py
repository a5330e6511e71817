"""One SQLite file that the moderators and the server share: decisions, actions and people's verdicts."""

from umbrage.moderation.store.database import Database

__all__ = ["Database"]

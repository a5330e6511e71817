"""Opening the file, its format version, transactions and retention."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from umbrage.errors import UmbrageError
from umbrage.moderation.store.migrations import SCHEMA_VERSION, migrate

DEFAULT_RETENTION_DAYS = 90
DAY = 86_400

_APPLICATION_ID = int.from_bytes(b"Umbr")
_SWEEP_SECONDS = 3_600


class Database:
    """Threads and processes can share it. `retention_days` is saved, and holds until it is given again."""

    def __init__(self, path: Path, retention_days: int | None = None) -> None:
        self.path = path
        self._lock = threading.RLock()
        if not path.exists():
            path.touch(mode=0o600)  # it holds people's posts
        with self._explained():
            self._connection = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._connection.row_factory = sqlite3.Row
        self._connection.create_function("has_words", 2, _has_words, deterministic=True)
        self._bring_up_to_date()
        # FULL: that an action has started must outlast a power cut. Secure: expired text must really go.
        for setting in (
            "journal_mode = WAL",
            "synchronous = FULL",
            "secure_delete = ON",
            "foreign_keys = ON",
        ):
            self.query(f"PRAGMA {setting}")
        if retention_days is not None:
            self.change("UPDATE settings SET retention_days = ?", retention_days)
        self.forget_expired()

    def query(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with self._lock, self._explained():
            return self._connection.execute(statement, values).fetchall()

    def value(self, statement: str, *values: object) -> Any:
        """The first cell, or None if there is no row."""
        rows = self.query(statement, *values)
        return rows[0][0] if rows else None

    def change(self, statement: str, *values: object) -> int:
        """How many rows it changed."""
        with self._lock, self._explained():
            return self._connection.execute(statement, values).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    @property
    def retention_days(self) -> int:
        return self.value("SELECT retention_days FROM settings")

    @property
    def horizon(self) -> float:
        """Nothing from before this time is kept."""
        return time.time() - self.retention_days * DAY

    def forget_expired(self) -> None:
        horizon = self.horizon
        forgotten = self.change("DELETE FROM labels WHERE labelled_at < ?", horizon)
        forgotten += self.change(
            """DELETE FROM decisions AS d WHERE decided_at < ?
               AND NOT EXISTS (SELECT 1 FROM verdicts WHERE decision = d.id AND given_at >= ?)""",
            *(horizon, horizon),
        )
        if forgotten:
            self.query("PRAGMA wal_checkpoint(TRUNCATE)")  # the log holds copies

    def keep_forgetting(self) -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            self.forget_expired()

    def _bring_up_to_date(self) -> None:
        with self.transaction():
            if not self.value("SELECT count(*) FROM sqlite_master"):
                migrate(self._connection, 0)
                self.change("INSERT INTO settings VALUES (?)", DEFAULT_RETENTION_DAYS)
                self.change(f"PRAGMA application_id = {_APPLICATION_ID}")
            if self.value("PRAGMA application_id") != _APPLICATION_ID:
                raise UmbrageError(f"{self.path} is another program's database. Name a different file.")
            if (version := self.value("PRAGMA user_version")) > SCHEMA_VERSION:
                raise UmbrageError(
                    f"{self.path} has format {version}, and this Umbrage reads up to {SCHEMA_VERSION}. "
                    "Upgrade Umbrage."
                )
            migrate(self._connection, version)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise UmbrageError(f"Cannot use {self.path} as the moderation database: {error}.") from error


def _has_words(post: str | None, search: str) -> bool:
    """Whether a stored post's text, author or channel has every word. LIKE knows only ASCII's letter case."""
    if post is None:
        return False
    fields = msgspec.json.decode(post)
    searched = " ".join([fields["text"], fields["author"], *fields.get("channel_names", ())]).casefold()
    return all(word in searched for word in search.casefold().split())


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def storable(text: str) -> str:
    """SQLite takes no half of a surrogate pair, so one becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

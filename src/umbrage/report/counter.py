"""Exact counts of any number of distinct values, such as authors, in a fixed amount of memory."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Any, NamedTuple

_MOST_IN_MEMORY = 20_000


class Counted(NamedTuple):
    key: str
    spellings: Counter[str]
    marks: Counter[Any]

    @property
    def name(self) -> str:
        """The commonest spelling."""
        return min(self.spellings, key=lambda spelling: (-self.spellings[spelling], spelling))


class SpillingCounter:
    """Counts each key's spellings and marks. SQLite moves what outgrows its cache to a nameless file."""

    def __init__(self) -> None:
        self._waiting: Counter[tuple[str, str, Hashable]] = Counter()
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE counts (key TEXT, spelling TEXT, mark, count INTEGER)")

    def add(self, key: str, spelling: str, mark: str | bool) -> None:
        self._waiting[key, spelling, mark] += 1
        if len(self._waiting) > _MOST_IN_MEMORY:
            self._spill()

    def largest(self, most: int) -> list[Counted]:
        self._spill()
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        marks: dict[str, Counter[Any]] = defaultdict(Counter)
        for key, spelling, mark, count in self._database.execute(
            """SELECT key, spelling, mark, count FROM counts
            WHERE key IN (SELECT key FROM counts GROUP BY key ORDER BY sum(count) DESC, key LIMIT ?)""",
            [most],
        ):
            spellings[key][spelling] += count
            marks[key][mark] += count
        keys = sorted(marks, key=lambda key: (-marks[key].total(), key))
        return [Counted(key, spellings[key], marks[key]) for key in keys]

    def count_keys(self) -> int:
        self._spill()
        return self._database.execute("SELECT count(*) FROM (SELECT 1 FROM counts GROUP BY key)").fetchone()[
            0
        ]

    def close(self) -> None:
        self._database.close()

    def _spill(self) -> None:
        rows = ((*entry, count) for entry, count in self._waiting.items())
        self._database.executemany("INSERT INTO counts VALUES (?, ?, ?, ?)", rows)
        self._waiting.clear()

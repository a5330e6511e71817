"""Rows of tokens to batches that need no padding, and batches to threads."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar


class _HasIds(Protocol):
    ids: list[int]


Row = TypeVar("Row", bound=_HasIds)


def equally_long(rows: Iterable[Row], batch_tokens: int) -> list[list[Row]]:
    by_length = defaultdict(list)
    for row in rows:
        by_length[len(row.ids)].append(row)
    batches = []
    # Longest first, so that the threads finish together.
    for length, group in sorted(by_length.items(), reverse=True):
        size = max(1, batch_tokens // length)
        batches += [group[start : start + size] for start in range(0, len(group), size)]
    return batches


class Workers:
    def __init__(self, threads: int | None) -> None:
        """None means a thread for each core that this process may use."""
        self._threads = threads

    def run(self, job: Callable[[list[Row]], None], batches: list[list[Row]]) -> None:
        if len(batches) == 1:
            job(batches[0])
        elif batches:
            pool = ThreadPoolExecutor(self._thread_count())
            try:
                list(pool.map(job, batches))
            finally:
                pool.shutdown(cancel_futures=True)

    def _thread_count(self) -> int:
        if self._threads is None:
            from joblib import cpu_count  # knows a container's CPU limit; slow to import

            self._threads = cpu_count()
        return self._threads

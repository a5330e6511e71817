"""Rows of tokens to batches that need no padding, and batches to threads."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Protocol, TypeVar


class _HasIds(Protocol):
    @property
    def ids(self) -> list[int]: ...


Item = TypeVar("Item", bound=_HasIds)
Result = TypeVar("Result")


class Workers:
    def __init__(self, threads: int | None) -> None:
        """None means a thread for each core that this process may use."""
        self._threads = threads

    def map_batches(
        self, job: Callable[[list[Item]], list[Result]], items: Sequence[Item], batch_tokens: int
    ) -> list[Result]:
        """Run the job on batches of equally long items. The results are in the items' order."""
        batches = _equally_long(items, batch_tokens)
        results = self._map(job, [[items[index] for index in batch] for batch in batches])
        by_index = dict(zip(chain(*batches), chain(*results), strict=True))
        return [by_index[index] for index in range(len(items))]

    def _map(
        self, job: Callable[[list[Item]], list[Result]], batches: list[list[Item]]
    ) -> list[list[Result]]:
        if len(batches) <= 1:
            return list(map(job, batches))
        pool = ThreadPoolExecutor(self.thread_count)
        try:
            return list(pool.map(job, batches))
        finally:
            pool.shutdown(cancel_futures=True)

    @property
    def thread_count(self) -> int:
        if self._threads is None:
            from joblib import cpu_count  # knows a container's CPU limit; slow to import

            self._threads = cpu_count()
        return self._threads


def _equally_long(items: Sequence[_HasIds], batch_tokens: int) -> list[list[int]]:
    by_length = defaultdict(list)
    for index, item in enumerate(items):
        by_length[len(item.ids)].append(index)
    batches = []
    # Longest first, so that the threads finish together.
    for length, group in sorted(by_length.items(), reverse=True):
        size = max(1, batch_tokens // length)
        batches += [group[start : start + size] for start in range(0, len(group), size)]
    return batches

"""Rows of tokens to batches that need little or no padding, and batches to threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Protocol, TypeVar


class _HasIds(Protocol):
    @property
    def ids(self) -> list[int]: ...


Item = TypeVar("Item", bound=_HasIds)
Part = TypeVar("Part")
Result = TypeVar("Result")


class Workers:
    def __init__(self, threads: int | None) -> None:
        """None means a thread for each core that this process may use."""
        self._threads = threads

    def map_batches(
        self,
        job: Callable[[list[Item]], list[Result]],
        items: Sequence[Item],
        batch_tokens: int,
        shortest_share: float = 1.0,
    ) -> list[Result]:
        """Run the job on batches of equally long items, or nearly so. The results are in the items' order."""
        batches = _batches([len(item.ids) for item in items], batch_tokens, shortest_share)
        results = self.map(job, [[items[index] for index in batch] for batch in batches])
        by_index = dict(zip(chain(*batches), chain(*results), strict=True))
        return [by_index[index] for index in range(len(items))]

    def map(self, job: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
        if len(parts) <= 1:
            return list(map(job, parts))
        pool = ThreadPoolExecutor(self.thread_count)
        try:
            return list(pool.map(job, parts))
        finally:
            pool.shutdown(cancel_futures=True)

    @property
    def thread_count(self) -> int:
        if self._threads is None:
            from joblib import cpu_count  # knows a container's CPU limit; slow to import

            self._threads = cpu_count()
        return self._threads


def _batches(lengths: list[int], batch_tokens: int, shortest_share: float) -> list[list[int]]:
    batches: list[list[int]] = []
    room = shortest = 0.0
    # Longest first, so that the threads finish together.
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        if room < 1 or lengths[index] < shortest:
            batches.append([])
            room, shortest = batch_tokens / lengths[index], shortest_share * lengths[index]
        batches[-1].append(index)
        room -= 1
    return batches

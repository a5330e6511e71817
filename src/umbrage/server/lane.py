"""A queue for requests of similar cost, with threads of its own. Cost is counted in tokens."""

import asyncio
import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeVar

from umbrage.server.refusals import busy

Item = TypeVar("Item")
Result = TypeVar("Result")

_PACE_HALF_LIFE_SECONDS = 1
_REST_PER_SHARED_SECOND = 2
_REST_STEP_SECONDS = 0.05  # a thread looks this often whether anyone still waits
# An ordinary pool of patient callers is never refused, however slow the machine is.
_FEW_REQUESTS = 32
# Someone who leaves sooner has changed their mind, as a page does while its user types.
_SHORTEST_TIMEOUT_SECONDS = 0.25
_TIMEOUT_MEMORY_SECONDS = 30


@dataclass(frozen=True, kw_only=True)
class Limits:
    requests: int  # waiting or running
    wait_seconds: float
    batch_cost: int
    batches_at_once: int


@dataclass(frozen=True, eq=False)
class _Piece(Generic[Item, Result]):
    items: list[Item]
    cost: int
    results: Future[list[Result]]


class Lane(Generic[Item, Result]):
    """Hands its requests to `run`, the oldest first, and leaves most of the time to the `lighter` lanes.

    Its threads fetch their own batches, since in a flood each turn of the event loop is slow.
    """

    def __init__(
        self,
        run: Callable[[list[Item]], list[Result]],
        limits: Limits,
        lighter: Sequence["Lane[Item, Result]"] = (),
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.requests = 0
        self._run, self._limits, self._lighter, self._clock = run, limits, lighter, clock
        self._cost = 0  # of the pieces that wait or run
        self._pace = _Pace(clock)
        self._waiting: dict[_Piece[Item, Result], None] = {}  # a queue that is quick to leave
        self._workers = 0
        self._lock = threading.Lock()  # for the cost, the queue, the workers and the rest
        self._threads = ThreadPoolExecutor(limits.batches_at_once)
        self._rest_until = self._hurried_until = -math.inf
        self._hurried_wait = limits.wait_seconds

    @property
    def expected_wait(self) -> float:
        """Seconds until all that waits or runs is done. A request in several pieces counts with one."""
        return self._cost * self._pace.seconds_per_cost

    def check_room(self) -> None:
        too_slow = self.requests >= _FEW_REQUESTS and self.expected_wait > self._limits.wait_seconds
        too_late = self._clock() < self._hurried_until and self.expected_wait > self._hurried_wait
        if too_slow or too_late or self.requests >= self._limits.requests:
            raise busy("The server has more work than it can do in time. Try again in a moment.")

    async def results(self, items: Sequence[Item], costs: Sequence[int]) -> list[Result]:
        """Refuses at once if there is no room. Cancelling drops whatever has not started."""
        self.check_room()
        admitted, expected_wait = self._clock(), self.expected_wait
        results: list[Result] = []
        self.requests += 1
        try:
            # Each piece joins the back of the queue, so that large requests take turns.
            for piece in _pieces(costs, self._limits.batch_cost):
                results += await self._take_turn(list(items[piece]), sum(costs[piece]))
        except asyncio.CancelledError:
            self._learn_timeout(self._clock() - admitted, expected_wait)
            raise
        finally:
            self.requests -= 1
        return results

    def _learn_timeout(self, waited: float, expected_wait: float) -> None:
        """Where callers give up in the queue, it must be short enough for the rest to be answered in time."""
        if waited >= _SHORTEST_TIMEOUT_SECONDS and expected_wait > waited / 2:
            self._hurried_wait = waited / 2
            self._hurried_until = self._clock() + _TIMEOUT_MEMORY_SECONDS

    async def _take_turn(self, items: list[Item], cost: int) -> list[Result]:
        piece: _Piece[Item, Result] = _Piece(items, cost, Future())
        with self._lock:
            self._waiting[piece] = None
            self._cost += cost
            if self._workers < self._limits.batches_at_once:
                self._count_workers(+1)
                self._threads.submit(self._work_off_queue)
        try:
            return await asyncio.wrap_future(piece.results)
        finally:
            with self._lock:
                if piece in self._waiting:
                    del self._waiting[piece]
                    self._cost -= cost

    def _count_workers(self, change: int) -> None:
        self._workers += change
        self._pace.set_busy(self._workers > 0)

    def _work_off_queue(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._count_workers(-1)
                    return
                rest = self._rest_until - self._clock()
                batch = [] if rest > 0 else self._next_batch()
            if batch:
                self._run_batch(batch)
            else:
                time.sleep(min(rest, _REST_STEP_SECONDS))

    def _next_batch(self) -> list[_Piece[Item, Result]]:
        """The oldest piece and those of the same cost: only equally long texts share a run of the model."""
        cost = next(iter(self._waiting)).cost
        alike = [piece for piece in self._waiting if piece.cost == cost]
        batch = alike[: max(1, self._limits.batch_cost // cost)]
        for piece in batch:
            del self._waiting[piece]
        return batch

    def _run_batch(self, batch: list[_Piece[Item, Result]]) -> None:
        before = {lane: lane._pace.busy_seconds for lane in self._lighter}
        wanted = [piece for piece in batch if piece.results.set_running_or_notify_cancel()]
        outcome: list[Result] | Exception
        try:
            outcome = self._run([item for piece in wanted for item in piece.items])
        except Exception as error:
            outcome = error
        shared = max((lane._pace.busy_seconds - old for lane, old in before.items()), default=0)
        with self._lock:
            self._cost -= sum(piece.cost for piece in batch)
            self._pace.count(sum(piece.cost for piece in wanted))
            rest = _REST_PER_SHARED_SECOND * shared / self._limits.batches_at_once
            self._rest_until = max(self._rest_until, self._clock()) + rest
        for piece in wanted:
            if isinstance(outcome, Exception):
                piece.results.set_exception(outcome)
            else:
                piece.results.set_result(outcome[: len(piece.items)])
                outcome = outcome[len(piece.items) :]


class _Pace:
    """How fast a lane has lately worked, over the time in which it had any work."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        # The busy seconds of the past, and when the present ones began. One value, since other lanes read it.
        self._busy: tuple[float, float | None] = (0.0, None)
        self._counted = 0.0
        self._seconds, self._cost = 0.01, 100.0  # a guess, which the first batches outweigh
        self.seconds_per_cost = self._seconds / self._cost

    @property
    def busy_seconds(self) -> float:
        past, since = self._busy
        return past if since is None else past + self._clock() - since

    def set_busy(self, is_busy: bool) -> None:
        self._busy = (self.busy_seconds, self._clock() if is_busy else None)

    def count(self, finished_cost: int) -> None:
        taken = self.busy_seconds - self._counted
        kept = 0.5 ** (taken / _PACE_HALF_LIFE_SECONDS)
        self._seconds, self._cost = self._seconds * kept + taken, self._cost * kept + finished_cost
        self._counted += taken
        if finished_cost:
            self.seconds_per_cost = self._seconds / self._cost


def _pieces(costs: Sequence[int], most: int) -> list[slice]:
    pieces, start, total = [], 0, 0
    for index, cost in enumerate(costs):
        if index > start and total + cost > most:
            pieces.append(slice(start, index))
            start, total = index, 0
        total += cost
    return [*pieces, slice(start, len(costs))] if costs else []

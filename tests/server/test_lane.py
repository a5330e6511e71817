"""A lane's rules, on a clock that the tests move and with batches that end when the tests say."""

import asyncio
import threading
from types import SimpleNamespace

import pytest

from umbrage.server import lane
from umbrage.server.lane import Lane, Limits
from umbrage.server.refusals import Refusal


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.001)


class Bench:
    def __init__(self, *, requests=100, wait_seconds=5, batch_cost=1, lighter=None):
        self.batches, self._ended = [], []
        self.time = lighter.time if lighter else [0.0]
        self._may_end = threading.Semaphore(0)
        limits = Limits(
            requests=requests, wait_seconds=wait_seconds, batch_cost=batch_cost, batches_at_once=2
        )
        self.lane = Lane(self._run, limits, [lighter.lane] if lighter else [], lambda: self.time[0])

    def _run(self, items):
        self.batches.append(items)
        assert self._may_end.acquire(timeout=60)
        self._ended.append(items)
        if "fail" in items:
            raise MemoryError
        return [item.upper() for item in items]

    async def ask(self, *items, cost=1):
        """Returns once the request has its place: in a thread, or behind those that fill both."""
        running, started = self.running, len(self.batches)
        task = asyncio.create_task(self.lane.results(items, [cost] * len(items)))
        await asyncio.sleep(0)
        await until(lambda: running >= 2 or len(self.batches) > started)
        return task

    @property
    def running(self):
        return len(self.batches) - len(self._ended)

    def end_batches(self, count=1_000):
        self._may_end.release(count)

    async def learn_pace(self):
        """A cost of 10,000 takes one second."""
        task = await self.ask("practice", cost=10_000)
        self.time[0] += 1
        self.end_batches(1)
        await task

    def is_full(self):
        try:
            self.lane.check_room()
        except Refusal as refusal:
            assert (refusal.status_code, refusal.headers) == (429, {"Retry-After": "1"})
            return True
        return False


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


def test_waiting_requests_share_a_batch_and_a_failed_batch_does_not_stop_the_next(run):
    async def check():
        bench = Bench(batch_cost=2)
        _, _, *asked = [await bench.ask(item) for item in ("x", "y", "a", "fail", "b", "c")]
        bench.end_batches()
        first, second, *rest = await asyncio.gather(*asked, return_exceptions=True)
        assert sorted(bench.batches[2:]) == [["a", "fail"], ["b", "c"]]
        assert [type(first), type(second), *rest] == [MemoryError, MemoryError, ["B"], ["C"]]
        assert await bench.lane.results(["d"], [1]) == ["D"]

    run(check())


def test_the_oldest_request_goes_first_with_those_that_are_as_long(run):
    async def check():
        bench = Bench(batch_cost=100)
        asked = [await bench.ask(item, cost=len(item)) for item in ("x", "y", "bb", "a", "ccc", "d", "ee")]
        for count in (3, 4, 5):
            bench.end_batches(1)
            await until(lambda count=count: len(bench.batches) == count)
        bench.end_batches()
        await asyncio.gather(*asked)
        assert bench.batches[2:] == [["bb", "ee"], ["a", "d"], ["ccc"]]

    run(check())


def test_the_queue_is_worked_off_while_the_event_loop_is_held_up(run, wait_until):
    async def check():
        bench = Bench()
        asked = [await bench.ask(item) for item in "abcdef"]
        bench.end_batches()
        wait_until(lambda: len(bench.batches) == 6)
        await asyncio.gather(*asked)

    run(check())


def test_what_a_caller_has_left_is_never_run(run):
    async def check():
        bench = Bench()
        long, other, waiting, staying = [await bench.ask(*items) for items in ("abc", "d", "e", "f")]
        for leaving in (long, waiting):
            leaving.cancel()
        await asyncio.wait([long, waiting])
        bench.end_batches()
        assert await asyncio.gather(other, staying) == [["D"], ["F"]]
        await until(lambda: not bench.lane.expected_wait)
        assert sorted(bench.batches) == [["a"], ["d"], ["f"]]
        assert bench.lane.requests == 0

    run(check())


@pytest.mark.parametrize(("cost", "admitted"), [(20_000, 32), (1_100, 46), (1, 100)])
def test_requests_are_admitted_by_the_expected_wait_up_to_the_depth(run, cost, admitted):
    async def check():
        bench, tasks = Bench(), []
        await bench.learn_pace()
        while not bench.is_full():
            tasks.append(await bench.ask("a", cost=cost))
        bench.end_batches()
        await asyncio.gather(*tasks)
        assert len(tasks) == admitted
        assert not bench.is_full()

    run(check())


def test_a_request_of_many_pieces_takes_turns_and_so_leaves_room(run):
    async def check():
        bench = Bench()
        await bench.learn_pace()
        bulk, post = await bench.ask(*"a" * 50, cost=10_000), await bench.ask("b")
        bench.end_batches()
        assert await asyncio.gather(bulk, post) == [["A"] * 50, ["B"]]

    run(check())


@pytest.mark.parametrize(
    ("ahead", "leaves_after", "shortens"),
    [(10_000, 0.8, True), (10_000, 0.05, False), (1_000, 0.8, False)],
    ids=["timed out in the queue", "changed their mind", "not the queue's fault"],
)
def test_the_queue_is_kept_shorter_for_a_while_once_callers_time_out(run, ahead, leaves_after, shortens):
    async def check():
        bench = Bench()
        await bench.learn_pace()
        tasks = [await bench.ask("a", cost=ahead), await bench.ask("b", cost=1)]
        leaving = await bench.ask("c")
        tasks.append(await bench.ask("d", cost=5_000))
        assert not bench.is_full()
        bench.time[0] += leaves_after
        leaving.cancel()
        await asyncio.wait([leaving])
        assert bench.is_full() == shortens
        bench.time[0] += 31
        assert not bench.is_full()
        bench.end_batches()
        await asyncio.gather(*tasks)

    run(check())


@pytest.mark.parametrize("shared_seconds", [0, 3])
def test_a_lane_rests_for_as_long_as_it_shared_the_cores_with_a_lighter_one(run, monkeypatch, shared_seconds):
    rests = []

    async def check():
        light = Bench()
        heavy = Bench(lighter=light)

        def pass_time(seconds):
            rests.append(seconds)
            light.time[0] += seconds

        monkeypatch.setattr(lane, "time", SimpleNamespace(sleep=pass_time))
        essay, post = await heavy.ask("a", "b"), await light.ask("c")
        light.time[0] += shared_seconds
        light.end_batches()
        await post
        await until(lambda: not light.lane._workers)
        light.time[0] += 10
        heavy.end_batches()
        assert await essay == ["A", "B"]

    run(check())
    assert sum(rests) == pytest.approx(shared_seconds, abs=0.1)

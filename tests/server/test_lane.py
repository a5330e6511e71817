"""A lane's rules, on a clock that the tests move and with batches that end when the tests say."""

import asyncio
import threading

import pytest

from umbrage.server.lane import Lane, Limits
from umbrage.server.refusals import Refusal


class Bench:
    def __init__(self, *, requests=100, wait_seconds=5, batch_cost=1, lighter=None):
        self.batches = []
        self.time = lighter.time if lighter else [0.0]
        self._may_end = threading.Semaphore(0)
        limits = Limits(
            requests=requests, wait_seconds=wait_seconds, batch_cost=batch_cost, batches_at_once=2
        )
        self.lane = Lane(self._run, limits, [lighter.lane] if lighter else [], lambda: self.time[0])

    def _run(self, items):
        self.batches.append(items)
        assert self._may_end.acquire(timeout=60)
        if "fail" in items:
            raise MemoryError
        return [item.upper() for item in items]

    async def ask(self, *items, cost=1):
        task = asyncio.create_task(self.lane.results(items, [cost] * len(items)))
        for _ in range(3):
            await asyncio.sleep(0)
        return task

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
        bench.end_batches()
        asked = (bench.lane.results([item], [1]) for item in ("a", "fail", "b", "c"))
        first, second, *rest = await asyncio.gather(*asked, return_exceptions=True)
        assert sorted(bench.batches) == [["a", "fail"], ["b", "c"]]
        assert [type(first), type(second), *rest] == [MemoryError, MemoryError, ["B"], ["C"]]
        assert await bench.lane.results(["d"], [1]) == ["D"]

    run(check())


def test_the_oldest_request_goes_first_with_those_that_are_as_long(run):
    async def check():
        bench = Bench(batch_cost=100)
        bench.end_batches()
        await asyncio.gather(
            *(bench.lane.results([item], [len(item)]) for item in ("a", "bb", "ccc", "d", "ee"))
        )
        assert sorted(bench.batches) == [["a", "d"], ["bb", "ee"], ["ccc"]]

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
        while bench.lane.expected_wait:
            await asyncio.sleep(0.001)
        assert sorted(bench.batches) == [["a"], ["d"], ["f"]]
        assert bench.lane.requests == 0

    run(asyncio.wait_for(check(), 60))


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
    rests, sleep = [], asyncio.sleep

    async def check():
        light = Bench()
        heavy = Bench(lighter=light)

        async def pass_time(seconds):
            rests.append(seconds)
            light.time[0] += seconds
            await sleep(0)

        monkeypatch.setattr(asyncio, "sleep", pass_time)
        essay, post = await heavy.ask("a", "b"), await light.ask("c")
        light.time[0] += shared_seconds
        light.end_batches()
        await post
        light.time[0] += 10
        heavy.end_batches()
        assert await essay == ["A", "B"]

    run(check())
    assert sum(rests) == shared_seconds

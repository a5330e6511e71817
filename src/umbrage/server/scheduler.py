"""Sharing the detector between requests, off the event loop.

Small and large requests have a lane each, with threads of its own, so that no post waits behind an essay.
A lane gives the detector all that has gathered since its last batch, and never waits for more.
"""

import asyncio
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from umbrage import Analysis, Detector, TextTooLongError
from umbrage.detection.inputs import check_text
from umbrage.server.metrics import Metrics
from umbrage.server.refusals import busy, too_large
from umbrage.server.settings import MAX_BATCH_TEXTS, Settings

# Work is counted in characters, with a few more for each text.
_TEXT_OVERHEAD = 20
_SMALL_REQUEST = 2_000
_SMALL_BATCH = 2_500
_LARGE_BATCH = 20_000
# The detector spreads a batch over the cores. A second batch uses them while the first is cut up or decoded.
_BATCHES_AT_ONCE = 2


class Scheduler:
    def __init__(self, detector: Detector, settings: Settings, metrics: Metrics) -> None:
        self.detector = detector
        self._metrics = metrics
        self._small = _Lane(detector, settings.queue_depth, _SMALL_BATCH)
        self._large = _Lane(detector, settings.large_queue_depth, _LARGE_BATCH)
        metrics.queued.labels("small").set_function(lambda: self._small.requests)
        metrics.queued.labels("large").set_function(lambda: self._large.requests)

    async def analyze(self, texts: Sequence[str]) -> list[Analysis]:
        """Refuses at once if a text is too long or the queue is full."""
        for number, text in enumerate(texts):
            try:
                check_text(text)
            except TextTooLongError as error:
                raise too_large(f"At index {number}: {error}" if len(texts) > 1 else str(error)) from None
        distinct = list(dict.fromkeys(texts))
        lane = self._small if _work(distinct) <= _SMALL_REQUEST else self._large
        found = dict(zip(distinct, await lane.analyze(distinct), strict=True))
        self._metrics.count_texts(total=len(texts), toxic=sum(found[text].toxic for text in texts))
        return [found[text] for text in texts]


def check_batch_size(count: int) -> None:
    if count > MAX_BATCH_TEXTS:
        raise too_large(f"The request has {count:,} texts; the limit is {MAX_BATCH_TEXTS:,}.")


@dataclass
class _Job:
    texts: list[str]
    result: asyncio.Future[list[Analysis]]


class _Lane:
    """Only the event loop touches a lane's state, so it needs no lock."""

    def __init__(self, detector: Detector, depth: int, batch_work: int) -> None:
        self.requests = 0
        self._detector = detector
        self._depth = depth
        self._batch_work = batch_work
        self._waiting: deque[_Job] = deque()
        self._workers: set[asyncio.Task[None]] = set()
        self._threads = ThreadPoolExecutor(_BATCHES_AT_ONCE)

    async def analyze(self, texts: list[str]) -> list[Analysis]:
        if self.requests >= self._depth:
            raise busy("The server's queue is full. Try again in a moment.")
        self.requests += 1
        try:
            # Each piece joins the back of the queue, so that large requests take turns.
            return [
                analysis for piece in _pieces(texts, self._batch_work) for analysis in await self._add(piece)
            ]
        finally:
            self.requests -= 1

    def _add(self, texts: list[str]) -> asyncio.Future[list[Analysis]]:
        job = _Job(texts, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        self._workers = {worker for worker in self._workers if not worker.done()}
        if len(self._workers) < _BATCHES_AT_ONCE:
            self._workers.add(asyncio.create_task(self._work_off_queue()))
        return job.result

    async def _work_off_queue(self) -> None:
        while jobs := self._next_batch():
            texts = [text for job in jobs for text in job.texts]
            try:
                analyses = iter(await asyncio.wrap_future(self._threads.submit(self._run, texts)))
            except Exception as error:
                for job in jobs:
                    if not job.result.cancelled():
                        job.result.set_exception(error)
                continue
            for job in jobs:
                own = list(islice(analyses, len(job.texts)))
                if not job.result.cancelled():
                    job.result.set_result(own)

    def _next_batch(self) -> list[_Job]:
        jobs: list[_Job] = []
        work = 0
        while self._waiting:
            work += _work(self._waiting[0].texts)
            if jobs and work > self._batch_work:
                break
            jobs.append(self._waiting.popleft())
        return jobs

    def _run(self, texts: list[str]) -> list[Analysis]:
        return list(self._detector.analyze_many(texts))


def _work(texts: Iterable[str]) -> int:
    return sum(len(text) + _TEXT_OVERHEAD for text in texts)


def _pieces(texts: list[str], most_work: int) -> Iterator[list[str]]:
    piece: list[str] = []
    work = 0
    for text in texts:
        if piece and work + _work([text]) > most_work:
            yield piece
            piece, work = [], 0
        piece.append(text)
        work += _work([text])
    if piece:
        yield piece

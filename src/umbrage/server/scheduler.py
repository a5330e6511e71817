"""Sharing the detector between requests: a lane for each size, so that no post waits behind an essay."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from umbrage import Analysis, Detector, TextTooLongError
from umbrage.detection.inputs import check_text
from umbrage.server.lane import Lane, Limits
from umbrage.server.metrics import Metrics
from umbrage.server.refusals import too_large
from umbrage.server.settings import MAX_BATCH_TEXTS, Settings

_TOKENS_PER_TEXT = 8  # what a text costs besides its own tokens
_SMALL_TOKENS, _MEDIUM_TOKENS = 150, 1_000
# Counting tokens holds up the event loop, so a request with more than this is large without a count.
_COUNTED_CHARACTERS, _COUNTED_TEXTS = 3_000, 50
_BYTES_PER_TOKEN = 3
# Before a body is read, its size is all that hints at its lane.
_SMALL_BODY_BYTES, _MEDIUM_BODY_BYTES = 1_500, 16_000


class Judgement(NamedTuple):
    analysis: Analysis
    masked: str | None  # if it was asked for


class _Question(NamedTuple):
    text: str
    threshold: float | None
    mask: bool


class Scheduler:
    def __init__(self, detector: Detector, settings: Settings, metrics: Metrics) -> None:
        self.detector = detector
        self._metrics = metrics
        # A short text keeps one core busy, and the detector spreads a large batch over all of them.
        # A second large one uses them while the first is cut up or decoded.
        limits = partial(Limits, requests=settings.queue_depth, batches_at_once=detector.threads)
        small = Lane(self._judge, limits(wait_seconds=5, batch_cost=600))
        medium = Lane(self._judge, limits(wait_seconds=15, batch_cost=600), [small])
        bulk = Limits(
            requests=settings.large_queue_depth, batches_at_once=2, wait_seconds=60, batch_cost=6_000
        )
        large = Lane(self._judge, bulk, [small, medium])
        self._lanes = {"small": small, "medium": medium, "large": large}
        for name, lane in self._lanes.items():
            metrics.watch_lane(name, lane)

    def check_room(self, body_bytes: int) -> None:
        """Refuses a request that is still unread if its likely lane is full, which costs far less."""
        self._lane(body_bytes, _SMALL_BODY_BYTES, _MEDIUM_BODY_BYTES).check_room()

    async def analyze(self, texts: Sequence[str]) -> list[Analysis]:
        return [judgement.analysis for judgement in await self.judge(texts)]

    async def judge(
        self, texts: Sequence[str], *, threshold: float | None = None, mask: bool = False
    ) -> list[Judgement]:
        """Refuses at once if a text is too long or its lane is full. Cancelling drops what still waits."""
        for number, text in enumerate(texts):
            try:
                check_text(text)
            except TextTooLongError as error:
                raise too_large(f"At index {number}: {error}" if len(texts) > 1 else str(error)) from None
        distinct = list(dict.fromkeys(texts))
        if len(distinct) <= _COUNTED_TEXTS and sum(map(len, distinct)) <= _COUNTED_CHARACTERS:
            costs = [self.detector.count_tokens(text) + _TOKENS_PER_TEXT for text in distinct]
            lane = self._lane(sum(costs), _SMALL_TOKENS, _MEDIUM_TOKENS)
        else:
            costs = [_guess_tokens(text) + _TOKENS_PER_TEXT for text in distinct]
            lane = self._lanes["large"]
        questions = [_Question(text, threshold, mask) for text in distinct]
        found = dict(zip(distinct, await lane.results(questions, costs), strict=True))
        self._metrics.count_texts(total=len(texts), toxic=sum(found[text].analysis.toxic for text in texts))
        return [found[text] for text in texts]

    def _lane(self, size: int, small: int, medium: int) -> Lane[_Question, Judgement]:
        return self._lanes["small" if size <= small else "medium" if size <= medium else "large"]

    def _judge(self, questions: list[_Question]) -> list[Judgement]:
        """Runs on a lane's thread. Requests with the same options share a call of the detector."""
        found: dict[_Question, Judgement] = {}
        for threshold, mask in {(question.threshold, question.mask) for question in questions}:
            alike = [each for each in questions if (each.threshold, each.mask) == (threshold, mask)]
            texts = [question.text for question in alike]
            detector = self.detector if threshold is None else self.detector.with_threshold(threshold)
            analyses = list(detector.analyze_many(texts))
            masked = detector.mask_many(texts, analyses) if mask else [None] * len(texts)
            found.update(zip(alike, map(Judgement, analyses, masked), strict=True))
        return [found[question] for question in questions]


def check_batch_size(count: int) -> None:
    if count > MAX_BATCH_TEXTS:
        raise too_large(f"The request has {count:,} texts; the limit is {MAX_BATCH_TEXTS:,}.")


def _guess_tokens(text: str) -> int:
    return len(text.encode(errors="surrogatepass")) // _BYTES_PER_TOKEN

"""Counts for Prometheus. No label holds anything that a caller wrote."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.exposition import CONTENT_TYPE_LATEST
from starlette.responses import Response

from umbrage.server.lane import Lane


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("umbrage_requests", "Requests.", ["route", "status"], registry=registry)
        self._seconds = Histogram("umbrage_request_seconds", "Time to answer.", ["route"], registry=registry)
        self._texts = Counter("umbrage_texts", "Texts judged.", ["verdict"], registry=registry)
        self._queued = Gauge("umbrage_queued_requests", "Waiting or running.", ["lane"], registry=registry)
        self._wait = Gauge("umbrage_expected_wait_seconds", "For a new request.", ["lane"], registry=registry)

    def watch_lane(self, name: str, lane: Lane) -> None:
        self._queued.labels(name).set_function(lambda: lane.requests)
        self._wait.labels(name).set_function(lambda: lane.expected_wait)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def count_texts(self, *, total: int, toxic: int) -> None:
        self._texts.labels("toxic").inc(toxic)
        self._texts.labels("ok").inc(total - toxic)

    def response(self) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

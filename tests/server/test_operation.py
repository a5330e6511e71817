import asyncio
import http.client
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from umbrage.server import Settings, gate
from umbrage.server.metrics import Metrics
from umbrage.server.refusals import Refusal
from umbrage.server.scheduler import Scheduler

ESSAY = " ".join(f"You idiot, remark {number} is rubbish." for number in range(1_500))
LARGE_QUEUE = 'umbrage_queued_requests{lane="large"}'


def test_while_a_long_text_runs_short_ones_pass_and_a_sigterm_waits_for_it(start_server, wait_until):
    server = start_server("--queue-depth", "4")
    with ThreadPoolExecutor() as pool:
        essay = pool.submit(server.post, "/v1/analyze", {"text": ESSAY})
        wait_until(lambda: server.metric(LARGE_QUEUE) == 1)

        assert server.post("/v1/analyze", {"text": "hello"}).status_code == 200
        body = {"comment": {"text": ESSAY[:5_000]}, "requestedAttributes": {"TOXICITY": {}}}
        refused = server.post("/v1alpha1/comments:analyze", body)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert refused.json()["error"]["details"][0]["reason"] == "RATE_LIMIT_EXCEEDED"

        assert not essay.done()
        server.process.send_signal(signal.SIGTERM)
        assert essay.result().json()["spans"]
    assert server.process.wait(30) == 0
    assert server.log.read_text().count("\n") == 1


def test_a_full_queue_refuses_and_then_recovers(detector):
    async def flood():
        scheduler = Scheduler(detector, Settings(queue_depth=4), Metrics())
        outcomes = await asyncio.gather(
            *(scheduler.analyze([f"hi {n}"]) for n in range(10)), return_exceptions=True
        )
        return outcomes, await scheduler.analyze(["hi"])

    outcomes, afterwards = asyncio.run(flood())
    assert [getattr(outcome, "status_code", 200) for outcome in outcomes] == [200] * 4 + [429] * 6
    assert afterwards == [detector.analyze("hi")]


def test_waiting_requests_share_a_batch_and_a_failed_batch_does_not_stop_the_next(detector):
    batches = []

    class FailsOnce:
        def analyze_many(self, texts):
            batches.append(texts)
            if len(batches) == 1:
                raise MemoryError
            return detector.analyze_many(texts)

    async def ask():
        scheduler = Scheduler(FailsOnce(), Settings(), Metrics())
        outcomes = await asyncio.gather(*(scheduler.analyze([text]) for text in "ab"), return_exceptions=True)
        return outcomes, await scheduler.analyze(["c"])

    outcomes, afterwards = asyncio.run(ask())
    assert batches == [["a", "b"], ["c"]]
    assert [type(outcome) for outcome in outcomes] == [MemoryError] * 2
    assert afterwards == [detector.analyze("c")]


@pytest.mark.parametrize(("path", "size"), [("/v1/analyze", 2_000_001), ("/v1/scan?format=csv", 20_000_001)])
def test_a_body_that_is_declared_too_large_is_refused_before_it_is_sent(server, path, size):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=30)
    connection.request("POST", path, headers={"Content-Length": str(size)})
    assert connection.getresponse().status == 413
    connection.close()


@pytest.mark.parametrize("path", ["/v1/analyze", "/v1alpha1/comments:analyze"])
def test_a_chunked_body_is_counted(server, path):
    response = server.post(path, data=(b" " * 100_000 for _ in range(21)))
    assert response.status_code == 413
    assert "2,000,000 bytes" in response.json()["error"]["message"]


def test_endless_headers_are_cut_off(server):
    with pytest.raises(requests.RequestException, match=r"400|reset|pipe"):
        server.request("GET", "/health", headers={"Padding": "a" * 2_000_000}).raise_for_status()


def test_a_stalled_body_is_given_up(monkeypatch):
    monkeypatch.setattr(gate, "MAX_BODY_PAUSE_SECONDS", 0)
    with pytest.raises(Refusal, match="408"):
        asyncio.run(gate._limited(asyncio.Event().wait, declared=10, limit=100)())


def test_health_names_the_model(server, detector):
    assert requests.get(f"{server.url}/health").json() == {
        "status": "ok",
        "model": detector.name,
        "threshold": detector.threshold,
        "needs_key": False,
        "has_review_queue": False,
    }


def test_metrics_count_requests_and_verdicts(server):
    names = [
        'umbrage_requests_total{route="/v1/analyze/batch",status="200"}',
        'umbrage_request_seconds_count{route="/v1/analyze/batch"}',
        'umbrage_texts_total{verdict="toxic"}',
        'umbrage_texts_total{verdict="ok"}',
    ]
    before = [server.metric(name) for name in names]
    server.post("/v1/analyze/batch", {"texts": ["You are a complete idiot.", "Thank you.", "Good morning."]})
    assert [server.metric(name) - old for name, old in zip(names, before, strict=True)] == [1, 1, 1, 2]

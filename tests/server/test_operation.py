import asyncio
import http.client
import json
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from ipaddress import ip_address

import pytest
import requests

from umbrage.server import Settings, gate
from umbrage.server.metrics import Metrics
from umbrage.server.processes import in_other_process
from umbrage.server.refusals import Refusal
from umbrage.server.scheduler import Scheduler

ESSAY = " ".join(f"You idiot, remark {number} is rubbish." for number in range(250))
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

        with closing(http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)) as unread:
            unread.request("POST", "/v1/analyze", headers={"Content-Length": "100000"})
            assert unread.getresponse().status == 429  # though the body never came

        assert not essay.done()
        server.process.send_signal(signal.SIGTERM)
        assert essay.result().json()["spans"]
    assert server.process.wait(30) == 0
    assert server.log.read_text().count("\n") == 1


@pytest.mark.parametrize(
    ("texts", "lane"),
    [
        (["You are a complete idiot. " * 10], "small"),
        (["".join(map(chr, range(0x1F400, 0x1F4FD)))], "medium"),
        (["a. " * 600], "large"),
        ([str(number) for number in range(100)], "large"),
    ],
    ids=["260 letters", "253 emoji", "600 sentences", "100 texts"],
)
def test_a_request_takes_the_lane_of_its_real_cost(detector, texts, lane):
    async def queued():
        metrics = Metrics()
        request = asyncio.create_task(Scheduler(detector, Settings(), metrics).analyze(texts))
        await asyncio.sleep(0)
        request.cancel()
        return metrics.response().body.decode()

    assert f'umbrage_queued_requests{{lane="{lane}"}} 1.0' in asyncio.run(queued())


def test_a_request_is_dropped_when_its_caller_leaves(server, wait_until):
    path = "/v1/analyze/batch"
    left = f'umbrage_requests_total{{route="{path}",status="499"}}'
    texts = [f"{number} {ESSAY[:1_000]}" for number in range(1_000)]
    before = server.metric(left), server.metric("umbrage_texts_total")
    with closing(http.client.HTTPConnection(server.url.removeprefix("http://"))) as connection:
        connection.request("POST", path, json.dumps({"texts": texts}), {"Content-Type": "application/json"})
        wait_until(lambda: server.metric(LARGE_QUEUE) == 1)
    wait_until(lambda: server.metric(left) == before[0] + 1)
    assert (server.metric(LARGE_QUEUE), server.metric("umbrage_texts_total")) == (0, before[1])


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


def test_an_error_in_another_process_is_logged_with_its_place(caplog):
    secret = "a-private-remark"
    with pytest.raises(ValueError, match=secret) as caught:
        asyncio.run(in_other_process(ip_address, secret))
    gate._logged(caught.value)
    assert "ipaddress.py" in caplog.text and secret not in caplog.text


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

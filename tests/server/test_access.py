import socket

import pytest
import requests
from click.testing import CliRunner
from starlette.testclient import TestClient

from umbrage.cli import main
from umbrage.server import Settings, create_app

HELLO = {"text": "hello"}
ALLOWED = "https://forum.example"


@pytest.mark.parametrize(
    ("options", "key", "cause"),
    [
        (["--host", "0.0.0.0"], "", "needs an API key"),
        (["--host", "0"], " ", "needs an API key"),
        (["--host", "::"], "", "needs an API key"),
        (["--allow-origin", "forum.example"], "", "not an origin"),
        ([], "two words", "without spaces"),
    ],
)
def test_an_unsafe_or_mistaken_start_is_refused(options, key, cause):
    result = CliRunner().invoke(main, ["serve", "--port", "0", *options], env={"UMBRAGE_API_KEY": key})
    assert result.exit_code == 1
    assert cause in result.stderr


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["serve", "--port", port])
    assert result.exit_code == 1
    assert port in result.stderr and "in use" in result.stderr


def test_it_listens_on_loopback(server):
    assert server.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize(
    "path",
    [
        "/v1/analyze",
        "/v1/analyze/batch",
        "/v1/scan",
        "/v1/moderate",
        "/v1/moderations",
        "/metrics",
        "/a-later-route",
    ],
)
@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}])
def test_routes_are_closed_without_the_key(keyed_server, path, headers):
    assert requests.post(keyed_server.url + path, json=HELLO, headers=headers).status_code == 401


@pytest.mark.parametrize(
    "path", ["/", "/health", "/docs", "/openapi.json", "/static/index.js", "/$discovery/rest"]
)
def test_what_holds_nothing_private_needs_no_key(keyed_server, path):
    assert requests.get(keyed_server.url + path).status_code == 200


def test_the_key_may_come_in_googles_header(keyed_server):
    headers = {"X-Goog-Api-Key": keyed_server.key}
    assert requests.post(f"{keyed_server.url}/v1/analyze", json=HELLO, headers=headers).status_code == 200


@pytest.mark.parametrize(
    "origin", ["https://other.example", "null", "http://127.0.0.1:1", f"{ALLOWED}.example"]
)
def test_pages_of_other_origins_are_refused(server, keyed_server, origin):
    for each in (server, keyed_server):
        response = each.post("/v1/analyze", HELLO, headers={"Origin": origin})
        assert response.json()["error"]["code"] == "origin_not_allowed"
        assert "Access-Control-Allow-Origin" not in response.headers


def test_an_allowed_origin_passes_the_preflight_and_can_read_refusals(keyed_server):
    url, origin = f"{keyed_server.url}/v1/analyze", {"Origin": ALLOWED}
    wanted = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    responses = [
        requests.options(url, headers=origin | wanted),
        keyed_server.post("/v1/analyze", HELLO, headers=origin),
        requests.post(url, json=HELLO, headers=origin),
    ]
    assert [response.status_code for response in responses] == [200, 200, 401]
    assert {response.headers["Access-Control-Allow-Origin"] for response in responses} == {ALLOWED}


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("rebound.example", 403), ("127.0.0.1.rebound.example", 403)],
)
def test_without_a_key_it_answers_only_to_this_machines_names(server, keyed_server, host, status):
    headers = {"Host": host, "Origin": f"http://{host}"}
    assert server.post("/v1/analyze", HELLO, headers=headers).status_code == status
    assert keyed_server.post("/v1/analyze", HELLO, headers=headers).status_code == 200


def test_texts_and_keys_reach_neither_the_log_nor_the_metrics(keyed_server):
    secret = "a-private-remark"
    for path in ("/v1/analyze", "/v1/moderations", "/v1alpha1/comments:analyze", f"/{secret}"):
        for body in ({"text": secret}, {"input": secret}, {"comment": {"text": secret}}):
            keyed_server.post(path, body, params={"key": keyed_server.key})
    written = keyed_server.log.read_text() + keyed_server.request("GET", "/metrics").text
    assert secret not in written and "s3cret" not in written


def test_an_unexpected_error_is_logged_without_its_message(detector, caplog):
    def fail(suggestion):
        raise KeyError(suggestion.text)

    app = TestClient(create_app(detector, Settings(), on_suggestion=fail), "http://localhost")
    body = {
        "comment": {"text": "a-private-remark"},
        "attributeScores": {"THREAT": {"summaryScore": {"value": 1}}},
    }
    response = app.post("/v1alpha1/comments:suggestscore", json=body)
    assert response.json()["error"]["status"] == "INTERNAL"
    assert "KeyError" in caplog.text
    assert "a-private-remark" not in caplog.text + response.text

import json
import socket
import time
from contextlib import ExitStack
from unittest.mock import Mock

import pytest
import requests

from umbrage.server.connections import Connections
from umbrage.server.settings import MAX_SILENCE_SECONDS

BODY = json.dumps({"text": "Thank you."}).encode()


def head(*headers):
    lines = ["POST /v1/analyze HTTP/1.1", "Host: localhost", "Content-Type: application/json", *headers]
    return "\r\n".join([*lines, "", ""]).encode()


def connect(server):
    return socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), timeout=60)


def read_all(connection):
    with connection.makefile("rb") as stream:
        return stream.read()


def test_silent_connections_are_capped_and_timed_out_with_one_line_in_the_log(start_server):
    server = start_server(most_files=512)
    with ExitStack() as stack:
        silent = [stack.enter_context(connect(server)) for _ in range(600)]
        silent[-1].sendall(b"GET /health HTTP/1.1\r\nHost: loc")
        assert server.request("GET", "/health").status_code == 200
        assert [connection.recv(1) for connection in silent] == [b""] * 600
    _, warning = server.log.read_text().splitlines()
    assert "256 connections are open" in warning


def test_a_connection_that_waits_for_its_answer_is_never_closed():
    connections = Connections(most=2)
    answering, silent, newest = Mock(), Mock(), Mock()
    connections.add(answering)
    connections.stop_waiting_for(answering)
    connections.add(silent)
    connections.add(newest)
    assert [each.abort.called for each in (answering, silent, newest)] == [False, True, False]
    connections.close_overdue(time.monotonic() + MAX_SILENCE_SECONDS + 1)
    assert [each.abort.called for each in (answering, newest)] == [False, True]


def test_endless_headers_are_cut_off(server):
    with pytest.raises(requests.RequestException, match=r"400|reset|pipe"):
        server.request("GET", "/health", headers={"Padding": "a" * 2_000_000}).raise_for_status()


def test_endless_trailers_are_cut_off(server):
    with connect(server) as connection, pytest.raises(ConnectionError):
        connection.sendall(head("Transfer-Encoding: chunked") + b"0\r\nPadding: " + b"a" * 30_000_000)


@pytest.mark.parametrize("chunked", [False, True])
def test_javas_offer_to_upgrade_is_declined_and_its_body_is_read(server, chunked):
    offer = ("Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAEAAEAAAAIAAAAB")
    length = f"Content-Length: {len(BODY)}"
    body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(BODY), BODY) if chunked else BODY
    first = head(*offer, "Transfer-Encoding: chunked" if chunked else length) + body
    with connect(server) as connection:
        connection.sendall(first + head(length, "Connection: close") + BODY)
        assert read_all(connection).count(b"HTTP/1.1 200 OK") == 2


@pytest.mark.parametrize(
    "sent", [b"\x16\x03\x01 TLS by mistake\r\n\r\n", b"CONNECT localhost:1 HTTP/1.1\r\n\r\n"]
)
def test_what_is_no_request_gets_a_400(server, sent):
    with connect(server) as connection:
        connection.sendall(sent)
        assert read_all(connection).startswith(b"HTTP/1.1 400")

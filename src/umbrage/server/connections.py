"""What uvicorn's fast HTTP protocol lacks: limits on silent connections and on headers."""

import logging
import math
import time
from asyncio import Transport
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from umbrage.server.settings import KEEP_ALIVE_SECONDS, MAX_HEADER_BYTES, MAX_SILENCE_SECONDS

_WARNING_PAUSE_SECONDS = 600

log = logging.getLogger("umbrage.server")


class Connections:
    """Closes connections that owe us a request: when their time is up, or to make room for a new one."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._open: set[Transport] = set()
        self._deadlines: dict[Transport, float] = {}  # the longest silent comes first
        self._warned = -math.inf

    def add(self, transport: Transport) -> None:
        self._open.add(transport)
        self.wait_for(transport, MAX_SILENCE_SECONDS)
        if len(self._open) > self._most:
            self._close(next(iter(self._deadlines)))
            if time.monotonic() > self._warned + _WARNING_PAUSE_SECONDS:
                self._warned = time.monotonic()
                log.warning(
                    f"{self._most:,} connections are open, so each new one closes the longest silent."
                )

    def remove(self, transport: Transport) -> None:
        self._open.discard(transport)
        self.stop_waiting_for(transport)

    def wait_for(self, transport: Transport, seconds: float) -> None:
        self.stop_waiting_for(transport)
        self._deadlines[transport] = time.monotonic() + seconds

    def stop_waiting_for(self, transport: Transport) -> None:
        self._deadlines.pop(transport, None)

    def close_overdue(self, now: float) -> None:
        for transport in [each for each, deadline in self._deadlines.items() if deadline < now]:
            self._close(transport)

    def _close(self, transport: Transport) -> None:
        self.remove(transport)
        transport.abort()  # `close` would wait for a caller who does not read


class LimitedProtocol(HttpToolsProtocol):
    def __init__(self, limiter: Connections, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._limiter = limiter
        self._header_bytes = 0  # received since the request last got any further

    def connection_made(self, transport: Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._limiter.add(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._limiter.remove(self.transport)
        super().connection_lost(exc)

    def data_received(self, data: Any) -> None:
        self._unset_keepalive_if_required()
        self._header_bytes += len(data)
        try:
            while rest := self._feed(data):
                data = rest
        except HttpParserError:
            self.send_400_response("That is no HTTP request.")
            return
        if self._header_bytes > MAX_HEADER_BYTES:
            self.send_400_response(f"The headers are larger than the limit of {MAX_HEADER_BYTES:,} bytes.")

    def _feed(self, data: bytes) -> bytes:
        """Gives what must be parsed again.

        Java's client offers an upgrade to HTTP/2 with every request, and httptools then skips the body.
        So such a request is parsed anew without the offer.
        """
        try:
            self.parser.feed_data(data)
        except HttpParserUpgrade as upgrade:
            method, version = self.parser.get_method(), self.parser.get_http_version().encode()
            if method == b"CONNECT":
                raise HttpParserError from None
            headers = b"".join(b"%s: %s\r\n" % header for header in self.headers if header[0] != b"upgrade")
            self.parser = HttpRequestParser(self)
            return b"%s %s HTTP/%s\r\n%s\r\n%s" % (
                method,
                self.url,
                version,
                headers,
                data[upgrade.args[0] :],
            )
        return b""

    def on_headers_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_headers_complete()
            self._got_further()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._got_further()

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()
            if not self.cycle.response_complete:
                self._limiter.stop_waiting_for(self.transport)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.cycle.response_complete:  # or else the caller has already sent its next request
            self._limiter.wait_for(self.transport, KEEP_ALIVE_SECONDS)

    def _got_further(self) -> None:
        self._header_bytes = 0
        if not self.cycle.response_complete:
            self._limiter.wait_for(self.transport, math.inf)  # the gate times a body, and answers with a 408

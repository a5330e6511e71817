"""A light HTTP client for `server_load.py`. It shares the cores with the server, so it must cost little."""

import asyncio
import json
import time
from collections import defaultdict
from contextlib import suppress
from itertools import cycle

import numpy as np

LEFT, BROKEN = "left", "broken"  # the outcomes that are no status


def request(path: str, body: bytes = b"", method: str = "POST") -> bytes:
    headers = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body


def analyze(text: str) -> bytes:
    return request("/v1/analyze", json.dumps({"text": text}, ensure_ascii=False).encode())


class Connection(asyncio.Protocol):
    """One request at a time. The future gets the status, or LEFT or BROKEN."""

    def connection_made(self, transport):
        self.transport, self._outcome = transport, None

    def send(self, data: bytes) -> asyncio.Future:
        self._received, self._outcome = b"", asyncio.get_running_loop().create_future()
        self.transport.write(data)
        return self._outcome

    def data_received(self, data):
        self._received += data
        head, blank, body = self._received.partition(b"\r\n\r\n")
        if blank and len(body) >= int(head.partition(b"content-length: ")[2].partition(b"\r")[0]):
            self._finish(int(head[9:12]))

    def leave(self):
        self._finish(LEFT)
        self.transport.abort()

    def connection_lost(self, error):
        self._finish(BROKEN)

    def _finish(self, outcome):
        if self._outcome and not self._outcome.done():
            self._outcome.set_result(outcome)


class Load:
    """Sends the requests in turn over kept-alive connections, and notes each one's outcome and time."""

    def __init__(self, port: int, requests: list[bytes], timeout: float = 30) -> None:
        self.seconds: dict[int | str, list[float]] = defaultdict(list)
        self._port, self._requests, self._timeout = port, cycle(requests), timeout
        self._idle: list[Connection] = []
        self._elapsed = 0.0

    async def send(self, due: float) -> None:
        """Time counts from when the request was due, so that a lagging sender hides no delay."""
        loop, outcome = asyncio.get_running_loop(), BROKEN
        with suppress(OSError):
            if self._idle:
                connection = self._idle.pop()
            else:
                async with asyncio.timeout(self._timeout):
                    _, connection = await loop.create_connection(Connection, "127.0.0.1", self._port)
            timer = loop.call_later(due + self._timeout - time.perf_counter(), connection.leave)
            outcome = await connection.send(next(self._requests))
            timer.cancel()
            if not connection.transport.is_closing():
                self._idle.append(connection)
        self.seconds[outcome].append(time.perf_counter() - due)

    async def closed_loop(self, clients: int, seconds: float) -> "Load":
        """Each client sends its next request when it has its answer."""

        async def client():
            while (now := time.perf_counter()) < started + seconds:
                await self.send(now)

        started = time.perf_counter()
        await asyncio.gather(*(client() for _ in range(clients)))
        return self._finished(started)

    async def open_loop(self, rate: float, seconds: float) -> "Load":
        """Requests arrive at `rate`, answered or not."""
        started = time.perf_counter()
        async with asyncio.TaskGroup() as tasks:
            for number in range(int(rate * seconds)):
                due = started + number / rate
                # A sender that lags still lets answers in, or it would open a connection for each request.
                if due > time.perf_counter() or number % 16 == 0:
                    await asyncio.sleep(due - time.perf_counter())
                tasks.create_task(self.send(due))
        return self._finished(started)

    def _finished(self, started: float) -> "Load":
        self._elapsed = time.perf_counter() - started
        while self._idle:
            self._idle.pop().leave()
        return self

    @property
    def rate(self) -> float:
        """Requests that were judged in time, each second."""
        return len(self.seconds[200]) / self._elapsed

    def latency(self, status: int = 200) -> str:
        p50, p99 = np.percentile(self.seconds[status] or [np.nan], [50, 99]) * 1000
        return f"p50 {p50:,.0f} ms, p99 {p99:,.0f} ms"

    def outcomes(self) -> str:
        names = {200: "judged", 429: "refused"}
        return ", ".join(
            f"{len(times):,} {names.get(key, key)}" for key, times in self.seconds.items() if times
        )

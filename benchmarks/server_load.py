"""`umbrage serve` on loopback with short posts: latency, throughput beside `analyze_many`, and overload.

python benchmarks/server_load.py TABLE    # any table of real texts; Linux, for the memory figures

The clients share the machine's cores with the server, so they are bare sockets that cost little.
"""

import asyncio
import json
import os
import random
import re
import resource
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path

import click
import numpy as np

from umbrage import Detector
from umbrage.tables import RowError, open_table

SHORT_POST_CHARACTERS = 280
POSTS = 4_000
CLIENTS = 32
OVERLOAD = 10
PATIENCE_SECONDS = 30

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Load:
    """Sends the posts in turn over kept-alive connections, and notes each answer's status and time."""

    def __init__(self, port: int, posts: list[str]) -> None:
        self.seconds: dict[int | str, list[float]] = defaultdict(list)
        self._port = port
        self._requests = cycle([self._request(post) for post in posts])
        self._idle: list[Connection] = []

    @staticmethod
    def _request(post: str) -> bytes:
        body = json.dumps({"text": post})
        headers = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        return f"POST /v1/analyze HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode()

    async def exchange(self, request: bytes) -> tuple[int, bytes]:
        reader, writer = (
            self._idle.pop() if self._idle else await asyncio.open_connection("127.0.0.1", self._port)
        )
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
        self._idle.append((reader, writer))
        return int(head.split()[1]), body

    async def send(self, due: float) -> None:
        """Time counts from when the post was due, so that a lagging sender hides no delay."""
        outcome: int | str
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                outcome, _ = await self.exchange(next(self._requests))
        except (OSError, asyncio.IncompleteReadError) as error:
            outcome = type(error).__name__
        self.seconds[outcome].append(time.perf_counter() - due)

    async def server_megabytes(self) -> float:
        _, metrics = await self.exchange(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n")
        return float(re.findall(rb"\nprocess_resident_memory_bytes (\S+)", metrics)[0]) / 1e6

    def latency(self, status: int = 200) -> str:
        p50, p99 = np.percentile(self.seconds[status] or [np.nan], [50, 99]) * 1000
        return f"p50 {p50:.1f} ms, p99 {p99:.1f} ms"

    def outcomes(self) -> dict[int | str, int]:
        return {outcome: len(times) for outcome, times in self.seconds.items() if times}


async def closed_loop(load: Load, clients: int, posts: int) -> float:
    """Each client sends its next post when it has its answer. Gives the answers a second."""
    turns = iter(range(posts))

    async def client() -> None:
        for _ in turns:
            await load.send(time.perf_counter())

    started = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(clients)))
    return len(load.seconds[200]) / (time.perf_counter() - started)


async def open_loop(load: Load, rate: float, seconds: float) -> tuple[float, list[float]]:
    """Posts arrive at `rate`, answered or not. Gives the time taken, and five readings of memory."""
    started, total = time.perf_counter(), int(rate * seconds)
    readings = []
    async with asyncio.TaskGroup() as tasks:
        for number in range(total):
            due = started + number / rate
            await asyncio.sleep(max(0, due - time.perf_counter()))
            tasks.create_task(load.send(due))
            if (number + 1) % (total // 5) == 0:
                readings.append(tasks.create_task(load.server_megabytes()))
    return time.perf_counter() - started, [reading.result() for reading in readings]


async def measure(port: int, posts: list[str], library_rate: float, seconds: float) -> None:
    await closed_loop(Load(port, posts), CLIENTS, 200)  # warm-up

    load = Load(port, posts)
    await closed_loop(load, 1, len(posts) // 4)
    print(f"1 client:      {load.latency()}; {load.outcomes()}")

    load = Load(port, posts)
    capacity = await closed_loop(load, CLIENTS, len(posts))
    share = f"{capacity / library_rate:.0%} of analyze_many"
    print(f"{CLIENTS} clients:    {capacity:,.0f} posts/s, {share}; {load.latency()}; {load.outcomes()}")

    load = Load(port, posts)
    before = await load.server_megabytes()
    taken, memory = await open_loop(load, OVERLOAD * capacity, seconds)
    print(f"{OVERLOAD}x capacity:  {OVERLOAD * capacity:,.0f} posts/s for {seconds:g} s; {load.outcomes()}")
    print(f"  answered:    {len(load.seconds[200]) / taken:,.0f} posts/s; {load.latency()}")
    print(f"  refused:     {load.latency(429)}")
    print(
        f"  memory:      {before:.0f} MB before, then {', '.join(f'{reading:.0f}' for reading in memory)} MB"
    )


def short_posts(path: Path) -> list[str]:
    texts = set()
    with open_table(path) as table:
        for row in table:
            with suppress(RowError):
                texts.add(table.text(row))
    short = sorted(text for text in texts if len(text) <= SHORT_POST_CHARACTERS)
    return random.Random(0).sample(short, min(POSTS, len(short)))


@contextmanager
def serving() -> Iterator[int]:
    command = [sys.executable, "-m", "umbrage", "serve", "--port", "0"]
    environment = os.environ | {"UMBRAGE_API_KEY": ""}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield int(server.stderr.readline().rpartition(":")[2])
        finally:
            server.terminate()


@click.command(help=__doc__)
@click.argument("table", type=click.Path(exists=True, path_type=Path))
@click.option("--seconds", default=20.0, help="How long the overload lasts.")
def main(table: Path, seconds: float) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    posts = short_posts(table)
    detector = Detector()
    detector.score(posts[:200])  # warm-up
    started = time.perf_counter()
    toxic = sum(analysis.toxic for analysis in detector.analyze_many(posts))
    library_rate = len(posts) / (time.perf_counter() - started)
    length = np.mean([len(post) for post in posts])
    print(f"{detector.name}; {len(posts):,} posts, mean length {length:.0f}, {toxic / len(posts):.0%} toxic")
    print(f"analyze_many:  {library_rate:,.0f} posts/s")
    with serving() as port:
        asyncio.run(measure(port, posts, library_rate, seconds))


if __name__ == "__main__":
    main()

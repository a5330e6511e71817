"""`umbrage serve` with its defaults, on loopback, under seven loads. It prints a Markdown table.

python benchmarks/server_load.py TABLE    # any table of real texts; under three minutes; not on Windows
"""

import asyncio
import io
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import click
import openpyxl
import psutil
from load_client import LEFT, Load, analyze, request

from umbrage import Detector
from umbrage.tables import RowError, open_table

SHORT_POST_CHARACTERS = 280
POSTS = 2_000
CLIENTS = 32
CORAL_TIMEOUT_SECONDS = 0.8
SILENT_CONNECTIONS = 1_050
USUAL_FILE_LIMIT = 1_024

Row = tuple[str, str]


@dataclass
class Server:
    port: int
    process: psutil.Process
    log: Path

    def megabytes(self) -> str:
        return f"{self.process.memory_info().rss / 1e6:.0f}"


@contextmanager
def serving(most_files: int | None = None) -> Iterator[Server]:
    def limit_files():
        if most_files:
            resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    command = [sys.executable, "-m", "umbrage", "serve", "--port", "0"]
    environment = os.environ | {"UMBRAGE_API_KEY": ""}
    with (
        tempfile.NamedTemporaryFile() as file,
        subprocess.Popen(command, env=environment, stderr=file, preexec_fn=limit_files) as process,
    ):
        try:
            log = Path(file.name)
            while not log.read_text().endswith("\n") and process.poll() is None:
                time.sleep(0.1)
            yield Server(int(log.read_text().rpartition(":")[2]), psutil.Process(process.pid), log)
        finally:
            process.terminate()


async def busy_rows(
    server: Server, posts: list[str], library_rate: float, seconds: float
) -> AsyncIterator[Row]:
    port, requests = server.port, [analyze(post) for post in posts]
    await Load(port, requests).closed_loop(CLIENTS, 1)  # warm-up

    alone = await Load(port, requests).closed_loop(1, seconds / 2)
    yield "One client", f"{alone.rate:,.0f} posts/s; {alone.latency()}"

    many = await Load(port, requests).closed_loop(CLIENTS, seconds)
    capacity, share = many.rate, f"{many.rate / library_rate:.0%} of `analyze_many`"
    yield f"{CLIENTS} clients (this is the capacity)", f"{capacity:,.0f} posts/s, {share}; {many.latency()}"

    flood, memory = Load(port, requests), [server.megabytes()]
    flooding = asyncio.create_task(flood.open_loop(10 * capacity, 1.5 * seconds))
    for _ in range(4):
        await asyncio.sleep(1.5 * seconds / 4)
        memory.append(server.megabytes())
    await flooding
    yield (
        f"Ten times capacity for {1.5 * seconds:g} s",
        f"{flood.rate / capacity:.0%} of capacity is judged ({flood.outcomes()}); answers {flood.latency()}; "
        f"a 429 {flood.latency(429)}; memory {', '.join(memory)} MB",
    )

    emoji = analyze("".join(random.Random(0).choices([*map(chr, range(0x1F400, 0x1F4FD))], k=2_000)))
    heavy, others = Load(port, [emoji]), Load(port, requests)
    await asyncio.gather(heavy.closed_loop(2, seconds), others.closed_loop(1, seconds))
    yield (
        "Two clients sending 2,000 emoji each",
        f"another client keeps {others.rate / alone.rate:.0%} of its rate; "
        f"the two get {heavy.rate:.1f} answers/s",
    )

    upload, others = (
        Load(port, [request("/v1/scan?format=xlsx", slow_workbook())], seconds),
        Load(port, requests),
    )
    await asyncio.gather(upload.send(time.perf_counter()), others.closed_loop(1, seconds))
    ending = "" if upload.seconds[LEFT] else f"; the upload ended early: {upload.outcomes()}"
    yield "An upload that is slow to parse", f"another client has {others.latency()}{ending}"

    # Last, since the server remembers for a while that its callers leave.
    hurried = await Load(port, requests, CORAL_TIMEOUT_SECONDS).open_loop(2 * capacity, 1.5 * seconds)
    yield (
        f"Twice capacity for {1.5 * seconds:g} s, callers leaving after 800 ms",
        f"{hurried.rate / capacity:.0%} of capacity is delivered in time ({hurried.outcomes()})",
    )


async def silent_row(server: Server) -> Row:
    started = time.perf_counter()
    silent = [await asyncio.open_connection("127.0.0.1", server.port) for _ in range(SILENT_CONNECTIONS)]
    health = await Load(server.port, [request("/health", method="GET")], 3).closed_loop(1, 1)
    closings = [asyncio.create_task(reader.read()) for reader, _ in silent]
    closed, _ = await asyncio.wait(closings, timeout=15)
    taken = time.perf_counter() - started
    for _, writer in silent:
        writer.close()
    await asyncio.gather(*closings, return_exceptions=True)
    lines = server.log.read_text().count("\n") - 1
    return (
        f"{SILENT_CONNECTIONS:,} silent connections, with a limit of {USUAL_FILE_LIMIT:,} open files",
        f"`/health` has {health.latency()}; {len(closed):,} are closed within {taken:.0f} s; "
        f"lines logged: {lines}",
    )


def slow_workbook() -> bytes:
    """Within every limit of an upload, but with three million cells."""
    book, template, workbook = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["text", *(f"column {number}" for number in range(100))])
    book.save(template)
    row = b'<row><c t="inlineStr"><is><t>Thank you.</t></is></c>' + b"<c><v>1</v></c>" * 100 + b"</row>"
    with zipfile.ZipFile(template) as old, zipfile.ZipFile(workbook, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", row * 30_000 + b"</sheetData>"))
    return workbook.getvalue()


def short_posts(path: Path, count: int) -> list[str]:
    texts = set()
    with open_table(path) as table:
        for row in table:
            with suppress(RowError):
                texts.add(table.text(row))
    short = sorted(text for text in texts if len(text) <= SHORT_POST_CHARACTERS)
    return random.Random(0).sample(short, min(count, len(short)))


def measure_library(posts: list[str]) -> float:
    detector = Detector()
    detector.score(posts[:100])  # warm-up
    started = time.perf_counter()
    toxic = sum(analysis.toxic for analysis in detector.analyze_many(posts))
    rate = len(posts) / (time.perf_counter() - started)
    length = sum(map(len, posts)) / len(posts)
    print(f"{detector.name}; {len(posts):,} posts, mean length {length:.0f}, {toxic / len(posts):.0%} toxic.")
    print(f"`analyze_many` judges {rate:,.0f} posts/s.\n")
    return rate


async def measure_server(posts: list[str], library_rate: float, seconds: float) -> None:
    print("| Load | Result |\n|---|---|")
    with serving() as server:
        async for row in busy_rows(server, posts, library_rate, seconds):
            print("| {} | {} |".format(*row), flush=True)
    with serving(USUAL_FILE_LIMIT) as server:
        print("| {} | {} |".format(*await silent_row(server)))


@click.command(help=__doc__)
@click.argument("table", type=click.Path(exists=True, path_type=Path))
@click.option("--seconds", default=14.0, show_default=True, help="How long most loads last.")
@click.option("--posts", "count", default=POSTS, show_default=True, help="How many of the texts to use.")
def main(table: Path, seconds: float, count: int) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_000), most_files))
    posts = short_posts(table, count)
    asyncio.run(measure_server(posts, measure_library(posts), seconds))


if __name__ == "__main__":
    main()

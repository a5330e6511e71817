import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

KEY = "s3cret+key/for=tests"
PATIENCE_SECONDS = 60


@dataclass
class Server:
    url: str
    key: str | None
    process: subprocess.Popen
    log: Path
    temporary: Path

    def request(self, method, path, headers=None, **options):
        key = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        return requests.request(
            method, self.url + path, headers=key | (headers or {}), timeout=PATIENCE_SECONDS, **options
        )

    def post(self, path, json=None, **options):
        return self.request("POST", path, json=json, **options)

    def metric(self, name):
        lines = self.request("GET", "/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


def _wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


@contextmanager
def _serving(folder, *options, key=None, most_files=None):
    log = folder / "log"
    temporary = folder / "temporary"
    temporary.mkdir()
    environment = os.environ | {"UMBRAGE_API_KEY": key or "", "TMPDIR": str(temporary)}
    command = [sys.executable, "-m", "umbrage", "serve", "--port", "0", *options]
    if most_files:
        command = ["sh", "-c", f'ulimit -n {most_files} && exec "$@"', "sh", *command]
    with (
        log.open("w") as file,
        subprocess.Popen(command, env=environment, stdout=file, stderr=file) as process,
    ):
        try:
            _wait_until(lambda: "Serving" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            server = Server(log.read_text().split()[-1], key, process, log, temporary)
            server.request("GET", "/health").raise_for_status()
            yield server
            assert 'File "' not in log.read_text(), log.read_text()  # no traceback
        finally:
            process.kill()


@pytest.fixture(scope="session")
def wait_until():
    return _wait_until


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`umbrage serve` with its defaults."""
    with _serving(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def keyed_server(tmp_path_factory):
    options = ("--allow-origin", "https://Forum.example:443/")
    with _serving(tmp_path_factory.mktemp("server"), *options, key=KEY) as running:
        yield running


@pytest.fixture(scope="session")
def review_server(tmp_path_factory):
    """With a key, and the review desk of `moderation.db` beside its log."""
    folder = tmp_path_factory.mktemp("server")
    with _serving(folder, "--review", str(folder / "moderation.db"), key=KEY) as running:
        yield running


@pytest.fixture
def start_server(tmp_path_factory):
    with ExitStack() as stack:
        yield lambda *options, **more: stack.enter_context(
            _serving(tmp_path_factory.mktemp("server"), *options, **more)
        )


@pytest.fixture(scope="module")
def start_chromium(tmp_path_factory):
    """Gives a new browser profile that can reach only this machine."""
    executable = shutil.which("chromium")
    if executable is None:
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=20_000)

    def start(*arguments):
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        return playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=executable,
            args=[only_loopback, *arguments],
            ignore_default_args=["--disable-extensions"],
        )

    with sync_playwright() as playwright:
        yield start

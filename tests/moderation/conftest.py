import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from umbrage.moderation.store import Database
from umbrage.server import Settings, create_app

from .discord_stand_in import DiscordStandIn
from .mastodon_stand_in import MastodonStandIn
from .stand_in import TOKEN


class Process:
    """A child of launch.py."""

    def __init__(self, launcher, **job):
        self._launcher, self._status = launcher, None
        self._id = self._ask(job)

    def poll(self):
        if self._status is None:
            self._status = self._ask(self._id)
        return self._status

    def wait(self):
        deadline = time.monotonic() + 60
        while self.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        return self._status

    def stop(self, how):
        if self.poll() is None:
            os.kill(self._id, how)
        return self.wait()

    def _ask(self, question):
        print(json.dumps(question), file=self._launcher.stdin, flush=True)
        return json.loads(self._launcher.stdout.readline())


class Moderator:
    """`umbrage moderate` as a process of its own, and a reviewer who shares its database."""

    def __init__(self, folder, launcher, detector, stand_in, arguments, ready):
        self._launcher = launcher
        self._folder, self._stand_in, self._arguments, self._ready = folder, stand_in, arguments, ready
        self.processes = []
        self.database = Database(folder / "moderation.db")
        app = create_app(detector, Settings(api_key="key"), database=self.database)
        self.reviewer = TestClient(app, headers={"Authorization": "Bearer key"})

    def launch(self, policy=None, *options, token=TOKEN, sweep_seconds=0.1, pace_seconds=0):
        arguments = ["moderate", *self._arguments, *options]
        if policy:
            (self._folder / "policy.toml").write_text(f"version = 1\n{policy}")
            arguments += ["--policy", "policy.toml"]
        self._log = self._folder / f"{len(self.processes)}.log"
        self._log.touch()
        process = Process(
            self._launcher,
            arguments=arguments,
            folder=str(self._folder),
            log=str(self._log),
            environment={"MASTODON_TOKEN": token, "DISCORD_TOKEN": token, "no_proxy": "*"},
            url=self._stand_in.url,
            sweep_seconds=sweep_seconds,
            pace_seconds=pace_seconds,
        )
        self.processes.append(process)
        return process

    def start(self, *arguments, **options):
        process = self.launch(*arguments, **options)
        self.until(lambda: self._ready(self.log))
        return process

    def refusal(self, policy=None, **options):
        assert self.launch(policy, **options).wait() == 1, self.log
        return self.log.splitlines()[-1]

    def kill(self):
        for process in self.processes:
            process.stop(signal.SIGKILL)

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < deadline and self.processes[-1].poll() is None, self.log
            time.sleep(0.03)
        return result

    @property
    def log(self):
        return self._log.read_text()

    def overview(self):
        return self.reviewer.get("/v1/review").json()

    def queued(self):
        return [item["post"]["text"] for item in self.overview()["items"]]

    def decided(self):
        return self.database.value("SELECT count(*) FROM decisions")

    def source(self):
        return self.database.query("SELECT * FROM sources")[0]

    def notices(self):
        return "\n".join(json.loads(self.source()["notices"]))

    def states(self):
        return [tuple(row) for row in self.database.query("SELECT kind, state FROM actions ORDER BY id")]

    def settled(self, count):
        """The states, once there are this many actions and none is under way."""
        self.until(lambda: len(s := self.states()) == count and not {"due", "started"} & {x for _, x in s})
        return self.states()

    def approve_all(self):
        for item in self.overview()["items"]:
            answer = self.reviewer.post(f"/v1/review/posts/{item['id']}", json={"toxic": True, "act": True})
            assert answer.status_code == 204
        self.database.change("UPDATE actions SET due_at = 0")  # as if the time to undo were over


def _moderating(folder, *arguments):
    moderator = Moderator(folder, *arguments)
    yield moderator
    moderator.kill()
    for file in folder.iterdir():
        assert TOKEN.encode() not in file.read_bytes()
        if file.suffix == ".log":
            assert "Traceback" not in file.read_text() and "idiot" not in file.read_text(), file.read_text()


@pytest.fixture(scope="session")
def launcher():
    command = [sys.executable, Path(__file__).with_name("launch.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process


@pytest.fixture
def mastodon():
    with MastodonStandIn().serving() as stand_in:
        yield stand_in


@pytest.fixture
def discord():
    with DiscordStandIn().serving() as stand_in:
        yield stand_in


@pytest.fixture
def on_mastodon(tmp_path, launcher, detector, mastodon):
    def ready(log):
        return "Decisions are kept" in log and mastodon.streams

    yield from _moderating(tmp_path, launcher, detector, mastodon, ["mastodon", mastodon.url], ready)


@pytest.fixture
def on_discord(tmp_path, launcher, detector, discord):
    yield from _moderating(tmp_path, launcher, detector, discord, ["discord"], lambda log: "Caught up" in log)

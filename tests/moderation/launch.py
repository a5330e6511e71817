"""Starts `umbrage` with short waits, for each line on standard input.

Loading the libraries and the model takes longer than most tests. So this does it once, and then forks.
"""

import _thread
import asyncio
import json
import os
import signal
import sys
import threading
from functools import partialmethod
from pathlib import Path

import discord
import yarl

from umbrage import Detector
from umbrage.cli import main, moderate
from umbrage.moderation import dispatcher, platform
from umbrage.moderation.discord import watcher as discord_watcher
from umbrage.moderation.mastodon import reader, sweep


def next_job():
    """Returns only in a child. A line with a number asks for that child's exit status."""
    for line in sys.stdin:
        job = json.loads(line)
        if isinstance(job, int):
            ended, status = os.waitpid(job, os.WNOHANG)
            print(json.dumps(os.waitstatus_to_exitcode(status) if ended else None), flush=True)
        elif child := os.fork():
            print(child, flush=True)
        else:
            return job
    sys.exit()


def interrupt_as_windows_does():
    """There, Ctrl-C sets a flag and wakes no thread that waits for a lock."""
    signal.sigwait([signal.SIGUSR1])
    _thread.interrupt_main()


detector = Detector(threads=1)
detector.analyze("Hello.")
moderate.Detector = lambda **options: detector
discord.Client.__init__ = partialmethod(discord.Client.__init__, guild_ready_timeout=0.3)
discord.Client.before_identify_hook = lambda *_, **__: asyncio.sleep(0)
platform.FIRST_PAUSE_SECONDS = dispatcher.RETRY_SECONDS = dispatcher.POLL_SECONDS = 0.05
dispatcher.SETTLING_SECONDS = 0.5
discord_watcher.CHECK_SECONDS = 0.2

job = next_job()
os.chdir(job["folder"])
os.environ |= job["environment"]
with Path(job["log"]).open("a") as log:
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
threading.Thread(target=interrupt_as_windows_does, daemon=True).start()
discord.http.Route.BASE = f"{job['url']}/api"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"{job['url'].replace('http', 'ws')}/gateway")
sweep.SWEEP_SECONDS = job["sweep_seconds"]
reader.SECONDS_AFTER_PAGE = reader.SECONDS_AFTER_REQUEST = job["pace_seconds"]
main(job["arguments"])

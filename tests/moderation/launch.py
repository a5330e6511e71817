"""`umbrage` with short waits. Its first two arguments are the stand-in's URL and the time between sweeps."""

import asyncio
import sys
from functools import partialmethod

import discord
import yarl

from umbrage.cli import main
from umbrage.moderation import dispatcher, platform

url = sys.argv.pop(1)
discord.http.Route.BASE = f"{url}/api"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"{url.replace('http', 'ws')}/gateway")
discord.Client.__init__ = partialmethod(discord.Client.__init__, guild_ready_timeout=0.3)
discord.Client.before_identify_hook = lambda *_, **__: asyncio.sleep(0)
platform.FIRST_PAUSE_SECONDS = dispatcher.RETRY_SECONDS = dispatcher.POLL_SECONDS = 0.05
dispatcher.SETTLING_SECONDS = 1

from umbrage.moderation.mastodon import watcher  # noqa: E402

watcher.SWEEP_SECONDS, watcher.SECONDS_PER_REQUEST = float(sys.argv.pop(1)), 0
main()

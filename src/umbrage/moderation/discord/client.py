"""discord.py on a thread of its own, where neither the model nor the disk can stall its heartbeat."""

import asyncio
import copy
import queue
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

import aiohttp
import discord

from umbrage.errors import UmbrageError
from umbrage.moderation.discord.rights import TWO_FACTORS
from umbrage.moderation.platform import GoneError, NoAnswerError, RateLimitError, RefusedError, log

Result = TypeVar("Result")

_LONGEST_WAIT_SECONDS = 30.0  # discord.py sits out shorter rate limits itself, and logs them
_BLOCKED_SECONDS = 600
_TWO_FACTORS_REQUIRED = 60003
_NETWORK_ERRORS = (OSError, aiohttp.ClientError)


class Client(discord.Client):
    def __init__(self) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # about voice chat
        super().__init__(
            intents=discord.Intents(guilds=True, guild_messages=True, message_content=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            max_ratelimit_timeout=_LONGEST_WAIT_SECONDS,
        )
        self.inbox: queue.SimpleQueue[discord.Message | discord.Thread] = queue.SimpleQueue()
        self.online = threading.Event()
        self.behind = threading.Event()  # there may be messages that the gateway will never send

    def stay_connected(self, token: str) -> None:
        try:
            asyncio.run(self._connect(token))
        except discord.LoginFailure:
            raise UmbrageError("Discord does not accept the token in DISCORD_TOKEN.") from None
        except discord.PrivilegedIntentsRequired:
            raise UmbrageError(
                "Switch on Message Content Intent, on the Bot page of Discord's developer portal."
                " From 10,000 users on, Discord must approve that, and again each year."
            ) from None
        except (discord.DiscordException, *_NETWORK_ERRORS) as error:
            raise UmbrageError(f"Cannot connect to Discord: {error}") from None
        except AttributeError:
            if self.ws is not None:
                raise
            # discord.py tries to resume even if its first connection failed.
            raise UmbrageError("Cannot connect to Discord's gateway.") from None
        raise UmbrageError("Discord closed the connection.")

    async def _connect(self, token: str) -> None:
        async with self:
            await self.start(token)

    def call(self, needs: str, request: Coroutine[Any, Any, Result]) -> Result:
        """From another thread. `needs` names the permission, for when it is missing."""
        try:
            return asyncio.run_coroutine_threadsafe(request, self.loop).result()
        except discord.RateLimited as error:
            raise RateLimitError("Discord", error.retry_after) from None
        except discord.Forbidden as error:
            needs = TWO_FACTORS if error.code == _TWO_FACTORS_REQUIRED else needs
            raise RefusedError(f"Discord refused ({error.text}). The bot needs {needs}.") from None
        except discord.NotFound as error:
            raise GoneError(f"It is gone ({error.text}).") from None
        except discord.HTTPException as error:
            if error.status == 429:
                seconds = float(error.response.headers.get("Retry-After", _BLOCKED_SECONDS))
                raise RateLimitError("Discord", seconds) from None
            if error.status >= 500:
                raise NoAnswerError(f"Discord failed with error {error.status}.") from None
            raise RefusedError(f"Discord refused with error {error.status} ({error.text}).") from None
        except _NETWORK_ERRORS:
            raise NoAnswerError("Discord does not answer.") from None

    async def on_ready(self) -> None:
        self.behind.set()
        self.online.set()

    async def on_resumed(self) -> None:
        log.info("Reconnected to Discord.")
        if self.is_ready():
            self.online.set()

    async def on_disconnect(self) -> None:
        if self.online.is_set():
            log.warning("The connection to Discord is lost; reconnecting.")
        self.online.clear()

    async def on_guild_available(self, guild: discord.Guild) -> None:
        self.behind.set()

    async def on_message(self, message: discord.Message) -> None:
        self.inbox.put(message)

    def dispatch(self, event: str, /, *arguments: Any, **keywords: Any) -> None:
        if event == "thread_create":
            # Copied at once: by the time a handler ran, someone else could have renamed it.
            self.inbox.put(copy.copy(arguments[0]))
        super().dispatch(event, *arguments, **keywords)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        self.inbox.put(event.message)

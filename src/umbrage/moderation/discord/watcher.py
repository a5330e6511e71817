"""Reading messages: from the gateway, and from each channel's history after a gap."""

import queue
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

import discord

from umbrage.moderation.discord.client import Client
from umbrage.moderation.discord.messages import as_post
from umbrage.moderation.platform import RefusedError, log, patiently
from umbrage.moderation.records import Post
from umbrage.moderation.store.journal import Journal

_PAGE_SIZE = 100
_MARK_SECONDS = 10
# Others carry a member's name but not their words: a pin, a poll's result, a notice by AutoMod.
_WRITTEN = (
    discord.MessageType.default,
    discord.MessageType.reply,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
)

Channel = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread


class Watcher:
    def __init__(
        self, client: Client, see: Callable[[Post], None], journal: Journal, look_back: float
    ) -> None:
        self._client = client
        self._see = see
        self._journal = journal
        self._look_back = look_back

    def run(self) -> None:
        client, marked = self._client, 0.0
        while True:
            now, was_online = time.time(), client.online.is_set()
            if was_online and client.behind.is_set():
                client.behind.clear()
                self._catch_up()
            if was_online and client.inbox.empty() and now > marked + _MARK_SECONDS:
                self._journal.mark_read(marked := now)
            try:
                self._pass_on(client.inbox.get(timeout=0.2))
            except queue.Empty:
                continue

    def _pass_on(self, message: discord.Message) -> None:
        if message.guild and message.author != self._client.user and message.type in _WRITTEN:
            self._see(as_post(message, message.guild))

    def _catch_up(self) -> None:
        """Starts some way before the gap, for the edits made during it."""
        since = datetime.fromtimestamp(self._journal.read_until - self._look_back, UTC)
        first = discord.utils.time_snowflake(since)
        channels = [
            channel
            for guild in self._client.guilds
            for channel in (*guild.channels, *guild.threads)
            if isinstance(channel, Channel) and _is_visible(channel)
        ]
        for channel in channels:
            if (channel.last_message_id or 0) > first:
                try:
                    self._read_history(channel, first)
                except RefusedError as error:
                    log.warning("Cannot catch up on #%s. %s", channel.name, error)
        log.info("Caught up. Watching %d channels and threads.", len(channels))

    def _read_history(self, channel: Channel, after: int) -> None:
        # Without this permission Discord answers with no messages, and no error.
        if not channel.permissions_for(channel.guild.me).read_message_history:
            raise RefusedError("The bot needs Read Message History.")
        while page := patiently(partial(self._page, channel, after), self._journal):
            for message in page:
                self._pass_on(message)
            after = page[-1].id

    def _page(self, channel: Channel, after: int) -> list[discord.Message]:
        async def read() -> list[discord.Message]:
            return [
                message async for message in channel.history(limit=_PAGE_SIZE, after=discord.Object(after))
            ]

        return self._client.call("View Channel and Read Message History", read())


def _is_visible(channel: Channel) -> bool:
    is_orphan = isinstance(channel, discord.Thread) and channel.parent is None
    return not is_orphan and channel.permissions_for(channel.guild.me).view_channel

"""Reading messages: from the gateway, and from each channel's history after a gap."""

import queue
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial

import discord

from umbrage import Policy
from umbrage.moderation.discord import thread_names
from umbrage.moderation.discord.client import Client
from umbrage.moderation.discord.messages import as_post
from umbrage.moderation.discord.rights import missing_rights
from umbrage.moderation.notices import Notices
from umbrage.moderation.platform import RefusedError, log, patiently
from umbrage.moderation.records import Post
from umbrage.moderation.store.journal import Journal

CHECK_SECONDS = 10.0

_PAGE_SIZE = 100
_TO_READ = "View Channel and Read Message History"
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
        self, client: Client, see: Callable[[Post], None], journal: Journal, policy: Policy, look_back: float
    ) -> None:
        self._client = client
        self._see = see
        self._journal = journal
        self._notices = Notices(journal)
        self._policy = policy
        self._look_back = look_back

    def run(self) -> None:
        client, checked = self._client, 0.0
        while True:
            now, was_online = time.time(), client.online.is_set()
            if was_online and client.behind.is_set():
                client.behind.clear()
                self._check_rights()
                self._catch_up()
            if was_online and client.inbox.empty() and now > checked + CHECK_SECONDS:
                self._journal.mark_read(checked := now)
                self._check_rights()
            try:
                arrived = client.inbox.get(timeout=0.2)
            except queue.Empty:
                continue
            if isinstance(arrived, discord.Thread):
                self._pass_on_name(arrived)
            else:
                self._pass_on(arrived)

    def _check_rights(self) -> None:
        # A bot's account shows its owner's setting.
        two_factors = bool(self._client.user and self._client.user.mfa_enabled)
        notices = [
            notice
            for guild in self._client.guilds
            if not guild.unavailable
            for notice in missing_rights(guild, self._policy, owner_has_two_factors=two_factors)
        ]
        self._notices.set("rights", notices)

    def _pass_on(self, message: discord.Message) -> None:
        if not message.guild or message.author == self._client.user:
            return
        if message.type in _WRITTEN:
            self._see(as_post(message, message.guild))
        elif message.type is discord.MessageType.channel_name_change:
            self._see(thread_names.new_name(message, message.guild))

    def _pass_on_name(self, thread: discord.Thread) -> None:
        def read() -> Post | None:
            return self._client.call(_TO_READ, thread_names.first_name(self._client, thread))

        if thread.owner_id != thread.guild.me.id and (post := patiently(read, self._journal)):
            self._see(post)

    def _catch_up(self) -> None:
        """Starts some way before the gap, for the edits made during it."""
        since = datetime.fromtimestamp(self._journal.read_until - self._look_back, UTC)
        channels = [
            channel
            for guild in self._client.guilds
            for channel in (*guild.channels, *guild.threads)
            if isinstance(channel, Channel) and _is_visible(channel)
        ]
        for channel in channels:
            try:
                self._catch_up_on(channel, since)
            except RefusedError as error:
                # By its ID, because a thread's name is a member's text.
                log.warning("Cannot catch up on channel %d. %s", channel.id, error)
        log.info("Caught up. Watching %d channels and threads.", len(channels))

    def _catch_up_on(self, channel: Channel, since: datetime) -> None:
        was_renamed = False
        for message in self._history(channel, discord.utils.time_snowflake(since)):
            self._pass_on(message)
            was_renamed |= message.type is discord.MessageType.channel_name_change
        if isinstance(channel, discord.Thread) and not was_renamed and (channel.created_at or since) > since:
            self._pass_on_name(channel)

    def _history(self, channel: Channel, after: int) -> Iterator[discord.Message]:
        if (channel.last_message_id or 0) <= after:
            return
        # Without this permission Discord answers with no messages, and no error.
        if not channel.permissions_for(channel.guild.me).read_message_history:
            raise RefusedError("The bot needs Read Message History.")
        while page := patiently(partial(self._page, channel, after), self._journal):
            yield from page
            after = page[-1].id

    def _page(self, channel: Channel, after: int) -> list[discord.Message]:
        async def read() -> list[discord.Message]:
            return [
                message async for message in channel.history(limit=_PAGE_SIZE, after=discord.Object(after))
            ]

        return self._client.call(f"{_TO_READ}, and in a voice channel Connect", read())


def _is_visible(channel: Channel) -> bool:
    is_orphan = isinstance(channel, discord.Thread) and channel.parent is None
    return not is_orphan and channel.permissions_for(channel.guild.me).view_channel

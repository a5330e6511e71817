"""Acting on Discord, and finding out afterwards whether an action happened."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import discord

from umbrage import Policy
from umbrage.errors import UmbrageError
from umbrage.moderation.discord import messages, thread_names
from umbrage.moderation.discord.client import Client
from umbrage.moderation.discord.watcher import Watcher
from umbrage.moderation.platform import GoneError, Loop, NoAnswerError, RefusedError
from umbrage.moderation.records import Action, Post
from umbrage.moderation.store.journal import Journal
from umbrage.policy.rules import among

_TO_READ = "View Channel and Read Message History"
_PERMISSIONS = {
    "report": "View Channel and Send Messages in report_channel",
    "warn": "Send Messages, or in a thread Send Messages in Threads",
    "delete": "Manage Messages, or for a thread's name Manage Threads",
    "timeout": "Timeout Members, and a role above the author's. Administrators cannot be timed out",
    "suspend": "Ban Members, and a role above the author's",
}
_CLOCK_SLACK = timedelta(minutes=5)


class DiscordAdapter:
    source = "discord"

    def __init__(self, token: str, policy: Policy, *, look_back: float) -> None:
        self._token = token
        self._policy = policy
        self._look_back = look_back
        self._client = Client()

    def loops(self, see: Callable[[Post], None], journal: Journal) -> list[Loop]:
        def watch() -> None:
            self._client.online.wait()
            self._check_policy()
            Watcher(self._client, see, journal, self._policy, self._look_back).run()

        return [lambda: self._client.stay_connected(self._token), watch]

    def _check_policy(self) -> None:
        """A misspelt role or channel would expose the very people that it was meant to exempt or protect."""
        if not self._client.guilds:
            raise UmbrageError("The bot is in no Discord server yet. Invite it to yours first.")
        roles = _names([role for guild in self._client.guilds for role in guild.roles])
        for exempt in self._policy.exempt_roles:
            if not among([exempt], roles):
                raise UmbrageError(
                    f"Policy key exempt_roles: none of the bot's servers has a role {exempt!r}."
                )
        channels = _names([channel for guild in self._client.guilds for channel in guild.channels])
        for rule in self._policy.rules:
            for name in (*rule.channels, *rule.except_channels):
                if not among([name], channels):
                    raise UmbrageError(
                        f"Policy rule {rule.name!r}: none of the bot's servers has a channel {name!r}."
                    )
        channel = self._policy.report_channel
        if channel and not (str(channel).isdecimal() and self._client.get_channel(int(channel))):
            raise UmbrageError(
                f"Policy key report_channel: none of the bot's servers has a channel {channel}."
            )

    def is_online(self) -> bool:
        return self._client.online.is_set()

    def roles(self, post: Post) -> set[str]:
        # A message from a channel's history comes without them.
        with suppress(GoneError):  # a webhook, or someone who has left
            return _names(self._client.call("to be in the server", self._member(post)).roles)
        return set()

    def perform(self, action: Action) -> bool:
        return self._client.call(_PERMISSIONS[action.step.kind], self._perform(action))

    def is_done(self, action: Action) -> bool:
        needs = _PERMISSIONS["suspend"] if action.step.kind == "suspend" else _TO_READ
        return self._client.call(needs, self._is_done(action))

    async def _perform(self, action: Action) -> bool:
        post, kind, reason = action.post, action.step.kind, messages.reason(action)
        author = discord.Object(int(post.author_id))
        # With a nonce, Discord drops the second copy when discord.py repeats a request after a 5xx.
        nonce = f"{kind[0]}{post.id}"
        if kind == "report":
            if not self._guild(post).get_channel_or_thread(int(action.step.channel)):
                raise RefusedError(
                    "report_channel is not in that server, and its posts are shown in no other."
                )
            await self._channel(action).send(messages.report(action), nonce=nonce, suppress_embeds=True)
        elif kind == "warn":
            only_the_author = discord.AllowedMentions(users=[author])
            await self._channel(action).send(
                messages.warning(action), nonce=nonce, allowed_mentions=only_the_author
            )
        elif kind == "delete" and thread_names.is_name(post):
            return await thread_names.remove_name(self._client, post, reason)
        elif kind == "delete":
            await self._channel(action).get_partial_message(int(post.id)).delete()
        elif kind == "timeout":
            member, until = (
                await self._member(post),
                datetime.now(UTC) + timedelta(minutes=action.step.minutes),
            )
            if _is_timed_out(member, until):
                return False  # never cut a longer timeout short
            await member.timeout(until, reason=reason)
        elif kind == "suspend":
            if await self._is_done(action):
                return False
            await self._guild(post).ban(author, reason=reason, delete_message_seconds=0)
        return True

    async def _is_done(self, action: Action) -> bool:
        post, kind = action.post, action.step.kind
        started = datetime.fromtimestamp(action.started_at or 0, UTC)
        if kind == "timeout":
            until = started + timedelta(minutes=action.step.minutes)
            if until < datetime.now(UTC):
                raise RefusedError("It would be over by now.")
            return _is_timed_out(await self._member(post), until)
        if kind in ("report", "warn"):
            return await self._was_sent(action, started - _CLOCK_SLACK)
        if kind == "delete" and thread_names.is_name(post):
            return await thread_names.thread_named(self._client, post) is None
        try:
            if kind == "delete":
                await self._channel(action).fetch_message(int(post.id))
            else:
                await self._guild(post).fetch_ban(discord.Object(int(post.author_id)))
        except discord.NotFound:
            return kind == "delete"
        return kind == "suspend"

    async def _was_sent(self, action: Action, since: datetime) -> bool:
        channel = self._channel(action)
        known = self._client.get_channel(channel.id)
        # Without this permission the history is empty, which would read as "not sent".
        if isinstance(known, discord.abc.GuildChannel | discord.Thread) and not (
            known.permissions_for(known.guild.me).read_message_history
        ):
            raise RefusedError(f"The bot needs {_TO_READ}.")
        async for message in channel.history(limit=None, after=since):
            if message.author == self._client.user and message.content.endswith(messages.reference(action)):
                return True
        return False

    def _channel(self, action: Action) -> discord.PartialMessageable:
        return self._client.get_partial_messageable(int(action.step.channel or action.post.channel))

    def _guild(self, post: Post) -> discord.Guild:
        guild = self._client.get_guild(int(post.community))
        if guild is None:
            raise GoneError("The bot has left that server.")
        if guild.unavailable:
            raise NoAnswerError("That Discord server is unavailable.")
        return guild

    async def _member(self, post: Post) -> discord.Member:
        return await self._guild(post).fetch_member(int(post.author_id))


def _names(things: Iterable[discord.Role | discord.abc.GuildChannel]) -> set[str]:
    return {name for thing in things for name in (thing.name, str(thing.id))}


def _is_timed_out(member: discord.Member, until: datetime) -> bool:
    return member.timed_out_until is not None and member.timed_out_until >= until - timedelta(seconds=1)

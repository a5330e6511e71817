"""What the bot's permissions keep it from reading or doing. Discord itself mostly says nothing."""

from collections.abc import Iterator, Sequence

import discord

from umbrage import Policy
from umbrage.moderation.notices import some_of

TWO_FACTORS = "two-factor authentication on the account of the bot's owner"

_VOICE = discord.VoiceChannel | discord.StageChannel
_WITH_MESSAGES = discord.TextChannel | _VOICE
_WITH_THREADS = discord.TextChannel | discord.ForumChannel
_WITH_POSTS = _WITH_MESSAGES | discord.ForumChannel
_NAMES = {"moderate_members": "Timeout Members"}
_UNREAD_GAPS = "what is written there while the bot is offline is not read"


def missing_rights(guild: discord.Guild, policy: Policy, *, owner_has_two_factors: bool) -> Iterator[str]:
    """A notice for each permission that the bot lacks in a server."""

    def lacking(permission: str, channels: Sequence[discord.abc.GuildChannel], effect: str) -> Iterator[str]:
        names = [f"#{c.name}" for c in channels if not getattr(c.permissions_for(guild.me), permission)]
        if names:
            yield f"{guild.name}: the bot lacks {_name(permission)} in {some_of(names)}, so {effect}."

    channels = [channel for channel in guild.channels if isinstance(channel, _WITH_POSTS)]
    visible = [channel for channel in channels if channel.permissions_for(guild.me).view_channel]
    with_threads = [channel for channel in visible if isinstance(channel, _WITH_THREADS)]
    with_private_threads = [channel for channel in visible if channel.type is discord.ChannelType.text]
    kinds = policy.action_kinds

    yield from lacking("view_channel", channels, "nothing there is read")
    yield from lacking("read_message_history", visible, _UNREAD_GAPS)
    yield from lacking("connect", [c for c in visible if isinstance(c, _VOICE)], _UNREAD_GAPS)
    yield from lacking("manage_threads", with_private_threads, "private threads there are not read")
    if "report" in kinds and (reports := guild.get_channel(int(policy.report_channel or 0))):
        yield from lacking("send_messages", [reports], "it cannot report")
    if "warn" in kinds:
        yield from lacking(
            "send_messages", [c for c in visible if isinstance(c, _WITH_MESSAGES)], "it cannot warn there"
        )
        yield from lacking("send_messages_in_threads", with_threads, "it cannot warn in threads there")
    if "delete" in kinds:
        yield from lacking("manage_messages", visible, "it cannot delete there")
        yield from lacking("manage_threads", with_threads, "it cannot remove a thread's name there")
    for kind, permission, verb in (
        ("timeout", "moderate_members", "time out"),
        ("suspend", "ban_members", "ban"),
    ):
        if kind in kinds and not getattr(guild.me.guild_permissions, permission):
            yield f"{guild.name}: the bot lacks {_name(permission)}, so it cannot {verb} anyone."
    needs_two_factors = guild.mfa_level is discord.MFALevel.require_2fa and {"delete", "suspend"} & set(kinds)
    if needs_two_factors and not owner_has_two_factors:
        yield f"{guild.name}: the bot cannot delete or ban, because the server requires {TWO_FACTORS}."


def _name(permission: str) -> str:
    """As Discord's settings spell it."""
    return _NAMES.get(permission) or permission.replace("_", " ").title().replace(" In ", " in ")

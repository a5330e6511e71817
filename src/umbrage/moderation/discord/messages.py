"""A message as a `Post`, and the messages that we write."""

import re

import discord

from umbrage.moderation.records import Action, Post

_QUOTED_CHARACTERS = 900
_REASON_CHARACTERS = 500
# Not the names behind mentions: someone else's nickname is not the author's wording.
_MARKUP = {r"<@[!&]?\d+>": "@user", r"<#\d+>": "#channel", r"<a?(:\w+:)\d+>": r"\1"}


def as_post(message: discord.Message, guild: discord.Guild) -> Post:
    parts = _wording(message)
    for forwarded in message.message_snapshots:
        parts += _wording(forwarded)
    if message.poll:
        parts += [message.poll.question, *(answer.text for answer in message.poll.answers)]
    text = "\n".join(filter(None, parts))
    for markup, plain in _MARKUP.items():
        text = re.sub(markup, plain, text)
    return Post(
        id=str(message.id),
        community=str(guild.id),
        channel=str(message.channel.id),
        channel_names=channel_names(message.channel),
        author_id=str(message.author.id),
        author=message.author.name,
        text=text,
        url=message.jump_url,
        written_at=(message.edited_at or message.created_at).timestamp(),
    )


def channel_names(channel: object) -> tuple[str, ...]:
    """The names and IDs of the channel and its category. Not of a thread, which any member can name."""
    if isinstance(channel, discord.Thread):
        channel = channel.parent
    if not isinstance(channel, discord.abc.GuildChannel):
        return ()
    return tuple(
        name for place in (channel, channel.category) if place for name in (place.name, str(place.id))
    )


def _wording(message: discord.Message | discord.MessageSnapshot) -> list[str | None]:
    parts = [message.content, *(attachment.description for attachment in message.attachments)]
    for embed in message.embeds:
        # One with a URL is usually the preview of a link, in somebody else's words.
        if embed.type == "rich" and not embed.url:
            parts += [embed.title, embed.description]
            parts += [words for field in embed.fields for words in (field.name, field.value)]
    return parts


def warning(action: Action) -> str:
    return f"<@{action.post.author_id}> {action.step.message}\n{reference(action)}"


def report(action: Action) -> str:
    """In a code block that it cannot close, the post's text makes no mention, link or heading."""
    post = action.post
    quoted = post.text.replace("`", "`\N{ZERO WIDTH SPACE}")
    if len(quoted) > _QUOTED_CHARACTERS:
        quoted = f"{quoted[:_QUOTED_CHARACTERS]}…"
    return f"{post.url} by <@{post.author_id}>\n{reason(action)}\n```\n{quoted}\n```\n{reference(action)}"


def reason(action: Action) -> str:
    return action.why[:_REASON_CHARACTERS]


def reference(action: Action) -> str:
    """A last line in small print, by which we know our own message after a restart."""
    return f"-# Umbrage: {action.step.kind} for post {action.post.id}"

"""The name of a thread, or the title of a forum's post, as a `Post` of its own: it is in no message."""

import re
from contextlib import suppress
from dataclasses import replace

import discord

from umbrage.moderation.discord.messages import as_post, channel_names
from umbrage.moderation.platform import RefusedError
from umbrage.moderation.records import Post

_PREFIX = "name-"  # a thread has the same ID as its first message
_REMOVED = "Name removed"


def is_name(post: Post) -> bool:
    return post.id.startswith(_PREFIX)


async def first_name(client: discord.Client, thread: discord.Thread) -> Post | None:
    """The name that the thread was opened with, unless it only repeats the message that it was opened on."""
    if isinstance(thread.parent, discord.TextChannel) and not thread.is_private():
        with suppress(discord.NotFound, discord.Forbidden):
            # Discord suggests that name, so a moderator who takes up an insult would be blamed for it.
            message = await thread.parent.fetch_message(thread.id)
            if _letters(thread.name) in _letters(message.clean_content):
                return None
    author = str(thread.owner_id)
    with suppress(discord.NotFound):
        author = (await client.fetch_user(thread.owner_id)).name
    return Post(
        id=f"{_PREFIX}{thread.id}",
        community=str(thread.guild.id),
        channel=str(thread.id),
        channel_names=channel_names(thread),
        author_id=str(thread.owner_id),
        author=author,
        text=thread.name,
        url=thread.jump_url,
        written_at=(thread.created_at or discord.utils.snowflake_time(thread.id)).timestamp(),
    )


def new_name(notice: discord.Message, guild: discord.Guild) -> Post:
    """From Discord's notice of a change, which alone says who made it."""
    return replace(as_post(notice, guild), id=f"{_PREFIX}{notice.id}", text=notice.content)


async def thread_named(client: discord.Client, post: Post) -> discord.Thread | None:
    """The thread, if it still has this name."""
    with suppress(discord.NotFound):
        thread = await client.fetch_channel(int(post.channel))
        if isinstance(thread, discord.Thread) and thread.name == post.text:
            return thread
    return None


async def remove_name(client: discord.Client, post: Post, reason: str) -> bool:
    """Deleting the thread would take other people's messages with it. False if the name is gone already."""
    thread = await thread_named(client, post)
    if thread is None:
        return False
    try:
        await thread.edit(name=_REMOVED, archived=False, reason=reason)
    except discord.RateLimited:
        # The limit is this thread's alone, and waiting for it would hold up every deletion.
        raise RefusedError("That thread has been renamed too often. Try again in some minutes.") from None
    return True


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()

"""A status as a `Post`: all the words that its author wrote."""

from typing import Any

from umbrage.html_text import plain_text
from umbrage.moderation.records import Post


def is_public(status: Any) -> bool:
    """A private post reaches us only if it was sent to the bot's account. It is not the community's."""
    return status.visibility in ("public", "unlisted")


def is_remote(handle: str) -> bool:
    return "@" in handle


def as_post(status: Any, host: str) -> Post:
    parts = [
        status.spoiler_text,
        plain_text(status.content or ""),
        *(option.title for option in (status.poll.options if status.poll else ())),
        *(media.description for media in status.media_attachments or ()),
    ]
    return Post(
        id=str(status.id),
        community=host,
        author_id=str(status.account.id),
        author=status.account.acct,
        text="\n".join(filter(None, parts)),
        url=status.url or status.uri,
        written_at=(status.edited_at or status.created_at).timestamp(),
    )

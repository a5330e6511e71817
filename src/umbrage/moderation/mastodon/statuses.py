"""A status as a `Post`: all the words that its author wrote."""

from html.parser import HTMLParser
from typing import Any

from umbrage.moderation.records import Post

_BLOCKS = {"p", "br", "li", "blockquote", "pre"}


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


def plain_text(html: str) -> str:
    """Inline tags leave no gap: links and mentions are split over several, and so might an insult be."""
    reader = _TextReader()
    reader.feed(html)
    reader.close()
    return "\n".join(filter(None, map(str.strip, "".join(reader.pieces).split("\n"))))


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.pieces.append("\n")

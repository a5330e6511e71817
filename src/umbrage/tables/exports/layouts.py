"""Where each service's export keeps its messages, and their text, author, time and channel."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from umbrage.tables.columns import TEXT_NAMES, simplified
from umbrage.tables.exports import fields as f
from umbrage.tables.exports.fields import Field, at
from umbrage.tables.table import Row

EACH_ITEM = frozenset[str]()
# The way from a record to its messages. A step is EACH_ITEM of a list, or the keys to go into.
Route = tuple[frozenset[str], ...]


@dataclass(frozen=True)
class Layout:
    """One kind of export.

    Attributes:
        name: whose export it is.
        messages: the route to them, as in `chats|left_chats.list.*`. Empty where each record is a message.
        marks: fields that such a message has, and other records do not; `a|b` is either.
        columns: what is added to a message's own columns.
        texts: the fields with names such as `text` and `body` that a message may have. With any other, the
            file is someone's own making, and the layout would overlook a text.
        repair: what is done to the message first.
        keeps_context: whether the plain fields of the record around the messages become columns too.
    """

    name: str
    messages: str
    marks: str
    columns: Mapping[str, Field]
    texts: str = "text"
    repair: Callable[[Any], Any] | None = None
    keeps_context: bool = False

    @cached_property
    def route(self) -> Route:
        steps = filter(None, self.messages.split("."))
        return tuple(EACH_ITEM if step == "*" else frozenset(step.split("|")) for step in steps)

    def fits(self, message: Row, context: Row) -> bool:
        if any(at(*mark.split("|"))(message, context) is None for mark in self.marks.split()):
            return False
        named = {simplified(key) for key, value in message.items() if isinstance(value, str)} & TEXT_NAMES
        return named <= set(map(simplified, self.texts.split()))


_TELEGRAM = Layout(
    "Telegram",
    "messages.*",
    "type date_unixtime|text_entities|from_id|actor_id",
    {
        "text": f.styled(at("text")),
        "author": at("from", "actor", "from_id"),
        "time": f.unix_seconds(at("date_unixtime", "date")),
        "channel": at("^name"),
    },
)
_REDDIT = Layout(
    "Reddit",
    "",
    "subreddit created_utc body link_id|parent_id",
    {
        "text": f.reddit_text,
        "author": at("author"),
        "time": f.unix_seconds(at("created_utc")),
        "channel": at("subreddit"),
    },
    texts="body",
)
_TWEET_TEXT = ("note_tweet.text", "extended_tweet.full_text", "full_text", "text")
SLACK = Layout(
    "Slack",
    "",
    "type ts user|bot_id",
    {
        "text": at("text"),
        "author": at("user_profile.name", "username", "user", "bot_id"),
        "time": f.unix_seconds(at("ts")),
    },
)

LAYOUTS = (
    _TELEGRAM,
    replace(_TELEGRAM, messages="chats|left_chats.list.*.messages.*"),
    Layout(
        "Messenger or Instagram",
        "messages.*",
        "sender_name timestamp_ms",
        {
            "text": at("content"),
            "author": at("sender_name"),
            "time": f.unix_milliseconds(at("timestamp_ms")),
            "channel": lambda _message, chat: f.mended(chat.get("title")),
        },
        texts="content",
        repair=f.mended,
    ),
    Layout(
        "Messenger",  # an end-to-end encrypted chat
        "messages.*",
        "^threadName senderName timestamp",
        {
            "text": at("text"),
            "author": at("senderName"),
            "time": f.unix_milliseconds(at("timestamp")),
            "channel": at("^threadName"),
        },
    ),
    SLACK,
    Layout(
        "Discord",
        "messages.*",
        "^guild author.name timestamp",
        {
            "text": at("content"),
            "author_name": at("author.name"),
            "time": at("timestamp"),
            "channel": at("^channel.name"),
        },
        texts="content",
    ),
    _REDDIT,
    replace(_REDDIT, marks="subreddit created_utc title is_self|selftext", texts="selftext"),
    Layout(
        "twarc",
        "data.*",
        "id text ^includes|^__twarc|^meta.newest_id",
        {"text": at(*_TWEET_TEXT), "author": f.twarc_author, "time": at("created_at")},
    ),
    Layout(
        "twarc",  # a stream, with one tweet a line
        "",
        "data.id data.text includes|__twarc",
        {
            "text": at("data.note_tweet.text", "data.text"),
            "author": lambda line, _: f.twarc_author({"author_id": at("data.author_id")(line, {})}, line),
            "time": at("data.created_at"),
        },
    ),
    Layout(
        "twarc",  # flattened, or from version 1 of the API
        "",
        "created_at text|full_text author_id|id_str author.username|user.screen_name",
        {
            "text": at(*_TWEET_TEXT),
            "author_name": at("author.username", "user.screen_name"),
            "time": f.mail_date(at("created_at")),
        },
        texts="text full_text",
    ),
    Layout(
        "X",
        "tweet",
        "id_str full_text",
        {"text": f.unescaped(at("full_text")), "time": f.mail_date(at("created_at"))},
        texts="full_text",
    ),
    Layout(
        "X",
        "dmConversation.messages.*.messageCreate",
        "senderId",
        {
            "text": f.unescaped(at("text")),
            "author": at("senderId"),
            "time": at("createdAt"),
            "channel": at("^conversationId"),
        },
    ),
    Layout(
        "Mastodon",
        "orderedItems.*",
        "actor object",
        {
            "text": f.joined(at("object.summary"), f.from_html(at("object.content"))),
            "author": f.last_of_path(at("actor")),
            "time": at("published"),
        },
    ),
    Layout(
        "YouTube",
        "comments.*",
        "text parent author_id",
        {
            "text": at("text"),
            "author": at("author"),
            "time": f.unix_seconds(at("timestamp")),
            "channel": at("^title"),
        },
    ),
    Layout(
        "chat-model",
        "messages|conversation|conversations.*",
        "role|from content|value",
        {"text": f.in_parts(at("content", "value")), "author": at("role", "from")},
        texts="content",
        keeps_context=True,
    ),
)

# XML has no lists, so a route names only the elements. Addresses of mail and IP are not copied.
XML_LAYOUTS = {
    "disqus": Layout(
        "Disqus",
        "post",
        "",
        {
            "id": at("@id"),
            "text": f.from_html(at("message")),
            "author": at("author.name", "author.username"),
            "time": at("createdAt"),
            "channel": lambda post, blog: at(f"^thread@{at('thread.@id')(post, blog)}.title")(post, blog),
            "deleted": at("isDeleted"),
            "spam": at("isSpam"),
        },
    ),
    "rss": Layout(
        "WordPress",
        "channel.item.comment",
        "",
        {
            "id": at("comment_id"),
            "text": at("comment_content"),
            "author": at("comment_author"),
            "time": at("comment_date_gmt", "comment_date"),
            "channel": at("^title"),
            "approved": at("comment_approved"),
        },
    ),
}

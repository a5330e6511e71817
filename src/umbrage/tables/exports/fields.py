"""The pieces that layouts are declared with. Each makes a function that takes one column from a message."""

import html
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from umbrage.html_text import plain_text
from umbrage.tables.table import Row
from umbrage.tables.values import is_blank, nested_value

# Takes a message, and its context: the fields of the records that it lies in, such as its chat's name.
Field = Callable[[Row, Row], Any]


def at(*paths: str) -> Field:
    """The first of these that is filled. `a.b` is `b` inside `a`, and `^a` is `a` of the context."""
    places = [(path.startswith("^"), path.removeprefix("^").split(".")) for path in paths]

    def first_filled(message: Row, context: Row) -> Any:
        values = (nested_value(context if outer else message, keys) for outer, keys in places)
        return next((value for value in values if not is_blank(value)), None)

    return first_filled


def joined(*fields: Field) -> Field:
    """Several parts as one text, such as a warning and the post behind it."""
    return lambda message, context: _paragraphs(field(message, context) for field in fields)


def _paragraphs(parts: Iterable[Any]) -> str | None:
    return "\n\n".join(part for part in parts if isinstance(part, str) and part) or None


def _converter(convert: Callable[[Any], Any]) -> Callable[[Field], Field]:
    """A value that is not of the form that `convert` expects stays as it is."""

    def converted(field: Field) -> Field:
        def read(message: Row, context: Row) -> Any:
            value = field(message, context)
            with suppress(ValueError, TypeError, OverflowError, OSError):
                return value if value is None else convert(value)
            return value

        return read

    return converted


def _utc(seconds: float) -> str:
    return datetime.fromtimestamp(int(seconds), UTC).isoformat()


def _run_together(text: Any, gap: str) -> Any:
    """A styled text is a list of strings, and of records that hold one."""
    if not isinstance(text, list):
        return text
    return gap.join(filter(None, (part.get("text") if isinstance(part, dict) else part for part in text)))


unix_seconds = _converter(lambda seconds: _utc(float(seconds)))
unix_milliseconds = _converter(lambda milliseconds: _utc(float(milliseconds) / 1000))
mail_date = _converter(lambda date: parsedate_to_datetime(str(date)).isoformat())
styled = _converter(lambda text: _run_together(text, ""))
in_parts = _converter(lambda text: _run_together(text, "\n\n"))
from_html = _converter(plain_text)
unescaped = _converter(html.unescape)
last_of_path = _converter(lambda address: str(address).rpartition("/")[2])


def reddit_text(post: Row, _context: Row) -> str | None:
    """A comment's body, or a submission's title and text. What is left of a removed text is no clean one."""
    parts = [post["body"]] if "body" in post else [post.get("title"), post.get("selftext")]
    return _paragraphs(part for part in parts if part not in ("[removed]", "[deleted]"))


def twarc_author(tweet: Row, page: Row) -> Any:
    users = nested_value(page, ("includes", "users"))
    for user in users if isinstance(users, list) else ():
        if nested_value(user, ["id"]) == tweet.get("author_id"):
            return nested_value(user, ["username"])
    return tweet.get("author_id")


def mended(value: Any) -> Any:
    """Meta writes each byte of UTF-8 as a character of its own."""
    if isinstance(value, dict):
        return {key: mended(item) for key, item in value.items()}
    if isinstance(value, list):
        return [mended(item) for item in value]
    with suppress(UnicodeError):  # someone has mended the file already
        return value.encode("latin-1").decode() if isinstance(value, str) else value
    return value

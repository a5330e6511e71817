"""When two texts count as the same one, and the fixed order that splits and samples follow."""

import hashlib
import unicodedata
from collections.abc import Iterable

import regex

from umbrage.corpus.example import Example

# Sets mask handles and links as USER, <user>, URL or @url, so those words go too.
_HANDLES_AND_LINKS = regex.compile(r"https?://\S+|www\.\S+|@[a-z0-9_]+|\b(?:user|url)\b")
_NOT_WORDS = regex.compile(r"[^\p{L}\p{N}\p{M}]+|[\ufe0e\ufe0f]")
_PICTURES = regex.compile(r"\p{So}")


def match_key(text: str) -> str:
    """A text without its handles, links, case, spacing and punctuation.

    Emoji go too, since some copies of a set have lost them, unless the text has nothing else.
    """
    bare = _HANDLES_AND_LINKS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _NOT_WORDS.sub("", bare) or emoji_of(bare)


def emoji_of(text: str) -> str:
    return "" if text.isascii() else "".join(_PICTURES.findall(text))


def hash_fraction(text: str) -> float:
    """A number from 0 to 1 that is the same for matching texts, in every set and on every machine."""
    return int.from_bytes(hashlib.sha256(match_key(text).encode()).digest()[:6]) / 2**48


def fixed_sample(examples: Iterable[Example], size: int) -> list[Example]:
    """The same `size` examples each time."""
    return sorted(examples, key=lambda example: hash_fraction(example.text))[:size]

"""Which spellings of a column's value count as one group."""

import unicodedata
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from umbrage.tables.values import cell_text, encodable, is_blank

LONGEST_NAME = 200
_KEPT_AT_EACH_END = 80


class Name(NamedTuple):
    key: str  # the same for all its spellings
    spelling: str


def folded(name: str) -> str:
    """One spelling for names that differ only in letter case, spacing, Unicode form or a full stop."""
    plain = " ".join(unicodedata.normalize("NFKC", name).lower().replace("’", "'").split())
    return plain.removesuffix(".") or plain


def group_name(cell: Any) -> Name:
    """A very long value keeps its two ends and a digest, so that it stays apart from its like."""
    text = "" if is_blank(cell) else cell_text(cell)
    if len(text) <= LONGEST_NAME:
        return _short_name(text)
    text = encodable(text).strip()
    digest = blake2b(folded(text).encode(), digest_size=8).hexdigest()
    return Name(digest, f"{text[:_KEPT_AT_EACH_END]}…{text[-_KEPT_AT_EACH_END:]} [{digest[:6]}]")


@lru_cache(4096)
def _short_name(text: str) -> Name:
    # A scan's CSV has an apostrophe before a handle such as @sam.
    text = encodable(text[1:] if text.startswith(("'@", "'+", "'-", "'=")) else text).strip()
    return Name(folded(text), text)

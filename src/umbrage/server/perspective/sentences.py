"""A comment's sentences, with offsets in UTF-16 code units, as Perspective counted."""

from typing import NamedTuple

from umbrage.detection.sentences import sentence_ranges
from umbrage.server.utf16 import utf16_offsets


class Passage(NamedTuple):
    text: str
    begin: int
    end: int


def whole(text: str) -> Passage:
    return Passage(text, 0, utf16_offsets(text)(len(text)))


def sentences(text: str) -> list[Passage]:
    """They cover the text without gaps: each keeps the space that follows it."""
    in_utf16 = utf16_offsets(text)
    return [Passage(text[start:end], in_utf16(start), in_utf16(end)) for start, end in sentence_ranges(text)]

"""A comment's sentences, with offsets in UTF-16 code units, as Perspective counted."""

from typing import NamedTuple

from umbrage.detection.sentences import sentence_ranges


class Passage(NamedTuple):
    text: str
    begin: int
    end: int


def whole(text: str) -> Passage:
    return Passage(text, 0, _utf16_length(text))


def sentences(text: str) -> list[Passage]:
    """They cover the text without gaps: each keeps the space that follows it."""
    passages, begin = [], 0
    for start, end in sentence_ranges(text):
        passages.append(Passage(text[start:end], begin, begin + _utf16_length(text[start:end])))
        begin = passages[-1].end
    return passages


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2

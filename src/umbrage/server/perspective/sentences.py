"""A comment's sentences, with offsets in UTF-16 code units, as Perspective counted."""

from typing import NamedTuple

import regex

# A full stop counts only before a space, which keeps 3.14 and example.org whole. Other marks need none.
_BREAK = regex.compile(
    r"""(?: (?: [.…!?](?=[\p{Pe}\p{Pf}"'“]{0,3}\s) | [\p{Sentence_Terminal}--[.!?]] )
            [\p{Sentence_Terminal}\p{Pe}\p{Pf}"']*+
          | \n
        ) \s*+""",
    regex.V1 | regex.VERBOSE,
)


class Passage(NamedTuple):
    text: str
    begin: int
    end: int


def whole(text: str) -> Passage:
    return Passage(text, 0, _utf16_length(text))


def sentences(text: str) -> list[Passage]:
    """They cover the text without gaps: each keeps the space that follows it."""
    first_word = len(text) - len(text.lstrip())
    ends = [match.end() for match in _BREAK.finditer(text, first_word)]
    passages = []
    start = begin = 0
    for end in dict.fromkeys([*ends, len(text)]):
        passage = Passage(text[start:end], begin, begin + _utf16_length(text[start:end]))
        passages.append(passage)
        start, begin = end, passage.end
    return passages


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2

"""Where a text's sentences begin and end."""

from itertools import pairwise

import regex

# A full stop counts only before a space, which keeps 3.14 and example.org whole. Other marks need none.
_BREAK = regex.compile(
    r"""(?: (?: [.…!?](?=[\p{Pe}\p{Pf}"'“]{0,3}\s) | [\p{Sentence_Terminal}--[.!?]] )
            [\p{Sentence_Terminal}\p{Pe}\p{Pf}"']*+
          | \n
        ) \s*+""",
    regex.V1 | regex.VERBOSE,
)


def sentence_ranges(text: str) -> list[tuple[int, int]]:
    """Each sentence's start and end. They cover the text without gaps: each keeps the space after it."""
    first_word = len(text) - len(text.lstrip())
    ends = [match.end() for match in _BREAK.finditer(text, first_word)]
    return list(pairwise(dict.fromkeys([0, *ends, len(text)])))

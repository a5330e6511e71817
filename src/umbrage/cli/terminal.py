"""Showing other people's text in a terminal."""

import re

# Control codes can rewrite the screen, and direction overrides can reorder a verdict.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with each code that a terminal would obey spelt as its escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)

"""Offsets as JavaScript, Java and C# count them: most emoji are two UTF-16 units, but one code point."""

import re
from bisect import bisect_left
from collections.abc import Callable

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def utf16_offsets(text: str) -> Callable[[int], int]:
    """Gives a function from an offset in code points to the same place in UTF-16 units."""
    wide = [match.start() for match in _TWO_UNITS.finditer(text)]
    return lambda offset: offset + bisect_left(wide, offset)

"""Rewriting a text by patterns, while keeping the way back to the original's offsets."""

from bisect import bisect_right
from collections.abc import Callable
from operator import itemgetter

import regex

# New start, new end, old start, old end.
Edit = tuple[int, int, int, int]


class Rewritten:
    def __init__(self, original: str) -> None:
        self.text = original
        self._passes: list[list[Edit]] = []

    def replace(self, pattern: regex.Pattern[str], replacement: Callable[[str], str]) -> None:
        edits: list[Edit] = []

        def record(match: regex.Match[str]) -> str:
            new = replacement(match[0])
            # Letter-for-letter changes move nothing, so offsets inside them stay exact.
            if len(new) != len(match[0]):
                start = match.start() + (edits[-1][1] - edits[-1][3] if edits else 0)
                edits.append((start, start + len(new), *match.span()))
            return new

        self.text = pattern.sub(record, self.text)
        if edits:
            self._passes.append(edits)

    def original_range(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` came from. Part of a replacement stands for all that it replaced."""
        for edits in reversed(self._passes):
            start, end = _origin(edits, start)[0], _origin(edits, end - 1)[1]
        return start, end


def _origin(edits: list[Edit], position: int) -> tuple[int, int]:
    index = bisect_right(edits, position, key=itemgetter(0))
    if index:
        _, new_end, old_start, old_end = edits[index - 1]
        if position < new_end:
            return old_start, old_end
        position += old_end - new_end
    return position, position + 1

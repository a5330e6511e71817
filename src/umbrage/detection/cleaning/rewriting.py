"""Rewriting a text by patterns, while keeping the way back to the original's offsets."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import partial
from operator import itemgetter

import regex

# Start, end, and the text to put there.
Change = tuple[int, int, str]
# New start, new end, old start, old end.
Edit = tuple[int, int, int, int]

pattern = partial(regex.compile, flags=regex.V1)


class Rewritten:
    def __init__(self, original: str) -> None:
        self.text = original
        self._passes: list[list[Edit]] = []

    def replace(self, found: regex.Pattern[str], replacement: str | Callable[[str], str]) -> None:
        if first := found.search(self.text):
            self.change(
                (*match.span(), replacement if isinstance(replacement, str) else replacement(match[0]))
                for match in found.finditer(self.text, first.start())
            )

    def change(self, changes: Iterable[Change]) -> None:
        """Make changes that are in order and do not overlap. Each replaces at least one character."""
        parts: list[str] = []
        edits: list[Edit] = []
        done = growth = 0
        for start, end, new in changes:
            parts += self.text[done:start], new
            done = end
            # Letter-for-letter changes move nothing, so offsets inside them stay exact.
            if len(new) != end - start:
                edits.append((start + growth, start + growth + len(new), start, end))
                growth += len(new) - (end - start)
        self.text = "".join(parts) + self.text[done:]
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

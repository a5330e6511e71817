"""Places in a text, each a start and an end."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

Range = tuple[int, int]


def merged(places: Iterable[Range]) -> list[Range]:
    """The places in order, with those that overlap made one."""
    result: list[Range] = []
    for start, end in sorted(places):
        if result and start < result[-1][1]:
            start, end = result[-1][0], max(end, result.pop()[1])
        result.append((start, end))
    return result


def overlaps(places: Sequence[Range], start: int, end: int) -> bool:
    """Whether any of these merged places has a character from `start` to `end`."""
    before = bisect_left(places, (end, 0))
    return before > 0 and places[before - 1][1] > start

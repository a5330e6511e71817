"""A few flagged texts, drawn at random so that they show the model's mistakes as often as it makes them."""

from itertools import groupby
from random import Random
from typing import NamedTuple

from umbrage.detection.analysis import Analysis, Span

SHOWN_CHARACTERS = 600


class Piece(NamedTuple):
    text: str
    toxic: bool = False
    target: bool = False


class Excerpt(NamedTuple):
    analysis: Analysis
    pieces: list[Piece]


class Reservoir:
    """Every text that is offered is equally likely to stay. The same texts give the same draw."""

    def __init__(self, size: int) -> None:
        self._size, self._offered, self._random = size, 0, Random(0)
        self._kept: dict[int, tuple[str, Analysis]] = {}

    def offer(self, text: str, analysis: Analysis) -> None:
        place = self._offered if self._offered < self._size else self._random.randrange(self._offered + 1)
        self._offered += 1
        if place < self._size:
            self._kept[place] = text, analysis

    def excerpts(self) -> list[Excerpt]:
        ranked = sorted(self._kept.values(), key=lambda kept: -kept[1].score)
        return [Excerpt(analysis, pieces(text, analysis)) for text, analysis in ranked]


def pieces(text: str, analysis: Analysis) -> list[Piece]:
    """The text, or the part of a long one around its first toxic words, cut where its marks change."""
    toxic, target = (
        {position for span in spans for position in _positions(text, span)}
        for spans in (analysis.spans, analysis.targets)
    )
    start = max(0, min(min(toxic, default=0) - SHOWN_CHARACTERS // 3, len(text) - SHOWN_CHARACTERS))
    shown = range(len(text))[start : start + SHOWN_CHARACTERS]
    runs = groupby(shown, lambda position: (position in toxic, position in target))
    marked = [Piece("".join(text[position] for position in run), *marks) for marks, run in runs]
    return [Piece("… ")] * (start > 0) + marked + [Piece(" …")] * (shown.stop < len(text))


def _positions(text: str, span: Span) -> range:
    """A CSV's guard against formulas, or a spreadsheet's line ends, may have moved the text a little."""
    start = span.start if text.startswith(span.text, span.start) else text.find(span.text, span.start)
    return range(start, start + len(span.text)) if start >= 0 else range(0)

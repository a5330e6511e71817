"""A few flagged texts, drawn at random so that they show the model's mistakes as often as it makes them."""

from random import Random
from typing import NamedTuple

from umbrage.detection.analysis import Analysis
from umbrage.detection.display import Piece, marked_pieces

SHOWN_CHARACTERS = 600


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
        return [
            Excerpt(analysis, marked_pieces(text, analysis, most_characters=SHOWN_CHARACTERS))
            for text, analysis in ranked
        ]

"""A random draw from a stream of unknown length."""

from random import Random
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Reservoir(Generic[Item]):
    """Every item that is offered is equally likely to be among the `size` that are kept."""

    def __init__(self, size: int, random: Random) -> None:
        self._size, self._random = size, random
        self.offered = 0
        self.kept: list[Item] = []

    def offer(self, item: Item) -> None:
        self.offered += 1
        if len(self.kept) < self._size:
            self.kept.append(item)
        elif (place := self._random.randrange(self.offered)) < self._size:
            self.kept[place] = item

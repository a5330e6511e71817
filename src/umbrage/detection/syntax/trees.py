"""Dependency trees, and the distances along them that graph attention reads."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

ROOT = -1
FARTHEST = 255  # distances are bytes


@dataclass(frozen=True, slots=True)
class Tree:
    """A whole text's words, with one root for each of its sentences."""

    words: list[tuple[int, int]]  # character offsets, in the text's order
    heads: list[int]  # the index of each word's head, or ROOT


class Parser(Protocol):
    def parse(self, texts: Sequence[str]) -> list[Tree]: ...


def token_distances(tree: Tree, offsets: Sequence[tuple[int, int]]) -> NDArray[np.uint8]:
    """The steps along the tree between the tokens of one window, with its start and end marks.

    `offsets` are places in the text that was parsed. The marks are one step from everything, and so is a
    token from itself and from the other pieces of its word: attention is divided by the distance.
    """
    distances = np.ones((len(offsets) + 2, len(offsets) + 2), np.uint8)
    if tree.words and len(offsets):
        words = [_word_at(tree, max(start, end - 1)) for start, end in offsets]
        distances[1:-1, 1:-1] = _word_distances(tree, words).clip(1, FARTHEST)
    return distances


def _word_at(tree: Tree, position: int) -> int:
    """A space counts as part of the word after it, as it does for the tokenizer."""
    return min(bisect_right(tree.words, position, key=itemgetter(1)), len(tree.words) - 1)


def _word_distances(tree: Tree, words: list[int]) -> NDArray[np.float32]:
    """The path between two words is what their ways up to the root do not share."""
    rows, columns = [], []
    seen: dict[int, int] = {}  # only the window's ancestors get a column, however long the text is
    for row, word in enumerate(words):
        while word != ROOT:
            rows.append(row)
            columns.append(seen.setdefault(word, len(seen)))
            word = tree.heads[word]
    ancestors = np.zeros((len(words), len(seen)), np.float32)
    ancestors[rows, columns] = 1
    shared = ancestors @ ancestors.T
    depth = shared.diagonal()
    # Words of different sentences share nothing; their roots are one step apart, not two.
    return depth[:, None] + depth - 2 * shared - (shared == 0)

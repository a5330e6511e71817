"""What our own parser's outputs mean, and the way from them to a tree.

The parser draws arcs between tokens. A word is represented by the token in which it starts. Some tokens hold
several words (")." or the Japanese "には"), so the parser also says how those hang together.
"""

from collections.abc import Sequence
from enum import IntEnum
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from umbrage.detection.syntax.spanning_tree import best_heads
from umbrage.detection.syntax.trees import ROOT, Tree

Places = Sequence[tuple[int, int]]


class Start(IntEnum):
    """The words that start in a token."""

    NONE = 0
    ONE = 1
    FIRST_LEADS = 2  # the first takes the token's head, and is the head of the others
    LAST_LEADS = 3
    SIBLINGS = 4  # all take the token's head


# The features of each token. An arc's score is the dependent's vector times the head's.
ARC_WIDTH = 128
START = slice(0, len(Start))
DEPENDENT = slice(START.stop, START.stop + ARC_WIDTH)
HEAD = slice(DEPENDENT.stop, DEPENDENT.stop + ARC_WIDTH)
PARSER_OUTPUTS = HEAD.stop


def word_tokens(words: Places, offsets: Places) -> list[int]:
    """The token that represents each word; `len(offsets)` for a word past the last token."""
    token_ends = np.array([end for _, end in offsets], int)
    places = np.array(words, int).reshape(-1, 2)
    first, last = np.searchsorted(token_ends, places - (0, 1), "right").T
    # A word that starts in its neighbour's token, as "n't" in "don|'|t", takes its next one if it has one.
    crowded = np.concatenate([[False], first[1:] == last[:-1]])
    return (first + (crowded & (last > first))).tolist()


def words_by_token(tokens: Sequence[int]) -> dict[int, list[int]]:
    return {token: list(group) for token, group in groupby(range(len(tokens)), tokens.__getitem__)}


def decode_tree(features: NDArray[np.floating], offsets: Places, words: Places | None = None) -> Tree:
    """The best tree of one window, over `words` or else over the words that the parser finds.

    `features` begin with the start mark's, which stands for the root. Those past the last token are ignored.
    `offsets` are the tokens' places in the text, without the marks.
    """
    if not len(offsets):
        return Tree(list(words or ()), [ROOT] * len(words or ()))
    features = features[: len(offsets) + 1].astype(np.float32)
    start_logits = features[1:, START]
    if words is None:
        words, tokens = _found_words(start_logits, offsets)
    else:
        tokens = [min(token, len(offsets) - 1) for token in word_tokens(words, offsets)]
    groups = words_by_token(tokens)
    nodes = features[[0, *(token + 1 for token in groups)]]
    node_heads = best_heads(nodes[:, DEPENDENT] @ nodes[:, HEAD].T)[1:].tolist()
    kinds = (Start.FIRST_LEADS + start_logits[list(groups), Start.FIRST_LEADS :].argmax(1)).tolist()
    leaders = [
        group[-1 if kind == Start.LAST_LEADS else 0]
        for group, kind in zip(groups.values(), kinds, strict=True)
    ]
    heads = []
    for group, kind, leader, node in zip(groups.values(), kinds, leaders, node_heads, strict=True):
        head = leaders[node - 1] if node else ROOT
        heads += [head if word == leader or kind == Start.SIBLINGS else leader for word in group]
    return Tree(list(words), heads)


def _found_words(start_logits: NDArray[np.floating], offsets: Places) -> tuple[Places, list[int]]:
    """Runs of whole tokens, and the token that represents each."""
    starts_a_word = np.logaddexp.reduce(start_logits[:, Start.ONE :], axis=1) > start_logits[:, Start.NONE]
    tokens = np.flatnonzero(starts_a_word).tolist() or [0]
    cuts = [0, *tokens[1:], len(offsets)]
    return [(offsets[first][0], offsets[after - 1][1]) for first, after in pairwise(cuts)], tokens

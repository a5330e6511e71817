"""A treebank's words and heads, as labels on the tokens that the parser reads."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from umbrage.detection.syntax.arcs import Places, Start, word_tokens, words_by_token
from umbrage.detection.syntax.trees import ROOT


def tree_labels(words: Places, heads: Sequence[int], offsets: Places) -> NDArray[np.float32]:
    """For each token its `Start`, and the place of its head's token, where the start mark, 0, is the root.

    `words` and `offsets` are places in the same text. To cut a text short, pass only its first offsets.
    The head is NaN where no word starts, and where it lies past the last token.
    """
    labels = np.full((len(offsets), 2), (Start.NONE, np.nan), np.float32)
    tokens = word_tokens(words, offsets)
    dependents = Counter(heads)
    for token, group in words_by_token(tokens).items():
        if token == len(offsets):
            break
        start, head = _arrangement(group, heads, dependents)
        place = 0 if head == ROOT else tokens[head] + 1
        labels[token] = start, place if place <= len(offsets) else np.nan
    return labels


def _arrangement(group: list[int], heads: Sequence[int], dependents: Counter[int]) -> tuple[Start, int]:
    """The nearest account that the parser can give of one token's words, and the word that they hang from."""
    if len(group) == 1:
        return Start.ONE, heads[group[0]]
    if len({heads[word] for word in group}) == 1:
        return Start.SIBLINGS, heads[group[0]]
    leader = max(group, key=lambda word: (heads[word] not in group, dependents[word]))
    return Start.LAST_LEADS if leader == group[-1] else Start.FIRST_LEADS, heads[leader]

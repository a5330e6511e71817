"""Names in a text to BIO tags on its tokens, and back. `detection.outputs` gives the tags' order."""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from umbrage.corpus.example import Entities
from umbrage.detection.cleaning.words import WORD_PART
from umbrage.detection.outputs import ENTITY_TYPES

NO_TAG = -100  # the loss passes over negative tags
_OUTSIDE = 0
_INSIDE_A_WORD = regex.compile(rf"(?<={WORD_PART}){WORD_PART}", regex.V1)


def entity_tags(text: str, entities: Entities, offsets: Sequence[tuple[int, int]]) -> NDArray[np.int64]:
    tags = np.full(len(offsets), NO_TAG)
    pieces = _pieces(text, offsets)
    tags[[index for index, _, _ in pieces]] = _OUTSIDE
    for start, end, kind in entities:
        inside = [index for index, _, stop in pieces if start < stop <= end]
        if kind in ENTITY_TYPES:
            begin = 1 + 2 * ENTITY_TYPES.index(kind)
            tags[inside] = begin + 1
            tags[inside[:1]] = begin
        else:
            tags[inside] = NO_TAG
    return tags


def tagged_entities(text: str, tags: Sequence[int], offsets: Sequence[tuple[int, int]]) -> Entities:
    """A word's first piece decides for the whole word."""
    entities: list[tuple[int, int, str]] = []
    kind = None
    for index, start, end in _pieces(text, offsets):
        if _INSIDE_A_WORD.match(text, start):
            goes_on = True
        else:
            number, is_inside = divmod(tags[index] - 1, 2)
            before, kind = kind, None if tags[index] == _OUTSIDE else ENTITY_TYPES[number]
            goes_on = bool(is_inside) and kind == before
        if kind:
            entities.append((entities.pop()[0] if goes_on else start, end, kind))
    return tuple(entities)


def _pieces(text: str, offsets: Sequence[tuple[int, int]]) -> list[tuple[int, int, int]]:
    """The index, start and end of each token that is more than a space."""
    lengths = (len(text[start:end].lstrip()) for start, end in offsets)
    return [(i, offsets[i][1] - length, offsets[i][1]) for i, length in enumerate(lengths) if length]

"""Token scores to passages of the caller's own text."""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from umbrage.detection.analysis import Span
from umbrage.detection.cleaning.rewriting import Rewritten

# In scripts without spaces a token is the best unit that we have; elsewhere a passage has whole words.
WORD_PART = r"[[\w@]--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]]"
_WORD = regex.compile(rf"{WORD_PART}+(?:\*+{WORD_PART}+)*|[\p{{L}}\p{{So}}]\p{{M}}*", regex.V1)


def word_scores(
    text: str, offsets: Sequence[tuple[int, int]], scores: NDArray[np.floating]
) -> list[tuple[int, int, float]]:
    """Each word's start and end, and the best score of the tokens in it. Punctuation is no word."""
    by_character = np.zeros(len(text))
    for (start, end), score in zip(offsets, scores.tolist(), strict=True):
        by_character[start:end] = score
    values = by_character.tolist()
    return [(*word.span(), max(values[word.start() : word.end()])) for word in _WORD.finditer(text)]


def passages(
    original: str, cleaned: Rewritten, words: list[tuple[int, int, float]], threshold: float
) -> tuple[Span, ...]:
    """The words at or above the threshold, with neighbours joined."""
    spans: list[Span] = []
    for cleaned_start, cleaned_end, score in words:
        if score < threshold or score == 0:
            continue
        start, end = cleaned.original_range(cleaned_start, cleaned_end)
        if spans and not original[spans[-1].end : start].strip(" -'’"):
            previous = spans.pop()
            start, score = previous.start, max(score, previous.score)
        spans.append(Span(start, end, original[start:end], score))
    return tuple(spans)

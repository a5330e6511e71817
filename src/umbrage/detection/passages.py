"""Token scores to passages of the caller's own text."""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from umbrage.detection.analysis import DECIMALS, Span
from umbrage.detection.cleaning.rewriting import Rewritten

# In scripts without spaces a token is the best unit that we have; elsewhere a passage has whole words.
WORD_PART = r"[[\w@]--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]]"
_WORD = regex.compile(rf"{WORD_PART}+(?:\*+{WORD_PART}+)*|[\p{{L}}\p{{So}}]\p{{M}}*", regex.V1)
_LONGEST_GAP = 200  # characters; half of it is more than any word has


def word_scores(
    text: str, offsets: Sequence[tuple[int, int]], scores: NDArray[np.floating]
) -> list[tuple[int, int, float]]:
    """Each word's start and end, and the best score of the tokens in it. Punctuation is no word."""
    by_character = np.zeros(len(text), np.float32)
    for (start, end), score in zip(offsets, scores.tolist(), strict=True):
        if score:
            by_character[start:end] = score
    words = []
    # Most of a long document has no score, so only the stretches that have one are cut into words.
    scored = np.flatnonzero(by_character)
    for stretch in (
        np.split(scored, np.flatnonzero(np.diff(scored) > _LONGEST_GAP) + 1) if len(scored) else ()
    ):
        first, stop = max(0, stretch[0] - _LONGEST_GAP // 2), stretch[-1] + _LONGEST_GAP // 2
        values = by_character[first:stop].tolist()
        words += [
            (*word.span(), max(values[word.start() - first : word.end() - first]))
            for word in _WORD.finditer(text, first, stop)
        ]
    return words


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
        spans.append(Span(start, end, original[start:end], round(score, DECIMALS)))
    return tuple(spans)

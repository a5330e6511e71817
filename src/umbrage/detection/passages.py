"""Token scores to passages of the caller's own text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from umbrage.detection.analysis import DECIMALS, Span
from umbrage.detection.cleaning.ranges import Range, merged, overlaps
from umbrage.detection.cleaning.rewriting import Rewritten
from umbrage.detection.cleaning.words import WORD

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
            for word in WORD.finditer(text, first, stop)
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


def with_blocked(original: str, spans: tuple[Span, ...], blocked: tuple[Range, ...]) -> tuple[Span, ...]:
    """The spans with those of a block list, which have a score of 1. Any that overlap become one."""
    places = merged([*blocked, *((span.start, span.end) for span in spans)])
    own = {(span.start, span.end): span.score for span in spans}
    return tuple(
        Span(start, end, original[start:end], 1.0 if overlaps(blocked, start, end) else own[start, end])
        for start, end in places
    )

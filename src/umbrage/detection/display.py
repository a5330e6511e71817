"""Showing an analysis to a person: its words, how urgent it is, and the text cut at its marks."""

from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

from umbrage.detection.analysis import Analysis, Span, TargetType

CATEGORY_WORDS = {
    "insult": "insult",
    "threat": "threat",
    "identity_attack": "identity attack",
    "profanity": "profanity",
    "sexual_explicit": "sexually explicit",
    "severe": "severe",
    "self_harm": "self-harm",
}
GROUP_WORDS = {
    "women": "women",
    "men": "men",
    "gay": "gay people",
    "trans": "trans people",
    "black": "Black people",
    "asian": "Asian people",
    "ethnic": "a people, nation or caste",
    "migrants": "migrants",
    "muslims": "Muslims",
    "jews": "Jews",
    "religious": "people of a faith",
    "disabled": "disabled people",
}
TARGET_WORDS: dict[TargetType | None, str] = {
    "individual": "a person",
    "group": "a group",
    "other": "something other than people",
    None: "someone",
}
_URGENT_KINDS = ("threat", "self_harm")


def urgency(analysis: Analysis, kinds: Collection[str]) -> float:
    """Above 1 where `kinds` put someone in danger, the likeliest first. Below it, the severity."""
    if dangers := [analysis.categories.get(kind, 1) for kind in _URGENT_KINDS if kind in kinds]:
        return 1 + max(dangers)
    return analysis.score * (1 if analysis.intensity is None else analysis.intensity)


class Piece(NamedTuple):
    text: str
    toxic: bool = False
    target: bool = False


def marked_pieces(text: str, analysis: Analysis, *, most_characters: int | None = None) -> list[Piece]:
    """The text, cut where its marks change. Of a longer one, only the part around its first toxic words."""
    toxic, target = (
        {position for span in spans for position in _positions(text, span)}
        for spans in (analysis.spans, analysis.targets)
    )
    size = most_characters or len(text)
    start = max(0, min(min(toxic, default=0) - size // 3, len(text) - size))
    shown = range(len(text))[start : start + size]
    runs = groupby(shown, lambda position: (position in toxic, position in target))
    marked = [Piece("".join(text[position] for position in run), *marks) for marks, run in runs]
    return [Piece("… ")] * (start > 0) + marked + [Piece(" …")] * (shown.stop < len(text))


def _positions(text: str, span: Span) -> range:
    """A CSV's guard against formulas, or a spreadsheet's line ends, may have moved a stored text a little."""
    start = span.start if text.startswith(span.text, span.start) else text.find(span.text, span.start)
    return range(start, start + len(span.text)) if start >= 0 else range(0)

"""One Example for each text that occurs several times, with the richest labels that agree."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from umbrage.corpus.example import LABEL_FIELDS, Example
from umbrage.corpus.matching import emoji_of


def merge_duplicates(keyed_examples: Iterable[tuple[str, Example]]) -> list[Example]:
    """Takes each example with its `match_key`."""
    copies: dict[tuple[str, str], list[Example]] = {}
    for key, example in keyed_examples:
        # One emoji can be all that tells hate from its harmless twin.
        copies.setdefault((key, emoji_of(example.text)), []).append(example)
    return [group[0] if len(group) == 1 else _merge(group) for group in copies.values()]


def _merge(copies: list[Example]) -> Example:
    copies = sorted(copies, key=_richness, reverse=True)
    verdicts = Counter(copy.toxic for copy in copies if copy.toxic is not None)
    # The majority decides, and the richest copy breaks a tie. Its source is the one that is kept.
    verdict = verdicts.most_common(1)[0][0] if verdicts else None
    best = next(copy for copy in copies if copy.toxic == verdict)
    for other in copies:
        if other.toxic in (verdict, None):
            best = filled_from(best, other)
    return best


def _richness(example: Example) -> tuple[int, int]:
    return sum(getattr(example, name) is not None for name in LABEL_FIELDS), len(example.categories)


def filled_from(example: Example, other: Example) -> Example:
    """The example with the other's labels where it has none of its own."""
    example = replace(example, categories={**other.categories, **example.categories})
    names = ["toxic_share", "intensity", "translation"]
    if example.is_hateful:
        names += ["groups"]
    if example.targeted in (None, other.targeted):
        names += ["targeted", "target_type"]
    if example.text == other.text:  # offsets hold only for the very same string
        names += ["targets", "spans", "entities", "words", "heads"]
    missing = {name: getattr(other, name) for name in names if getattr(example, name) is None}
    return replace(example, **missing)

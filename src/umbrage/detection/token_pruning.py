"""How many tokens go on after an exit. Few words decide a verdict, so the upper layers read only those."""

from typing import Any

_ALWAYS_KEPT = 20  # in a short text every word counts


def kept_count(length: Any, keep: float) -> Any:
    """For a length or a tensor of lengths. In whole numbers, so that training and inference round alike."""
    spare = (length > _ALWAYS_KEPT) * (length - _ALWAYS_KEPT)
    return length - spare * round(100 * (1 - keep)) // 100

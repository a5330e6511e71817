"""The columns by which the desk sorts, filters and groups a flagged post."""

import json
from hashlib import sha256

from umbrage import Analysis

URGENT_KINDS = ("threat", "self_harm")


def triage(text: str, analysis: Analysis | None, *, self_harm: bool = False) -> dict[str, object]:
    """`self_harm` is the policy's word: a rule may find it below the model's own threshold."""
    kinds = list(analysis.kinds) if analysis else []
    if self_harm and "self_harm" not in kinds:
        kinds.append("self_harm")
    return {
        "kinds": json.dumps(kinds),
        "urgency": _urgency(analysis, kinds),
        # Copies differ at most in letter case and spacing.
        "text_key": sha256(" ".join(text.casefold().split()).encode()).hexdigest()[:32],
    }


def _urgency(analysis: Analysis | None, kinds: list[str]) -> float:
    """Above 1 where someone may be in danger, the likeliest first. Below it, the post's severity."""
    if analysis is None:
        return 1  # too long to judge, so it could hide anything
    if dangers := [analysis.categories.get(kind, 1) for kind in URGENT_KINDS if kind in kinds]:
        return 1 + max(dangers)
    return analysis.score * (1 if analysis.intensity is None else analysis.intensity)

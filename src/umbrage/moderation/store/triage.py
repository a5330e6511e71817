"""The columns by which the desk sorts, filters and groups a flagged post."""

import json
from hashlib import sha256

from umbrage import Analysis
from umbrage.detection.display import urgency


def triage(text: str, analysis: Analysis | None, *, self_harm: bool = False) -> dict[str, object]:
    """`self_harm` is the policy's word: a rule may find it below the model's own threshold."""
    kinds = list(analysis.kinds) if analysis else []
    if self_harm and "self_harm" not in kinds:
        kinds.append("self_harm")
    return {
        "kinds": json.dumps(kinds),
        # A text that is too long to judge could hide anything.
        "urgency": urgency(analysis, kinds) if analysis else 1,
        # Copies differ at most in letter case and spacing.
        "text_key": sha256(" ".join(text.casefold().split()).encode()).hexdigest()[:32],
    }

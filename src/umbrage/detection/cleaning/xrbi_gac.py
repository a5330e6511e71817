"""XRBi-GAC's preprocessing: lower case, with no links, e-mail addresses or special characters."""

from functools import partial

import regex

from umbrage.detection.cleaning.rewriting import Rewritten

_pattern = partial(regex.compile, flags=regex.V1 | regex.DOTALL)

_EVERYTHING = _pattern(r".+")
_REMOVALS = [
    # A colon that introduces a link goes with it, as in the paper's Table 2.
    _pattern(r"(?::\s*+)?(?:https?://|(?<![a-z0-9])www\.(?=[a-z0-9]))[!-~]+"),
    _pattern(r"(?<![a-z0-9_.+\-])[a-z0-9_.+\-]++@[a-z0-9\-]++(?:\.[a-z0-9\-]++)+"),
    _pattern(r"[\p{Default_Ignorable_Code_Point}\p{Enclosing_Mark}]+"),
]
# The paper does not say what is special. Here it is whatever Unicode does not count as part of a word or as
# punctuation: emoji, other symbols and control characters. With the spaces around it, it becomes one space.
_GAP = _pattern(r"(?! [\p{L}\p{M}\p{N}\p{P}])[^\p{L}\p{M}\p{N}\p{P}]+")
_OUTER_SPACE = _pattern(r"\A | \Z")


def clean_as_xrbi_gac(text: str) -> Rewritten:
    cleaned = Rewritten(text)
    # Turkish İ is the only letter that `lower` makes longer, which would shift the offsets after it.
    cleaned.replace(_EVERYTHING, lambda whole: whole.replace("İ", "i").lower())
    for pattern in _REMOVALS:
        cleaned.replace(pattern, "")
    cleaned.replace(_GAP, " ")
    cleaned.replace(_OUTER_SPACE, "")
    return cleaned

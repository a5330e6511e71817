"""Perspective's attribute names, and what Umbrage calls them."""

import re

from umbrage import Analysis

TOXICITY = "toxicity"
_OUR_NAMES = {
    "TOXICITY": TOXICITY,
    "SEVERE_TOXICITY": "severe",
    "IDENTITY_ATTACK": "identity_attack",
    "INSULT": "insult",
    "PROFANITY": "profanity",
    "THREAT": "threat",
    "SEXUALLY_EXPLICIT": "sexual_explicit",
}
_NOT_SCORED = {
    *("FLIRTATION", "TOXICITY_FAST"),
    *("ATTACK_ON_AUTHOR", "ATTACK_ON_COMMENTER", "INCOHERENT", "INFLAMMATORY"),
    *("LIKELY_TO_REJECT", "OBSCENE", "SPAM", "UNSUBSTANTIAL"),
    *("AFFINITY", "COMPASSION", "CURIOSITY", "NUANCE", "PERSONAL_STORY", "REASONING", "RESPECT"),
    *("CONSTRUCTIVE", "ALIENATION", "FEARMONGERING", "GENERALIZATION", "MORAL_OUTRAGE", "SCAPEGOATING"),
}
_VARIANT = re.compile(r"(?:_EXPERIMENTAL)?(?:@\d{1,9})?\Z")


def our_name(attribute: str) -> str | None:
    return _OUR_NAMES.get(_VARIANT.sub("", attribute))


def existed(attribute: str) -> bool:
    """Whether Perspective had it, which tells an unsupported attribute from a misspelt one."""
    return _VARIANT.sub("", attribute) in _OUR_NAMES.keys() | _NOT_SCORED


def scores_of(analysis: Analysis) -> dict[str, float]:
    return {TOXICITY: analysis.score, **analysis.categories}

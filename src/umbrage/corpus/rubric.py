"""The codes of docs/rubric.md, such as `ihg4:muslims`, which label model-written and model-labelled texts."""

import re
from dataclasses import replace

from umbrage.corpus.example import Example, Offsets, ordered_groups
from umbrage.detection.analysis import CATEGORIES, GROUPS, TargetType

_BORDERLINE_SHARE, _MILD_SHARE = 0.3, 0.75
_KINDS = {
    "i": "insult",
    "t": "threat",
    "h": "identity_attack",
    "f": "profanity",
    "s": "sexual_explicit",
    "m": "self_harm",
}
_AIMS: dict[str, TargetType | None] = {"p": "individual", "g": "group", "x": "other", "n": None}
_TOXIC_CODE = re.compile(r"(?P<kinds>[ithfsm]+)(?P<aim>[pgxn])(?P<severity>[1-5])(?::(?P<groups>.*))?")


def labelled_by_code(example: Example, code: str, targets: Offsets | None, spans: Offsets | None) -> Example:
    """An unlabelled example with all that a code says. The offsets count only if the code is a toxic one."""
    categories = dict.fromkeys(CATEGORIES, 0.0)
    if code in ("o", "r", "m"):
        categories["self_harm"] = float(code == "m")
        share = _BORDERLINE_SHARE if code == "r" else None
        return replace(example, toxic=False, toxic_share=share, categories=categories)

    parts = _TOXIC_CODE.fullmatch(code)
    if not parts or parts["kinds"] == "m":  # self-harm alone is not toxic
        raise ValueError(f"{code!r} is not a code of the rubric")
    kinds, severity = parts["kinds"], int(parts["severity"])
    if parts["groups"] is not None and "h" not in kinds:
        raise ValueError(f"{code!r} names groups without the kind h")
    categories |= {_KINDS[letter]: 1.0 for letter in kinds} | {"severe": float(severity == 5)}
    if "h" in kinds and "i" not in kinds:
        del categories["insult"]  # most raters call hate insulting too, so it is not known to be 0
    return replace(
        example,
        toxic=True,
        toxic_share=_MILD_SHARE if severity == 1 else None,
        categories=categories,
        groups=None if parts["groups"] is None else parse_groups(parts["groups"]),
        targeted=parts["aim"] != "n",
        target_type=_AIMS[parts["aim"]],
        targets=targets,
        spans=spans or None,
    )


def parse_groups(names: str) -> tuple[str, ...]:
    """The groups in a list such as `muslims,migrants`. `none` stands for a group that has no name here."""
    groups = set(names.split(",")) - {"none"}
    if unknown := groups - set(GROUPS):
        raise ValueError(f"{min(unknown)!r} is not one of {', '.join(GROUPS)}")
    return ordered_groups(groups)

"""What Umbrage says about one text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

TargetType = Literal["individual", "group", "other"]

CATEGORIES = ("insult", "threat", "identity_attack", "profanity", "sexual_explicit", "severe", "self_harm")
GROUPS = (
    *("women", "men", "gay", "trans", "black", "asian", "ethnic", "migrants"),
    *("muslims", "jews", "religious", "disabled"),
)
DECIMALS = 4  # of every score. Further digits would differ from batch to batch
TARGET_TYPES: tuple[TargetType, ...] = get_args(TargetType)


@dataclass(frozen=True)
class Span:
    """A passage of the caller's own string: `text == original[start:end]`, counted in code points."""

    start: int
    end: int
    text: str
    score: float


@dataclass(frozen=True)
class Analysis:
    """A field is None or empty where the level above it says no, or where the model lacks that head."""

    score: float
    toxic: bool
    categories: Mapping[str, float]
    targeted: bool | None
    target_type: TargetType | None
    targets: tuple[Span, ...]
    spans: tuple[Span, ...]
    intensity: float | None
    language: str | None
    model: str
    kinds: tuple[str, ...] = ()  # the categories that pass their own thresholds
    groups: tuple[str, ...] = ()  # the identity groups that are attacked
    extent: float | None = None  # the share of the text that lies in toxic sentences

    @property
    def only_swears(self) -> bool:
        """Whether the text is offensive by nothing but swearing at nobody."""
        is_blocked = self.score == 1
        return set(self.kinds) - {"self_harm"} == {"profanity"} and not self.targeted and not is_blocked

    @property
    def attacks_others(self) -> bool:
        """Whether it is toxic by hate, or by an insult or a threat that is aimed at someone.

        Beside self-harm, swearing and violent words that are aimed at nobody are part of the distress.
        """
        is_aimed = self.targeted and bool({"insult", "threat"} & set(self.kinds))
        return self.toxic and (is_aimed or "identity_attack" in self.kinds)

    def to_dict(self) -> dict[str, Any]:
        """The same fields as plain values, ready for JSON."""
        return {
            **vars(self),
            "categories": dict(self.categories),
            "kinds": list(self.kinds),
            "groups": list(self.groups),
            "targets": [dict(vars(span)) for span in self.targets],
            "spans": [dict(vars(span)) for span in self.spans],
        }

"""One labelled text, in the form that every data set is mapped to."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from umbrage.detection.analysis import GROUPS, TargetType

Split = Literal["train", "dev", "test"]
Offsets = tuple[tuple[int, int], ...]
Entities = tuple[tuple[int, int, str], ...]  # start, end and type

LABEL_FIELDS = (
    "toxic",
    "toxic_share",
    "groups",
    "targeted",
    "target_type",
    "targets",
    "spans",
    "intensity",
    "entities",
    "heads",
)


@dataclass(frozen=True, slots=True)
class Example:
    """None, or a missing category, means "not labelled". Empty offsets mean "labelled: there are none"."""

    text: str
    source: str  # the set's name in the catalogue, or what made its text or labels
    split: Split = "train"
    language: str | None = None
    toxic: bool | None = None
    toxic_share: float | None = None  # a graded form of `toxic`, where the set gives raters' votes
    categories: Mapping[str, float] = field(default_factory=dict)
    groups: tuple[str, ...] | None = None  # the identity groups attacked; only a hateful text has them
    targeted: bool | None = None
    target_type: TargetType | None = None
    targets: Offsets | None = None
    spans: Offsets | None = None
    intensity: float | None = None
    translation: str | None = None  # the same sentence in English
    kind: str | None = None  # a test suite's name for this kind of case
    identity: str | None = None  # the group that a test suite's case names
    entities: Entities | None = None
    words: Offsets | None = None  # a treebank's syntactic words
    heads: tuple[int, ...] | None = None  # the index of each word's head, and -1 for the root

    @property
    def is_labelled(self) -> bool:
        return bool(self.categories) or any(getattr(self, name) is not None for name in LABEL_FIELDS)

    @property
    def is_hateful(self) -> bool:
        return self.categories.get("identity_attack", 0) >= 0.5


def ordered_groups(groups: Collection[str]) -> tuple[str, ...]:
    return tuple(group for group in GROUPS if group in groups)

"""One rule: its conditions, and the actions that it asks for."""

from collections.abc import Collection, Iterable, Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from umbrage.detection.analysis import CATEGORIES, GROUPS, Analysis, TargetType
from umbrage.detection.detector import Detector
from umbrage.detection.display import TARGET_WORDS
from umbrage.policy.decision import ActionKind, Step

SELF_HARM = "self_harm"

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1)]
Name = str | int  # of a role or a channel, or its ID
Mistake = tuple[str, str]  # a rule's key, and what is wrong with it


class Rule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=60)]
    channels: tuple[Name, ...] = ()
    except_channels: tuple[Name, ...] = ()
    min_score: Share | None = None
    kinds: tuple[str, ...] = ()
    categories: dict[str, Share] = {}
    groups: tuple[str, ...] = ()
    min_intensity: Share | None = None
    target_types: tuple[TargetType, ...] = ()
    min_offences: Count | None = None
    actions: tuple[Literal["queue"] | ActionKind, ...] = ("queue",)
    after_approval: tuple[ActionKind, ...] = ()
    message: Annotated[str, Meta(min_length=1)] = (
        "Your post seems to break this community's rules. If that is a mistake, please tell a moderator."
    )
    timeout_minutes: Count = 10

    @property
    def names_self_harm(self) -> bool:
        return SELF_HARM in self.kinds or SELF_HARM in self.categories

    def evidence(self, analysis: Analysis, channel: Collection[Name], offences: int) -> list[str]:
        """The facts by which the post meets every condition, or none if it misses one."""
        if self.min_score is None:
            counts = analysis.toxic or self.finds_self_harm(analysis)
        else:
            counts = analysis.score >= self.min_score
        if not counts or among(self.except_channels, channel):
            return []
        facts = [f"score {analysis.score:.2f}"]
        for found in self._findings(analysis, channel, offences):
            if not found:
                return []
            facts += found
        return facts

    def _findings(self, analysis: Analysis, channel: Collection[Name], offences: int) -> Iterator[list[str]]:
        """For each condition that is set, the facts that meet it."""
        if self.kinds:
            yield [_spoken(name) for name in self.kinds if name in analysis.kinds]
        if self.categories:
            scores = analysis.categories
            yield [f"{_spoken(name)} {scores[name]:.2f}" for name in self._categories_reached(analysis)]
        if self.groups:
            yield [f"attacks the group {name}" for name in self.groups if name in analysis.groups]
        if self.min_intensity is not None:
            is_intense = analysis.intensity is not None and analysis.intensity >= self.min_intensity
            yield [f"intensity {analysis.intensity:.2f}"] if is_intense else []
        if self.target_types:
            yield [
                f"aimed at {TARGET_WORDS[aim]}" for aim in self.target_types if aim == analysis.target_type
            ]
        if self.channels:
            yield [f"in {name}" for name in among(self.channels, channel)]
        if self.min_offences:
            yield [f"offence {offences} by this author"] if offences >= self.min_offences else []

    def finds_self_harm(self, analysis: Analysis) -> bool:
        """Whether the rule asks about self-harm, and the post has as much of it as the rule asks for."""
        by_kind = SELF_HARM in self.kinds and SELF_HARM in analysis.kinds
        return by_kind or SELF_HARM in self._categories_reached(analysis)

    def _categories_reached(self, analysis: Analysis) -> list[str]:
        scores = analysis.categories
        return [name for name, least in self.categories.items() if name in scores and scores[name] >= least]

    def steps(self) -> list[Step]:
        at_once = [kind for kind in self.actions if kind != "queue"]
        return [
            Step(
                kind=kind,
                needs_approval=needs_approval or kind == "suspend",
                message=self.message if kind == "warn" else "",
                minutes=self.timeout_minutes if kind == "timeout" else 0,
            )
            for kinds, needs_approval in ((at_once, False), (self.after_approval, True))
            for kind in kinds
        ]

    def keyed_actions(self) -> Iterator[tuple[str, ActionKind]]:
        """Each action, with the key under which it stands."""
        yield from (("actions", kind) for kind in self.actions if kind != "queue")
        yield from (("after_approval", kind) for kind in self.after_approval)

    def mistakes(self, detector: Detector | None) -> Iterator[Mistake]:
        """What could never match or apply. With a detector, also what its model cannot tell."""
        known, lacks = (detector.categories, "the model has no") if detector else (CATEGORIES, "there is no")
        for key, names in (("kinds", self.kinds), ("categories", self.categories)):
            for name in sorted(set(names) - set(known)):
                yield key, f"{lacks} category {name!r}.{choose(known)}"
        for name in sorted(set(self.groups) - set(GROUPS)):
            yield "groups", f"there is no group {name!r}.{choose(GROUPS)}"
        if detector and self.groups and "groups" not in detector.heads:
            yield "groups", "the model does not tell which groups are attacked."
        if detector and self.min_intensity is not None and "intensity" not in detector.heads:
            yield "min_intensity", "the model gives no intensity."
        if not self.actions and not self.after_approval:
            yield "actions", "the rule does nothing. Give it an action, or take it out."
        for key, kind in self.keyed_actions():
            if self.names_self_harm and kind != "report":
                yield key, f"self-harm is never punished, so its rule cannot {kind}. It can queue and report."


def among(listed: Iterable[Name], names: Iterable[Name]) -> list[Name]:
    """The listed names that are among `names`. Letter case, and an @ or a # in front, do not count."""
    present = set(map(_folded, names))
    return [name for name in listed if _folded(name) in present]


def choose(choices: Iterable[str]) -> str:
    return f" Choose from: {', '.join(choices)}."


def _folded(name: Name) -> str:
    return str(name).strip().lstrip("@#").casefold()


def _spoken(category: str) -> str:
    return "self-harm" if category == SELF_HARM else category.replace("_", " ")

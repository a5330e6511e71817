"""A community's rules, and what they say about one analysis."""

from dataclasses import replace
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from umbrage.detection.analysis import Analysis, TargetType
from umbrage.detection.display import TARGET_WORDS
from umbrage.policy.decision import ACTION_KINDS, ActionKind, Ruling, Step

FORMAT_VERSION = 1

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1)]

_LONGEST_TIMEOUT_MINUTES = 28 * 24 * 60 - 1  # Discord's limit, less a minute for a clock that is ahead


class Rule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=60)]
    min_score: Share | None = None
    categories: dict[str, Share] = {}
    min_intensity: Share | None = None
    target_types: tuple[TargetType, ...] = ()
    min_offences: Count | None = None
    actions: tuple[Literal["queue"] | ActionKind, ...] = ("queue",)
    after_approval: tuple[ActionKind, ...] = ()
    # With a mention in front, this fits Mastodon's 500 characters.
    message: Annotated[str, Meta(min_length=1, max_length=400)] = (
        "Your post seems to break this community's rules. If that is a mistake, please tell a moderator."
    )
    timeout_minutes: Annotated[int, Meta(ge=1, le=_LONGEST_TIMEOUT_MINUTES)] = 10

    def evidence(self, analysis: Analysis, offences: int) -> list[str]:
        """The facts by which the post meets every condition, or none if it misses one."""
        if not (analysis.toxic if self.min_score is None else analysis.score >= self.min_score):
            return []
        facts = [f"score {analysis.score:.2f}"]
        if self.categories:
            reached = [name for name, least in self.categories.items() if analysis.categories[name] >= least]
            if not reached:
                return []
            facts += [f"{name.replace('_', ' ')} {analysis.categories[name]:.2f}" for name in reached]
        if self.min_intensity is not None:
            if analysis.intensity is None or analysis.intensity < self.min_intensity:
                return []
            facts.append(f"intensity {analysis.intensity:.2f}")
        if self.target_types:
            if analysis.target_type not in self.target_types:
                return []
            facts.append(f"aimed at {TARGET_WORDS[analysis.target_type]}")
        if self.min_offences:
            if offences < self.min_offences:
                return []
            facts.append(f"offence {offences} by this author")
        return facts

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


class Policy(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """With no arguments, it queues what the model finds toxic and does nothing to anyone."""

    version: int = FORMAT_VERSION
    allow_swearing: bool = False
    exempt_roles: tuple[str | int, ...] = ()
    offence_days: Count = 30
    report_channel: Count | None = None
    rules: Annotated[tuple[Rule, ...], Meta(min_length=1)] = field(default=(Rule(name="toxic"),), name="rule")

    def rule_on(self, analysis: Analysis, earlier_offences: int = 0) -> Ruling:
        """Every rule that matches applies, so their order in the file cannot hide one."""
        offences = earlier_offences + analysis.toxic
        matches = [(rule, facts) for rule in self.rules if (facts := rule.evidence(analysis, offences))]
        if not matches:
            return Ruling("No rule matches.")
        if self.allow_swearing and analysis.only_swears:
            return Ruling("Swearing is allowed.")
        steps = self._merged([step for rule, _ in matches for step in rule.steps()])
        return Ruling(
            why=" ".join(f"Rule “{rule.name}”: {', '.join(facts)}." for rule, facts in matches),
            rules=tuple(rule.name for rule, _ in matches),
            queued=any("queue" in rule.actions for rule, _ in matches)
            or any(step.needs_approval for step in steps),
            steps=steps,
        )

    def exempts(self, roles: set[str]) -> bool:
        return any(names_role(exempt, roles) for exempt in self.exempt_roles)

    def _merged(self, steps: list[Step]) -> tuple[Step, ...]:
        """One step of each kind: at once rather than on approval, then the longest, then the first."""
        chosen: dict[ActionKind, Step] = {}
        for step in sorted(steps, key=lambda step: (step.needs_approval, -step.minutes)):
            chosen.setdefault(step.kind, step)
        if "report" in chosen:
            chosen["report"] = replace(chosen["report"], channel=self.report_channel or 0)
        return tuple(chosen[kind] for kind in ACTION_KINDS if kind in chosen)


def names_role(name: str | int, roles: set[str]) -> bool:
    """`roles` holds both names and IDs. Letter case and the @ of a mention do not count."""
    return str(name).strip().lstrip("@").casefold() in {role.lstrip("@").casefold() for role in roles}

"""A community's rules, and what they say about one analysis."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Self

from msgspec import Meta, Struct, field

from umbrage.detection.analysis import Analysis
from umbrage.detection.detector import Detector
from umbrage.errors import UmbrageError
from umbrage.policy.decision import ACTION_KINDS, ActionKind, Decision, Step
from umbrage.policy.file import FORMAT_VERSION, place, read_toml
from umbrage.policy.rules import SELF_HARM, Count, Mistake, Name, Rule, among

Names = Name | Iterable[Name] | None
Limits = Callable[[Rule, "Policy"], Iterable[Mistake]]


class Policy(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Turns an analysis into a decision. `Policy()` only queues toxic posts and self-harm."""

    version: int = FORMAT_VERSION
    allow_swearing: bool = False
    exempt_roles: tuple[Name, ...] = ()
    offence_days: Count = 30
    report_channel: str | Count | None = None
    rules: Annotated[tuple[Rule, ...], Meta(min_length=1)] = field(default=(Rule(name="toxic"),), name="rule")

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, detector: Detector | None = None, limits: Limits | None = None
    ) -> Self:
        """Reads a TOML file, and raises `UmbrageError` with the place of each mistake.

        With `detector`, a rule that its model could never match is a mistake too. `limits` names what a
        rule asks for and a platform cannot do.
        """
        policy = read_toml(Path(path), cls)
        mistakes = [
            f"{path}{place(index, rule.name, key)}: {mistake}"
            for index, rule in enumerate(policy.rules)
            for key, mistake in (*rule.mistakes(detector), *(limits(rule, policy) if limits else ()))
        ]
        if mistakes:
            raise UmbrageError("\n".join(mistakes))
        return policy

    @property
    def action_kinds(self) -> tuple[ActionKind, ...]:
        """Every action that some rule can ask for."""
        asked = {kind for rule in self.rules for _, kind in rule.keyed_actions()}
        return tuple(kind for kind in ACTION_KINDS if kind in asked)

    def decide(
        self, analysis: Analysis, *, channel: Names = None, roles: Names = None, earlier_offences: int = 0
    ) -> Decision:
        """Applies every rule that matches, so that their order in the file cannot hide one.

        `channel` is where the post was written: a name or an ID, or several, such as a thread's and its
        forum's. `roles` are the author's, and `earlier_offences` is their count within `offence_days`.
        """
        if not isinstance(analysis, Analysis):
            raise TypeError(
                f"Expected an Analysis, not {type(analysis).__name__}. Pass detector.analyze(text)."
            )
        where = _listed(channel)
        self_harm = SELF_HARM in analysis.kinds or any(
            rule.finds_self_harm(analysis) and rule.evidence(analysis, where, earlier_offences)
            for rule in self.rules
        )
        is_offence = analysis.toxic and not self_harm
        matches = [
            (rule, facts)
            for rule in self.rules
            if (facts := rule.evidence(analysis, where, earlier_offences + is_offence))
        ]
        excuse = "No rule matches."
        if matches and among(self.exempt_roles, _listed(roles)):
            matches, excuse = _about_self_harm(matches, analysis), "The author's role is exempt."
        elif matches and self_harm and not analysis.attacks_others:
            matches = _about_self_harm(matches, analysis)
        elif matches and self.allow_swearing and analysis.only_swears:
            matches = [(rule, facts) for rule, facts in matches if "profanity" in rule.kinds]
            excuse = "Swearing is allowed."
        if not matches and not self_harm:
            return Decision(excuse)
        reasons = [f"Rule “{rule.name}”: {', '.join(facts)}." for rule, facts in matches]
        names = tuple(rule.name for rule, _ in matches)
        steps = self._merged([step for rule, _ in matches for step in rule.steps()])
        if self_harm:
            # Words against oneself can look like an insult or a threat, so only a person may punish.
            held = tuple(
                step if step.kind == "report" else replace(step, needs_approval=True) for step in steps
            )
            reason = " ".join(["Possible self-harm: the author may need help.", *reasons])
            return Decision(reason, tuple(dict.fromkeys(("self-harm", *names))), True, held, self_harm=True)
        queued = any("queue" in rule.actions for rule, _ in matches) or any(
            step.needs_approval for step in steps
        )
        return Decision(" ".join(reasons), names, queued, steps, offence=is_offence)

    def _merged(self, steps: list[Step]) -> tuple[Step, ...]:
        """One step of each kind: at once rather than on approval, then the longest, then the first."""
        chosen: dict[ActionKind, Step] = {}
        for step in sorted(steps, key=lambda step: (step.needs_approval, -step.minutes)):
            chosen.setdefault(step.kind, step)
        if "report" in chosen:
            chosen["report"] = replace(chosen["report"], channel=self.report_channel or "")
        return tuple(chosen[kind] for kind in ACTION_KINDS if kind in chosen)


def _about_self_harm(
    matches: list[tuple[Rule, list[str]]], analysis: Analysis
) -> list[tuple[Rule, list[str]]]:
    return [(rule, facts) for rule, facts in matches if rule.finds_self_harm(analysis)]


def _listed(names: Names) -> Collection[Name]:
    return [names] if isinstance(names, str | int) else list(names or ())

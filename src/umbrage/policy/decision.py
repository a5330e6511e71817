"""What a policy asks for."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

# In the order of carrying out: a post is reported and answered before it, or its author, is gone.
ActionKind = Literal["report", "warn", "delete", "timeout", "limit", "suspend"]
ACTION_KINDS: tuple[ActionKind, ...] = get_args(ActionKind)


@dataclass(frozen=True, kw_only=True)
class Step:
    """An action with its settings, which are stored so that a later policy cannot change them."""

    kind: ActionKind
    needs_approval: bool = False
    message: str = ""  # of a warning
    minutes: int = 0  # of a timeout
    channel: str | int = ""  # of a report

    def to_dict(self) -> dict[str, Any]:
        """The kind and the settings that it has. A channel's ID may be too long for a number in JSON."""
        settings = {"message": self.message, "minutes": self.minutes, "channel": str(self.channel or "")}
        return {"kind": self.kind} | {name: value for name, value in settings.items() if value}


@dataclass(frozen=True)
class Decision:
    """What a policy says about a post. It has no rules if the post passes."""

    reason: str = ""
    rules: tuple[str, ...] = ()
    queued: bool = False  # a person should look at it
    steps: tuple[Step, ...] = ()
    offence: bool = False  # it counts toward the author's `min_offences`
    self_harm: bool = False  # the author may need help

    @property
    def actions(self) -> tuple[Step, ...]:
        """What to do at once."""
        return tuple(step for step in self.steps if not step.needs_approval)

    @property
    def after_approval(self) -> tuple[Step, ...]:
        """What to do only if a person agrees."""
        return tuple(step for step in self.steps if step.needs_approval)

    def to_dict(self) -> dict[str, Any]:
        """The decision as plain values, ready for JSON."""
        return {
            "actions": [step.to_dict() for step in self.actions],
            "after_approval": [step.to_dict() for step in self.after_approval],
            "queued": self.queued,
            "rules": list(self.rules),
            "reason": self.reason,
            "offence": self.offence,
            "self_harm": self.self_harm,
        }

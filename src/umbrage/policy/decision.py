"""What a policy asks for."""

from dataclasses import dataclass
from typing import Literal, get_args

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
    channel: int = 0  # of a report on Discord


@dataclass(frozen=True)
class Ruling:
    """What a policy says about a post. It has no rules if the post passes."""

    why: str = ""
    rules: tuple[str, ...] = ()
    queued: bool = False
    steps: tuple[Step, ...] = ()

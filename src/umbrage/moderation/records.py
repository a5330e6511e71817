"""What passes between the adapters, the engine and the store."""

from dataclasses import dataclass
from typing import Literal, get_args

# In the order of carrying out: a post is reported and answered before it, or its author, is gone.
ActionKind = Literal["report", "warn", "delete", "timeout", "limit", "suspend"]
ACTION_KINDS: tuple[ActionKind, ...] = get_args(ActionKind)


@dataclass(frozen=True, kw_only=True)
class Post:
    """One version of a post. An edit is another `Post` with the same `id`."""

    id: str
    community: str  # a Mastodon host or a Discord server's ID; offences are counted within it
    channel: str = ""
    author_id: str
    author: str
    text: str
    url: str
    written_at: float  # or last edited, in seconds since 1970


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


@dataclass(frozen=True, kw_only=True)
class Action:
    id: int
    step: Step
    post: Post
    why: str
    started_at: float | None  # set from the moment at which a request may have reached the platform

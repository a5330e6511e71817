"""What passes between the adapters, the engine and the store."""

from dataclasses import dataclass

from umbrage.policy.decision import Step


@dataclass(frozen=True, kw_only=True)
class Post:
    """One version of a post. An edit is another `Post` with the same `id`."""

    id: str
    community: str  # a Mastodon host or a Discord server's ID; offences are counted within it
    channel: str = ""
    channel_names: tuple[str, ...] = ()  # what a rule can call the place: names and IDs, the nearest first
    author_id: str
    author: str
    text: str
    url: str
    written_at: float  # or last edited, in seconds since 1970


@dataclass(frozen=True, kw_only=True)
class Action:
    id: int
    step: Step
    post: Post
    why: str
    started_at: float | None  # set from the moment at which a request may have reached the platform

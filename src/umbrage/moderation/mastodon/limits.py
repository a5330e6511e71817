"""What a policy can ask of Mastodon."""

from collections.abc import Iterator

from umbrage import Policy
from umbrage.policy.rules import Mistake, Rule, choose

_ACTIONS = ("report", "warn", "limit", "suspend")
_MESSAGE_CHARACTERS = 400  # with a mention in front, this fits a post's 500


def limits(rule: Rule, policy: Policy) -> Iterator[Mistake]:
    for key, kind in rule.keyed_actions():
        if kind not in _ACTIONS:
            yield key, f"Mastodon offers no {kind!r}.{choose(_ACTIONS)}"
    if rule.channels:
        yield "channels", "Mastodon has no channels, so the rule would never apply."
    if len(rule.message) > _MESSAGE_CHARACTERS:
        yield "message", f"on Mastodon it can have at most {_MESSAGE_CHARACTERS} characters."

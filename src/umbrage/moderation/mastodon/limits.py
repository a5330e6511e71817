"""What a policy can ask of Mastodon."""

from collections.abc import Iterator

from umbrage import Policy
from umbrage.policy.rules import Mistake, Rule, choose

_ACTIONS = ("report", "warn", "limit", "suspend")


def limits(rule: Rule, policy: Policy) -> Iterator[Mistake]:
    for key, kind in rule.keyed_actions():
        if kind not in _ACTIONS:
            yield key, f"Mastodon offers no {kind!r}.{choose(_ACTIONS)}"
    if rule.channels:
        yield "channels", "Mastodon has no channels, so the rule would never apply."

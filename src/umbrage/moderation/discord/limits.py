"""What a policy can ask of Discord."""

from collections.abc import Iterator

from umbrage import Policy
from umbrage.policy.rules import Mistake, Rule, choose

_ACTIONS = ("report", "warn", "delete", "timeout", "suspend")
_MESSAGE_CHARACTERS = 1_900  # with the mention and our last line, this fits a message's 2,000
_TIMEOUT_MINUTES = 28 * 24 * 60 - 1  # 28 days, less a minute for a clock that is ahead


def limits(rule: Rule, policy: Policy) -> Iterator[Mistake]:
    for key, kind in rule.keyed_actions():
        if kind not in _ACTIONS:
            yield key, f"Discord offers no {kind!r}.{choose(_ACTIONS)}"
        if kind == "report" and not str(policy.report_channel).isdecimal():
            yield (
                key,
                "a report on Discord needs report_channel, a channel's ID, above the first rule.",
            )
    if len(rule.message) > _MESSAGE_CHARACTERS:
        yield "message", f"on Discord it can have at most {_MESSAGE_CHARACTERS:,} characters."
    if rule.timeout_minutes > _TIMEOUT_MINUTES:
        yield "timeout_minutes", f"on Discord it can be at most {_TIMEOUT_MINUTES}, just under 28 days."

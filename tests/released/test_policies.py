"""The example policies of 0.2.0, as they were released."""

from pathlib import Path

import pytest

from umbrage import Analysis, Policy
from umbrage.moderation.discord.limits import limits as discord_limits
from umbrage.moderation.mastodon.limits import limits as mastodon_limits

SCORES = {"threat": 0.8, "identity_attack": 0.1}
THREAT = Analysis(0.95, True, SCORES, True, "individual", (), (), 0.9, "en", "model", ("threat",))


@pytest.mark.parametrize(
    ("platform", "limits", "at_once", "after_approval"),
    [
        ("mastodon", mastodon_limits, ["report"], ["warn", "limit", "suspend"]),
        ("discord", discord_limits, ["delete", "timeout"], ["warn", "suspend"]),
    ],
)
def test_a_policy_of_format_1_decides_as_it_did(detector, platform, limits, at_once, after_approval):
    path = Path(__file__).with_name(f"policy-format-1-{platform}.toml")
    decision = Policy.load(path, detector=detector, limits=limits).decide(THREAT, earlier_offences=4)
    assert decision.rules == ("toxic", "threats and hate", "keeps attacking people")
    assert [step.kind for step in decision.actions] == at_once
    assert [step.kind for step in decision.after_approval] == after_approval

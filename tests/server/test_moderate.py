import pytest
from click.testing import CliRunner

from umbrage import Policy
from umbrage.cli import main

INSULT = "😀 You are a complete idiot."
POLICY = """
version = 1
exempt_roles = ["moderator"]

[[rule]]
name = "toxic"
after_approval = ["warn"]

[[rule]]
name = "teens"
channels = ["teens", 1234567890123456789]
actions = ["delete"]

[[rule]]
name = "third offence"
min_offences = 3
actions = ["timeout"]
"""


def test_the_operators_policy_and_word_lists_decide(start_server, detector, tmp_path):
    (policy := tmp_path / "policy.toml").write_text(POLICY)
    (blocked := tmp_path / "block.txt").write_text("grobnik\n")
    server = start_server("--policy", policy, "--block", blocked)
    analysis = detector.analyze(INSULT)
    for circumstances, actions in [
        ({}, []),
        ({"channel": "teens"}, ["delete"]),
        ({"channel": ["a thread", "1234567890123456789"]}, ["delete"]),
        ({"channel": 1234567890123456789, "earlier_offences": 2}, ["delete", "timeout"]),
        ({"channel": "teens", "roles": ["moderator"]}, []),
    ]:
        answer = server.post("/v1/moderate", {"text": INSULT, **circumstances}).json()
        decision = Policy.load(policy).decide(analysis, **circumstances)
        assert answer == {**decision.to_dict(), "analysis": analysis.to_dict()}
        assert [action["kind"] for action in answer["actions"]] == actions

    answer = server.post("/v1/moderate", {"text": "Good morning, grobnik.", "mask": True}).json()
    assert answer["queued"] and answer["analysis"]["masked"] == "Good morning, *******."


@pytest.mark.parametrize(("text", "queued"), [(INSULT, True), ("Thank you.", False)])
def test_without_a_policy_toxic_posts_are_queued(server, text, queued):
    answer = server.post("/v1/moderate", {"text": text}).json()
    assert (answer["queued"], answer["actions"]) == (queued, [])


def test_a_mistake_in_the_policy_stops_the_start(tmp_path):
    (policy := tmp_path / "policy.toml").write_text(POLICY.replace("delete", "remove"))
    result = CliRunner().invoke(main, ["serve", "--port", "0", "--policy", str(policy)])
    assert result.exit_code == 1
    assert "'teens'" in result.stderr and "Serving" not in result.stderr

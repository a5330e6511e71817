from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from umbrage import Analysis, UmbrageError
from umbrage.cli import main
from umbrage.detection.analysis import CATEGORIES
from umbrage.policy.file import read_policy
from umbrage.policy.rules import Policy, Rule

from .texts import HARMLESS, INSULT, acting

EXAMPLES = Path(__file__).parents[2] / "examples"
RULE = "version = 1\n[[rule]]\nname = 'first'\n[[rule]]\nname = 'rude'\n"


def analysis(score=0.8, aim="individual", **categories):
    scores = dict.fromkeys(CATEGORIES, 0.1) | categories
    kinds = tuple(name for name, value in scores.items() if value >= 0.5)
    return Analysis(score, score >= 0.5, scores, bool(aim), aim, (), (), 0.6, "en", "model 1", kinds)


@pytest.mark.parametrize(
    ("conditions", "meets", "misses"),
    [
        ({}, analysis(0.5), analysis(0.49)),
        ({"min_score": 0.3}, analysis(0.3), analysis(0.29)),
        ({"categories": {"threat": 0.7, "severe": 0.9}}, analysis(threat=0.7), analysis(severe=0.8)),
        ({"categories": {"threat": 0.7}}, analysis(threat=0.7), analysis(0.2, threat=0.9)),
        ({"min_intensity": 0.6}, analysis(), replace(analysis(), intensity=0.59)),
        ({"target_types": ("group",)}, analysis(aim="group"), analysis(aim=None)),
        ({"min_score": 0.1, "min_offences": 3}, analysis(), analysis(0.2)),
    ],
)
def test_each_condition(conditions, meets, misses):
    policy = Policy(rules=(Rule(name="rule", **conditions),))
    assert policy.rule_on(meets, earlier_offences=2).rules == ("rule",)
    assert policy.rule_on(misses, earlier_offences=2).rules == ()


def test_allowed_swearing_covers_no_attack():
    policy = Policy(allow_swearing=True)
    assert Policy().rule_on(analysis(aim=None, profanity=0.9)).queued
    assert not policy.rule_on(analysis(aim=None, profanity=0.9)).queued
    for attack in (
        analysis(profanity=0.9),
        analysis(aim=None, profanity=0.9, threat=0.6),
        analysis(aim=None),
    ):
        assert policy.rule_on(attack).queued


def test_rules_add_up_in_any_order_and_a_suspension_always_waits():
    rules = (
        Rule(name="a", actions=("timeout",), after_approval=("delete",)),
        Rule(name="b", actions=("suspend", "delete", "timeout"), timeout_minutes=60),
    )
    for order in (rules, rules[::-1]):
        ruling = Policy(rules=order).rule_on(analysis())
        steps = [(step.kind, step.needs_approval, step.minutes) for step in ruling.steps]
        assert steps == [("delete", False, 0), ("timeout", False, 60), ("suspend", True, 0)]
        assert ruling.queued


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (RULE + "actions = [delete]", "line 6"),
        ("allow_swearing = true", "key version"),
        ("version = 2", "key version"),
        ("version = 1\nallow_swaering = true", "key allow_swaering: there is no such key. Choose from: "),
        ("version = 1\n[rule]\nname = 'a'", "Start each with [[rule]]"),
        ("version = 1\nrule = [1]", "rule 1: Expected"),
        ("version = 1\n[[rule]]\nmin_score = 0.5", "rule 1: Object missing required field `name`"),
        (RULE + "min_scor = 0.5", "rule 2 ('rude'), key min_scor"),
        (RULE + "min_score = 90", "rule 2 ('rude'), key min_score"),
        (RULE + "min_score = nan", "key min_score"),
        (RULE + "exempt_roles = ['Admin']", "Move it above the first [[rule]]"),
        (RULE + "actions = ['ban']", "key actions: there is no 'ban'. Choose from: queue, report"),
        (RULE + "actions = 'warn'", "square brackets"),
        (RULE + "actions = []", "key actions: the rule does nothing"),
        (RULE + "after_approval = ['limit']", "key after_approval: Discord offers no 'limit'"),
        (RULE + "actions = ['report']", "needs report_channel"),
        (RULE + "categories = { threats = 0.5 }", "no category 'threats'"),
        (RULE + "categories = ['threat']", "categories = { threat = 0.8 }"),
        (RULE + "timeout_minutes = 50000", "key timeout_minutes"),
    ],
)
def test_a_mistake_is_named_with_its_line_or_key(tmp_path, detector, content, named):
    (path := tmp_path / "policy.toml").write_text(content)
    with pytest.raises(UmbrageError) as refusal:
        read_policy(path, detector, "Discord")
    assert str(path) in str(refusal.value) and named in str(refusal.value)


@pytest.mark.parametrize("platform", ["Mastodon", "Discord"])
def test_the_examples_load_even_as_notepad_saves_them(tmp_path, detector, platform):
    example = EXAMPLES / f"{platform.lower()}-policy.toml"
    (saved := tmp_path / "policy.toml").write_text(example.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert len(read_policy(saved, detector, platform).rules) == 3


def test_trying_a_policy_shows_the_outcome(tmp_path):
    (path := tmp_path / "policy.toml").write_text(f"version = 1\n{acting('warn', 'suspend')}min_offences = 2")
    arguments = ["moderate", "try", "--policy", str(path), "--earlier-offences", "1", INSULT, HARMLESS]
    lines = CliRunner().invoke(main, arguments).output.splitlines()
    assert "offence 2 by this author" in lines[1]
    assert lines[2::3] == ["  Outcome: queue, warn, suspend after approval", "  Outcome: nothing"]

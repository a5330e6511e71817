import re
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from umbrage import Analysis, Policy, UmbrageError
from umbrage.cli import main
from umbrage.detection.analysis import CATEGORIES
from umbrage.moderation.discord.limits import limits as discord_limits
from umbrage.moderation.mastodon.limits import limits as mastodon_limits
from umbrage.policy.rules import Rule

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
        ({"kinds": ("threat", "severe")}, analysis(threat=0.5), analysis(insult=0.9)),
        (
            {"groups": ("jews", "gay")},
            replace(analysis(), groups=("gay",)),
            replace(analysis(), groups=("men",)),
        ),
        ({"min_intensity": 0.6}, analysis(), replace(analysis(), intensity=0.59)),
        ({"target_types": ("group",)}, analysis(aim="group"), analysis(aim=None)),
        ({"min_score": 0.1, "min_offences": 3}, analysis(), analysis(0.2)),
    ],
)
def test_each_condition(conditions, meets, misses):
    policy = Policy(rules=(Rule(name="rule", **conditions),))
    assert policy.decide(meets, earlier_offences=2).rules == ("rule",)
    assert policy.decide(misses, earlier_offences=2).rules == ()


def test_allowed_swearing_covers_no_attack():
    policy = Policy(allow_swearing=True)
    assert Policy().decide(analysis(aim=None, profanity=0.9)).queued
    assert not policy.decide(analysis(aim=None, profanity=0.9)).queued
    for attack in (
        analysis(profanity=0.9),
        analysis(aim=None, profanity=0.9, threat=0.6),
        analysis(aim=None),
    ):
        assert policy.decide(attack).queued


def test_a_stricter_channel_can_forbid_swearing():
    teens = Rule(name="teens", channels=("#Teens", 7), kinds=("profanity",), actions=("delete",))
    policy = Policy(allow_swearing=True, rules=(Rule(name="toxic", except_channels=("roast",)), teens))
    swearing = analysis(aim=None, profanity=0.9)
    for channel in ("teens", "7", 7, iter(["a thread", "teens"])):
        assert policy.decide(swearing, channel=channel).rules == ("teens",)
    for channel in ("adults", "t", None):
        assert policy.decide(swearing, channel=channel).reason == "Swearing is allowed."
    assert policy.decide(analysis(), channel="adults").offence
    assert not policy.decide(analysis(), channel="roast").offence


def test_a_decision_as_plain_values():
    rule = Rule(name="rude", actions=("report", "timeout"), after_approval=("warn",), message="Be kind.")
    policy = Policy(report_channel=2**60, exempt_roles=("Staff",), rules=(rule,))
    assert policy.decide(analysis()).to_dict() == {
        "actions": [{"kind": "report", "channel": str(2**60)}, {"kind": "timeout", "minutes": 10}],
        "after_approval": [{"kind": "warn", "message": "Be kind."}],
        "queued": True,
        "rules": ["rude"],
        "reason": "Rule “rude”: score 0.80.",
        "offence": True,
        "self_harm": False,
    }
    assert policy.decide(analysis(), roles=["staff"]).rules == ()


HARSH = Rule(name="harsh", min_score=0, actions=("report", "warn", "delete", "timeout", "limit", "suspend"))


@pytest.mark.parametrize(
    "policy",
    [Policy(), Policy(rules=(HARSH,)), Policy(allow_swearing=True), Policy(exempt_roles=("Staff",))],
)
@pytest.mark.parametrize(
    "distress",
    [
        analysis(0.1, aim=None, self_harm=0.9),
        analysis(aim=None, self_harm=0.9, profanity=0.9),
        analysis(aim=None, self_harm=0.9, threat=0.9, insult=0.6, severe=0.7),
        analysis(self_harm=0.9, profanity=0.9),
    ],
)
def test_self_harm_alone_goes_to_a_person_and_is_never_punished(policy, distress):
    decision = policy.decide(distress, roles="Staff", earlier_offences=9)
    assert (decision.queued, decision.self_harm, decision.offence) == (True, True, False)
    assert (decision.rules, decision.steps) == (("self-harm",), ())


@pytest.mark.parametrize(
    "attack", [analysis(self_harm=0.9, threat=0.9), analysis(aim=None, self_harm=0.9, identity_attack=0.9)]
)
def test_only_a_person_punishes_an_attack_that_comes_with_self_harm(attack):
    decision = Policy(rules=(HARSH,)).decide(attack)
    assert (decision.queued, decision.self_harm, decision.offence) == (True, True, False)
    assert [step.kind for step in decision.actions] == ["report"]
    assert len(decision.after_approval) == 5


@pytest.mark.parametrize(
    "condition", [{"kinds": ("self_harm", "threat")}, {"categories": {"self_harm": 0.3}}]
)
def test_a_rule_can_tell_the_moderators_of_self_harm(condition):
    policy = Policy(rules=(HARSH, Rule(name="urgent", actions=("report",), **condition)))
    decision = policy.decide(analysis(0.1, aim=None, self_harm=0.4 if "categories" in condition else 0.9))
    assert decision.self_harm and decision.rules == ("self-harm", "urgent")
    assert [step.kind for step in decision.steps] == ["report"]


def test_rules_add_up_in_any_order_and_a_suspension_always_waits():
    rules = (
        Rule(name="a", actions=("timeout",), after_approval=("delete",)),
        Rule(name="b", actions=("suspend", "delete", "timeout"), timeout_minutes=60),
    )
    for order in (rules, rules[::-1]):
        decision = Policy(rules=order).decide(analysis())
        steps = [(step.kind, step.needs_approval, step.minutes) for step in decision.steps]
        assert steps == [("delete", False, 0), ("timeout", False, 60), ("suspend", True, 0)]
        assert decision.queued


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
        (RULE + "kinds = ['threats']", "key kinds: the model has no category 'threats'"),
        (RULE + "groups = ['woman']", "key groups: there is no group 'woman'. Choose from: women"),
        (RULE + "kinds = ['self_harm']\nactions = ['delete']", "self-harm is never punished"),
        (RULE + "categories = ['threat']", "categories = { threat = 0.8 }"),
        (RULE + "timeout_minutes = 50000", "key timeout_minutes"),
    ],
)
def test_a_mistake_is_named_with_its_line_or_key(tmp_path, detector, content, named):
    (path := tmp_path / "policy.toml").write_text(content)
    with pytest.raises(UmbrageError) as refusal:
        Policy.load(path, detector=detector, limits=discord_limits)
    assert str(path) in str(refusal.value) and named in str(refusal.value)


@pytest.mark.parametrize(("platform", "limits"), [("mastodon", mastodon_limits), ("discord", discord_limits)])
def test_the_examples_load_even_as_notepad_saves_them(tmp_path, detector, platform, limits):
    example = EXAMPLES / f"{platform}-policy.toml"
    (saved := tmp_path / "policy.toml").write_text(example.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert Policy.load(saved, detector=detector, limits=limits).rules == Policy.load(str(example)).rules


def test_trying_a_policy_shows_the_outcome(tmp_path):
    (path := tmp_path / "policy.toml").write_text(
        RULE + "actions = ['warn', 'suspend']\nmin_offences = 2\nchannels = ['teens']"
    )
    arguments = ["moderate", "try", "--policy", str(path), "--earlier-offences", "1", "--channel", "teens"]
    arguments += ["You are a stupid idiot.", "What a lovely photo!"]
    lines = CliRunner().invoke(main, arguments).output.splitlines()
    assert "offence 2 by this author" in lines[1]
    assert lines[2::3] == ["  Outcome: queue, warn, suspend after approval", "  Outcome: nothing"]


def test_the_guides_example_prints_what_it_says(tmp_path, monkeypatch, capsys, detector):
    guide = (EXAMPLES.parent / "docs" / "policy.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", guide, re.S))
    (tmp_path / "policy.toml").write_text(blocks["toml"])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("umbrage.Detector", lambda: detector)
    exec(blocks["python"])
    assert capsys.readouterr().out.splitlines() == re.findall("# (.*)", blocks["python"])


@pytest.mark.parametrize(("platform", "limits"), [("mastodon", mastodon_limits), ("discord", discord_limits)])
def test_what_the_examples_leave_in_comments_loads_too(tmp_path, platform, limits):
    example = (EXAMPLES / f"{platform}-policy.toml").read_text()
    (path := tmp_path / "policy.toml").write_text(re.sub(r"(?m)^# (?=\[\[|\w+ = )", "", example))
    assert Policy.load(path, limits=limits).rules[-1].names_self_harm


def test_a_text_in_place_of_its_analysis_is_refused():
    with pytest.raises(TypeError, match=r"detector\.analyze"):
        Policy().decide("You idiot")

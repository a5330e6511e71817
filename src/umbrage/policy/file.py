"""Reading a policy from TOML. Each mistake is named with its line or its key."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from umbrage import Detector
from umbrage.detection.analysis import TARGET_TYPES
from umbrage.errors import UmbrageError
from umbrage.policy.decision import ACTION_KINDS
from umbrage.policy.rules import FORMAT_VERSION, Policy, Rule

PLATFORM_ACTIONS = {
    "Mastodon": ("report", "warn", "limit", "suspend"),
    "Discord": ("report", "warn", "delete", "timeout", "suspend"),
}
_CHOICES = {"actions": ("queue", *ACTION_KINDS), "after_approval": ACTION_KINDS, "target_types": TARGET_TYPES}
_PROBLEM = re.compile(r"(?P<what>.*?)(?: - at `\$(?:\.rule\[(?P<rule>\d+)\])?(?:\.(?P<key>\w+))?.*`)?", re.S)


def read_policy(path: Path | None, detector: Detector, platform: str | None = None) -> Policy:
    """The policy, once it is known to ask for nothing that the model or the platform lacks."""
    if path is None:
        return Policy()
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise UmbrageError(f"{path} is not valid TOML: {error}.") from None
    except UnicodeDecodeError:
        raise UmbrageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if table.get("version") != FORMAT_VERSION:
        raise UmbrageError(
            f"{path}, key version: this Umbrage reads policies that start with version = {FORMAT_VERSION}."
        )
    try:
        policy = msgspec.convert(table, Policy)
    except msgspec.ValidationError as error:
        raise UmbrageError(f"{path}{_explained(str(error), table)}") from None
    mistakes = [
        f"{path}{_place(index, rule.name, key)}: {mistake}"
        for index, rule in enumerate(policy.rules)
        for key, mistake in _mistakes(rule, policy, detector, platform)
    ]
    if mistakes:
        raise UmbrageError("\n".join(mistakes))
    return policy


def _mistakes(
    rule: Rule, policy: Policy, detector: Detector, platform: str | None
) -> Iterator[tuple[str, str]]:
    for category in sorted(rule.categories.keys() - set(detector.categories)):
        yield "categories", f"the model has no category {category!r}.{_choose(detector.categories)}"
    if rule.min_intensity is not None and "intensity" not in detector.heads:
        yield "min_intensity", "the model gives no intensity."
    if not rule.actions and not rule.after_approval:
        yield "actions", "the rule does nothing. Give it an action, or take it out."
    if platform is None:
        return
    possible = PLATFORM_ACTIONS[platform]
    for key, kinds in (("actions", rule.actions), ("after_approval", rule.after_approval)):
        for kind in kinds:
            if kind != "queue" and kind not in possible:
                yield key, f"{platform} offers no {kind!r}.{_choose(possible)}"
            if kind == "report" and platform == "Discord" and not policy.report_channel:
                yield key, "a report on Discord needs report_channel, a channel's ID, above the first rule."


def _explained(problem: str, table: dict[str, Any]) -> str:
    parts = _PROBLEM.fullmatch(problem)
    assert parts, "the pattern matches any text"
    what, key = parts["what"], parts["key"]
    index = int(parts["rule"]) if parts["rule"] else None
    rule = {} if index is None else table["rule"][index]
    hint = ""
    if unknown := re.fullmatch("Object contains unknown field `(.*)`", what, re.S):
        what, key = "there is no such key", unknown[1]
        hint = _choose((Policy if index is None else Rule).__struct_encode_fields__)
        if key in Policy.__struct_encode_fields__:
            what, hint = "it is no key of a rule", " Move it above the first [[rule]]."
    elif what.startswith("Invalid enum value"):
        what, hint = f"there is no {what.removeprefix('Invalid enum value ')}", _choose(_CHOICES[key])
    elif what.startswith("Expected `array`, got"):
        hint = " Start each with [[rule]]." if key == "rule" else " Put it in square brackets."
    elif key == "categories":
        hint = " Write it like categories = { threat = 0.8 }."
    return f"{_place(index, rule.get('name') if isinstance(rule, dict) else None, key)}: {what}.{hint}"


def _place(index: int | None, name: str | None, key: str | None) -> str:
    rule = "" if index is None else f", rule {index + 1}"
    return rule + (f" ({name!r})" if name else "") + (f", key {key}" if key else "")


def _choose(choices: Iterable[str]) -> str:
    return f" Choose from: {', '.join(choices)}."

"""Reading a policy from TOML. Each mistake is named with its line or its key."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from umbrage.detection.analysis import TARGET_TYPES
from umbrage.errors import UmbrageError
from umbrage.policy.decision import ACTION_KINDS
from umbrage.policy.rules import Rule, choose

FORMAT_VERSION = 1

Shape = TypeVar("Shape", bound=msgspec.Struct)

_CHOICES = {"actions": ("queue", *ACTION_KINDS), "after_approval": ACTION_KINDS, "target_types": TARGET_TYPES}
_PROBLEM = re.compile(r"(?P<what>.*?)(?: - at `\$(?:\.rule\[(?P<rule>\d+)\])?(?:\.(?P<key>\w+))?.*`)?", re.S)


def read_toml(path: Path, shape: type[Shape]) -> Shape:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UmbrageError(f"Cannot read the policy {path}: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        raise UmbrageError(f"{path} is not valid TOML: {error}.") from None
    except UnicodeDecodeError:
        raise UmbrageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if table.get("version") != FORMAT_VERSION:
        raise UmbrageError(
            f"{path}, key version: this Umbrage reads policies that start with version = {FORMAT_VERSION}."
        )
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        raise UmbrageError(f"{path}{_explained(str(error), table, shape.__struct_encode_fields__)}") from None


def _explained(problem: str, table: dict[str, Any], top_keys: tuple[str, ...]) -> str:
    parts = _PROBLEM.fullmatch(problem)
    assert parts, "the pattern matches any text"
    what, key = parts["what"], parts["key"]
    index = int(parts["rule"]) if parts["rule"] else None
    rule = {} if index is None else table["rule"][index]
    hint = ""
    if unknown := re.fullmatch("Object contains unknown field `(.*)`", what, re.S):
        what, key = "there is no such key", unknown[1]
        hint = choose(top_keys if index is None else Rule.__struct_encode_fields__)
        if key in top_keys:
            what, hint = "it is no key of a rule", " Move it above the first [[rule]]."
    elif what.startswith("Invalid enum value"):
        what, hint = f"there is no {what.removeprefix('Invalid enum value ')}", choose(_CHOICES[key])
    elif what.startswith("Expected `array`, got"):
        hint = " Start each with [[rule]]." if key == "rule" else " Put it in square brackets."
    elif key == "categories":
        hint = " Write it like categories = { threat = 0.8 }."
    return f"{place(index, rule.get('name') if isinstance(rule, dict) else None, key)}: {what}.{hint}"


def place(index: int | None, name: str | None, key: str | None) -> str:
    """Where in the file a mistake is."""
    rule = "" if index is None else f", rule {index + 1}"
    return rule + (f" ({name!r})" if name else "") + (f", key {key}" if key else "")

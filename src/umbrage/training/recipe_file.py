"""Reading a recipe: its file, the files that it builds on, and changes from the command line."""

import tomllib
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from umbrage.errors import UmbrageError

Settings = dict[str, Any]

_NAMED_LISTS = ("phases", "tests")  # their entries are merged by name


def read_settings(path: Path, changes: Sequence[str]) -> Settings:
    """Each change is a line of TOML, such as `phases.train.steps = 100`."""
    settings = _read(path, ())
    for change in changes:
        settings = _merged(settings, _parsed(change.encode(), f"--set {change}"))
    for key in _NAMED_LISTS:
        if _all_tables(settings.get(key), dict):
            settings[key] = [{"name": name} | entry for name, entry in settings[key].items()]
    return settings


def _read(path: Path, building_on_it: tuple[Path, ...]) -> Settings:
    if path.resolve() in building_on_it:
        raise UmbrageError(f"{path} is its own base.")
    if not path.is_file():
        raise UmbrageError(f"There is no recipe {path}.")
    own = _parsed(path.read_bytes(), str(path))
    bases = own.pop("base", [])
    inherited = [
        _read(path.parent / str(base), (*building_on_it, path.resolve()))
        for base in (bases if isinstance(bases, list) else [bases])
    ]
    return reduce(_merged, [*inherited, own])


def _parsed(content: bytes, origin: str) -> Settings:
    try:
        settings = tomllib.loads(content.decode())
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UmbrageError(f"{origin}: {error}") from error
    for key in _NAMED_LISTS:
        if _all_tables(entries := settings.get(key, []), list) and entries:
            settings[key] = {str(entry["name"]): entry for entry in entries if "name" in entry}
            if len(settings[key]) < len(entries):
                raise UmbrageError(f"{origin}: give each of the {key} its own name.")
    return settings


def _all_tables(entries: Any, container: type) -> bool:
    values = entries.values() if isinstance(entries, dict) else entries
    return isinstance(entries, container) and all(isinstance(value, dict) for value in values)


def _merged(base: Any, own: Any) -> Any:
    if isinstance(base, dict) and isinstance(own, dict):
        return base | {key: _merged(base.get(key), value) for key, value in own.items()}
    return own

"""What a run keeps on disk beside its weights: its recipe, and whatever is slow to make again."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from umbrage.errors import UmbrageError
from umbrage.training.recipe import Recipe

Value = TypeVar("Value")

RECIPE_FILE = "recipe.json"


def claim(folder: Path, recipe: Recipe) -> None:
    """Results of another recipe must never pass for this one's. Naming and calibration may change."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / RECIPE_FILE).exists():
        (folder / RECIPE_FILE).write_bytes(msgspec.json.encode(recipe))
    free = {key: getattr(recipe, key) for key in ("name", "version", "calibration", "results")}
    if replace(stored_recipe(folder), **free) != recipe:
        raise UmbrageError(f"{folder} holds a run of another recipe. Name another folder with --run.")


def stored_recipe(folder: Path) -> Recipe:
    unnamed = {"name": folder.name, "version": ""}  # version 0.1 did not store them
    try:
        return msgspec.convert(unnamed | msgspec.json.decode((folder / RECIPE_FILE).read_bytes()), Recipe)
    except msgspec.DecodeError as error:
        raise UmbrageError(f"{folder / RECIPE_FILE} cannot be read: {error}") from error


def digest(value: object) -> str:
    """A checksum of rows, or of anything else that a run can store."""
    return hashlib.sha256(msgspec.msgpack.encode(value, order="deterministic")).hexdigest()


def kept(path: Path, kind: type[Value], make: Callable[[], Value]) -> Value:
    if not path.exists():
        partial = path.with_suffix(".partial")
        partial.write_bytes(msgspec.msgpack.encode(make()))
        partial.replace(path)
    return msgspec.msgpack.decode(path.read_bytes(), type=kind)

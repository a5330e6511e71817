"""What a run keeps on disk beside its weights: its recipe, and whatever is slow to make again."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

import umbrage.corpus
from umbrage.errors import UmbrageError
from umbrage.training.recipe import Recipe

Value = TypeVar("Value")

RECIPE_FILE, ROWS_FILE, _CHECKSUMS_FILE = "recipe.json", "examples.msgpack", "data-checksums.msgpack"
_EXPORT_KEYS = ("name", "version", "calibration", "blend", "packing", "results")


def claim(folder: Path, recipe: Recipe) -> None:
    """Results of another recipe must never pass for this one's. What only export reads may change."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / RECIPE_FILE).exists():
        (folder / RECIPE_FILE).write_bytes(msgspec.json.encode(recipe))
    free = {key: getattr(recipe, key) for key in _EXPORT_KEYS}
    if replace(stored_recipe(folder), **free) != recipe:
        raise UmbrageError(f"{folder} holds a run of another recipe. Name another folder with --run.")
    _check_data_files(folder, recipe)


def _check_data_files(folder: Path, recipe: Recipe) -> None:
    """A run keeps its rows, so it would ignore an edit. A file that is absent is fine: the run has moved."""
    corpus = Path(umbrage.corpus.__file__).parent
    files = {name: Path(name) for name in recipe.data.files}
    if not recipe.tests:  # an experiment reads none of the package's own lines and labels
        own = [*corpus.glob("written/*/*.txt"), *corpus.glob("labelled/*.tsv")]
        files |= {path.relative_to(corpus).as_posix(): path for path in own}
    now = {name: digest(path.read_bytes()) for name, path in files.items() if path.is_file()}
    if not (folder / ROWS_FILE).exists():
        (folder / _CHECKSUMS_FILE).unlink(missing_ok=True)
    then = kept(folder / _CHECKSUMS_FILE, dict[str, str], lambda: now)
    if changed := sorted(name for name in now if now[name] != then.get(name)):
        raise UmbrageError(
            f"{changed[0]} has changed since the run in {folder} read it. Name another folder with --run."
        )


def stored_recipe(folder: Path) -> Recipe:
    try:
        return msgspec.json.decode((folder / RECIPE_FILE).read_bytes(), type=Recipe)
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

"""A copy of a bundle with another threshold."""

import shutil
import tempfile
from pathlib import Path

from msgspec.structs import replace

from umbrage.detection.bundle import Bundle, write_manifest
from umbrage.errors import UmbrageError

_VERSION_MARK = "+threshold."


def check_new_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UmbrageError(f"{folder} is there already and is no empty folder. Name another with --output.")
    if not folder.resolve().parent.is_dir():
        raise UmbrageError(f"The output's folder {folder.resolve().parent} does not exist.")


def copy_with_threshold(source: Path, target: Path, threshold: float, *, fast: bool = False) -> None:
    """`target` appears only when it is whole. Its version names the threshold, so its results do too."""
    check_new_folder(target)
    manifest = Bundle.open(source).manifest
    version = f"{manifest.version.partition(_VERSION_MARK)[0]}{_VERSION_MARK}{threshold}"
    if fast and (mode := manifest.fast):
        mode = replace(mode, thresholds=replace(mode.thresholds, toxic=threshold))
        manifest = replace(manifest, version=version, fast=mode)
    else:
        manifest = replace(
            manifest, version=version, thresholds=replace(manifest.thresholds, toxic=threshold)
        )
    target = target.resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".umbrage-") as scratch:
        draft = Path(scratch) / "bundle"
        draft.mkdir()
        # The model's card and licence travel with its weights.
        for file in filter(Path.is_file, source.iterdir()):
            shutil.copyfile(file, draft / file.name)
        if manifest.parser == "parser":
            shutil.copytree(source / "parser", draft / "parser")
        write_manifest(draft, manifest)
        if target.exists():
            target.rmdir()
        draft.rename(target)

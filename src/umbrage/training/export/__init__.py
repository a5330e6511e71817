"""A trained network to a finished bundle."""

import logging
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from msgspec.structs import replace

from umbrage.corpus.example import Example
from umbrage.detection.bundle import (
    GROUP_FILE,
    LANGUAGE_FILE,
    Bundle,
    Manifest,
    ParserName,
    Role,
    write_manifest,
)
from umbrage.detection.embeddings import EMBEDDING_FILES
from umbrage.detection.tokenizer import TOKENIZER_FILE
from umbrage.nn.network import Network
from umbrage.nn.storage import export_stages
from umbrage.training.backbones.compression import coarsen_rare_tokens
from umbrage.training.export.calibration import calibrated
from umbrage.training.export.group_fit import fit_groups
from umbrage.training.export.language_fit import fit_languages
from umbrage.training.export.manifest import new_manifest
from umbrage.training.export.rare_tokens import rare_tokens
from umbrage.training.recipe import Recipe

log = logging.getLogger(__name__)


def copy_vocabulary(source: Path, destination: Path) -> None:
    _copy((TOKENIZER_FILE, *EMBEDDING_FILES), source, destination)


def export_bundle(
    networks: Mapping[Role, Network],
    *,
    recipe: Recipe,
    add_vocabulary: Callable[[Path], None],
    add_parser: Callable[[Path], ParserName | None],
    parent: Bundle | None,
    train: Sequence[Example],
    dev: Sequence[Example],
    destination: Path,
) -> None:
    """`parent` is the bundle that training started from. It gives the network that `networks` may lack.

    The two functions write their files to the folder that they are given. The destination appears whole or
    not at all.
    """
    destination.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=destination.parent, prefix=".export-") as scratch:
        folder = Path(scratch) / "bundle"
        folder.mkdir()
        add_vocabulary(folder)
        if common := recipe.packing.common_tokens:
            torch.manual_seed(recipe.seed)
            is_rare = rare_tokens(train, folder, common=common)
            coarsen_rare_tokens(folder, is_rare, bytes_per_token=recipe.packing.rare_bytes)
        trained = {role: networks[role].shape for role in recipe.exported}
        manifest = new_manifest(trained, recipe, parent.manifest if parent else None, train)
        manifest = replace(_with_guessers(manifest, recipe, parent, train, folder), parser=add_parser(folder))
        log.info("Exporting to ONNX")
        _add_networks(networks, manifest, parent, folder)
        if not manifest.is_parser:
            log.info("Calibrating on %s dev rows", f"{len(dev):,}")
            manifest = calibrated(Bundle(folder, manifest), dev, recipe.calibration)
        write_manifest(folder, manifest)
        folder.rename(destination)


def _with_guessers(
    manifest: Manifest, recipe: Recipe, parent: Bundle | None, train: Sequence[Example], folder: Path
) -> Manifest:
    """They read only the table, so a parent's still fit."""
    if parent and not recipe.calibration.language_sets:
        _copy([LANGUAGE_FILE], parent.folder, folder)
        languages = parent.manifest.languages
    else:
        languages = fit_languages(() if manifest.is_parser else train, folder)
    if parent and (groups := parent.manifest.groups):
        _copy([GROUP_FILE], parent.folder, folder)
    else:
        groups = fit_groups(train, folder)
    return replace(manifest, languages=languages, groups=groups)


def _add_networks(
    networks: Mapping[Role, Network], manifest: Manifest, parent: Bundle | None, folder: Path
) -> None:
    files: dict[Role, list[str]] = {"first": manifest.stage_files, "second": manifest.second_files}
    for role, names in files.items():
        if role in networks:
            export_stages(networks[role], [folder / name for name in names])
        elif parent:
            _copy(names, parent.folder, folder)


def _copy(names: Iterable[str], source: Path, destination: Path) -> None:
    for name in names:
        shutil.copyfile(source / name, destination / name)

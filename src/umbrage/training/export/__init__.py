"""A trained network to a finished bundle."""

import logging
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import msgspec

from umbrage.corpus.example import Example
from umbrage.detection.analysis import CATEGORIES
from umbrage.detection.bundle import (
    GROUP_FILE,
    LANGUAGE_FILE,
    Bundle,
    Exit,
    Head,
    Manifest,
    ParserName,
    write_manifest,
)
from umbrage.detection.embeddings import EMBEDDING_FILES
from umbrage.detection.outputs import TEXT_NAMES
from umbrage.detection.tokenizer import TOKENIZER_FILE
from umbrage.nn.network import Network
from umbrage.nn.storage import export_stages
from umbrage.training.export.calibration import calibrated
from umbrage.training.export.group_fit import fit_groups
from umbrage.training.export.language_fit import fit_languages
from umbrage.training.recipe import Recipe

log = logging.getLogger(__name__)

_NO_EXIT = Exit(clean_below=-1e9, toxic_above=1e9)


def copy_vocabulary(source: Path, destination: Path) -> None:
    for name in (TOKENIZER_FILE, *EMBEDDING_FILES):
        shutil.copyfile(source / name, destination / name)


def export_bundle(
    network: Network,
    *,
    recipe: Recipe,
    add_vocabulary: Callable[[Path], None],
    add_parser: Callable[[Path], ParserName | None],
    parent: Bundle | None,
    train: Sequence[Example],
    dev: Sequence[Example],
    destination: Path,
) -> None:
    """`parent` is the bundle that training started from. The destination appears whole or not at all.

    The two functions write their files to the folder that they are given.
    """
    destination.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=destination.parent, prefix=".export-") as scratch:
        folder = Path(scratch) / "bundle"
        folder.mkdir()
        add_vocabulary(folder)
        if parent and not recipe.calibration.language_sets:
            shutil.copyfile(parent.folder / LANGUAGE_FILE, folder / LANGUAGE_FILE)
            languages = parent.manifest.languages
        else:
            languages = fit_languages(() if network.shape.head == "parser" else train, folder)
        manifest = _manifest(network, recipe, parent.manifest if parent else None, train, languages)
        if parent and (groups := parent.manifest.groups):  # it reads the table, which a bundle keeps
            shutil.copyfile(parent.folder / GROUP_FILE, folder / GROUP_FILE)
        else:
            groups = fit_groups(train, folder)
        manifest = msgspec.structs.replace(manifest, parser=add_parser(folder), groups=groups)
        log.info("Exporting to ONNX")
        export_stages(network, [folder / name for name in manifest.stage_files])
        if not manifest.is_parser:
            log.info("Calibrating on %s dev rows", f"{len(dev):,}")
            manifest = calibrated(Bundle(folder, manifest), dev, recipe.calibration)
        write_manifest(folder, manifest)
        folder.rename(destination)


def _manifest(
    network: Network, recipe: Recipe, parent: Manifest | None, train: Sequence[Example], languages: list[str]
) -> Manifest:
    learnt = {name for example in train for name in example.categories}
    learnt |= {head for head in get_args(Head) if any(getattr(each, head) is not None for each in train)}
    if network.shape.head == "pooled" and any(example.entities for example in train):
        learnt.add("targets")
    rows = Counter(example.source for example in train)
    manifest = Manifest(
        name=recipe.name,
        version=recipe.version,
        cleaning=recipe.cleaning,
        window=recipe.window,
        window_overlap=recipe.window_overlap,
        outputs=TEXT_NAMES,
        categories=[name for name in CATEGORIES if name in learnt or (parent and name in parent.categories)],
        heads=[head for head in get_args(Head) if head in learnt or (parent and head in parent.heads)],
        languages=languages,
        sentences=recipe.calibration.sentences,
        exits=recipe.calibration.exits or (parent.exits if parent else [_NO_EXIT] * len(network.shape.exits)),
        network=msgspec.to_builtins(network.shape),
        training_data=dict(sorted((rows + Counter(parent.training_data if parent else {})).items())),
    )
    if parent:  # what the new dev rows cannot decide stays as it was
        return msgspec.structs.replace(manifest, thresholds=parent.thresholds, calibration=parent.calibration)
    return manifest

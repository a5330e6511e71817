"""A new bundle's manifest, before its guessers and calibration are fitted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import msgspec
from msgspec.structs import replace

from umbrage.corpus.example import Example
from umbrage.detection.analysis import CATEGORIES
from umbrage.detection.bundle import FORMAT_VERSION, Exit, Head, Manifest, Role, Second
from umbrage.detection.outputs import TEXT_NAMES
from umbrage.nn.network import Shape
from umbrage.training.recipe import Recipe

_NO_EXIT = Exit(clean_below=-1e9, toxic_above=1e9)
_EVEN_SHARES = {"toxic": 0.5}


def new_manifest(
    trained: Mapping[Role, Shape], recipe: Recipe, parent: Manifest | None, train: Sequence[Example]
) -> Manifest:
    manifest = _of_first_network(trained["first"], recipe, parent, train) if "first" in trained else parent
    assert manifest, "a second network joins a bundle"
    if "second" in trained:
        manifest = replace(manifest, second=_second(trained["second"], recipe, manifest))
    if recipe.changes_first_at_export:  # it is exported anew, in today's columns
        manifest = replace(manifest, outputs=TEXT_NAMES)
    settings, rows = recipe.calibration, Counter(example.source for example in train)
    if second := manifest.second:
        exits, shares = settings.second_exits or second.exits, settings.second_shares or second.shares
        on_groups = settings.second_on_groups or second.on_groups
        second = replace(second, exits=exits, shares=shares, on_groups=on_groups)
    return replace(
        manifest,
        format_version=FORMAT_VERSION,
        name=recipe.name,
        version=recipe.version,
        sentences=settings.sentences or manifest.sentences,
        exits=settings.exits or manifest.exits,
        second=second,
        fast=settings.fast or manifest.fast,
        # The larger count, since a further run mostly reads the same rows again.
        training_data=dict(sorted((rows | Counter(manifest.training_data)).items())),
    )


def _second(shape: Shape, recipe: Recipe, parent: Manifest) -> Second:
    network = msgspec.to_builtins(shape)
    if parent.second and not recipe.models[recipe.exported["second"].model].pretrained:
        return replace(parent.second, outputs=TEXT_NAMES, network=network)
    return Second(
        shares=_EVEN_SHARES, exits=[_NO_EXIT] * len(shape.exits), outputs=TEXT_NAMES, network=network
    )


def _of_first_network(
    shape: Shape, recipe: Recipe, parent: Manifest | None, train: Sequence[Example]
) -> Manifest:
    learnt = {name for example in train for name in example.categories}
    learnt |= {head for head in get_args(Head) if any(getattr(each, head) is not None for each in train)}
    if shape.head == "pooled" and any(example.entities for example in train):
        learnt.add("targets")
    if parent:
        learnt |= {*parent.categories, *parent.heads}
    own: dict[str, Any] = {
        "cleaning": recipe.cleaning,
        "window": recipe.window,
        "window_overlap": recipe.window_overlap,
        "outputs": TEXT_NAMES,
        "categories": [name for name in CATEGORIES if name in learnt],
        "heads": [head for head in get_args(Head) if head in learnt],
        "network": msgspec.to_builtins(shape),
    }
    if parent:  # what the new dev rows cannot decide stays as it was
        return replace(parent, **own)
    exits = [_NO_EXIT] * len(shape.exits)
    return Manifest(
        name=recipe.name, version=recipe.version, languages=[], exits=exits, training_data={}, **own
    )

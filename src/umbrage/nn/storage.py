"""A network on disk: as a file of a training run, and as the ONNX stages of a bundle."""

import copy
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from umbrage.detection.bundle import Bundle, stage_names
from umbrage.detection.embeddings import EmbeddingTable
from umbrage.detection.outputs import TEXT_OUTPUTS, column
from umbrage.errors import BundleError
from umbrage.nn.graph import Graph
from umbrage.nn.heads import Shortcut
from umbrage.nn.int8 import pack
from umbrage.nn.network import POSITIONS, Network, Shape

# Each head's last layer.
TEXT_OUTPUT = re.compile(r"stages\.\d+\.head(?:\.shortcut)?\.text(?:\.2)?\.(?P<part>weight|bias)")
_UNLEARNT_LOGIT = -3.0


def save_network(network: Network, path: Path, *, packed: bool) -> None:
    """`packed` stores int8 weights: a quarter of the size, and exact for a network trained with rounding."""
    state = (_packed(network) if packed else network).state_dict()
    partial = path.with_suffix(".partial")
    metadata = {"shape": msgspec.json.encode(network.shape).decode()}
    save_file({name: tensor.cpu().clone().contiguous() for name, tensor in state.items()}, partial, metadata)
    partial.replace(path)


def load_network(path: Path) -> Network:
    with safe_open(path, "pt") as file:
        shape = msgspec.json.decode(file.metadata()["shape"])
    return _network(shape, load_file(path))


def export_stages(network: Network, paths: list[Path]) -> None:
    """Write each stage as an ONNX graph whose constants keep their torch names."""
    rows, tokens = torch.export.Dim("rows"), torch.export.Dim("tokens", max=POSITIONS)
    names, examples, axes = ["inputs"], [torch.zeros(3, 11, network.shape.width)], [{0: rows, 1: tokens}]
    if network.shape.graph:
        names.append("distances")
        examples.append(torch.ones(3, 11, 11, dtype=torch.uint8))
        axes.append({0: rows, 1: tokens, 2: tokens})
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists every optional package that it lacks
    for stage, path in zip(_packed(network).eval().stages, paths, strict=True):
        program = torch.onnx.export(
            stage, tuple(examples), input_names=names, dynamic_shapes=tuple(axes), opset_version=20,
            optimize=False,  # folding constants would rename them; ONNX Runtime folds them as it loads
            verbose=False,
        )  # fmt: skip
        assert program is not None
        for node in program.model.graph.all_nodes():
            node.metadata_props.clear()  # stack traces, which name folders of the exporting machine
        program.save(path, external_data=False)


def network_from_bundle(bundle: Bundle, *, graph: Graph | None = None, shortcut: bool = False) -> Network:
    """`graph` takes the place of the bundle's own, if it has one. `shortcut` adds one if it has none."""
    shape: dict[str, Any] = bundle.manifest.network | ({"graph": graph} if graph else {})
    state = _stored_state(bundle.folder, stage_names("stage", shape["exits"]), bundle.manifest.outputs)
    if shortcut and not shape.get("shortcut"):
        shape["shortcut"] = True
        prefix = f"stages.{len(shape['exits'])}.head.shortcut."
        state |= Shortcut(inputs=shape["width"]).state_dict(prefix=prefix)
    return _network(shape, state)


def second_from_bundle(bundle: Bundle) -> Network:
    if not (second := bundle.manifest.second):
        raise BundleError(f"The model {bundle.manifest.title} has no second network.")
    return _network(
        second.network, _stored_state(bundle.folder, bundle.manifest.second_files, second.outputs)
    )


def embedding_matrix(folder: Path) -> Tensor:
    table = EmbeddingTable(folder)
    return torch.cat(
        [torch.from_numpy(table.lookup(ids)) for ids in np.array_split(np.arange(len(table)), 64)]
    )


def _stored_state(folder: Path, files: list[str], outputs: Sequence[str]) -> dict[str, Tensor]:
    import onnx

    state = {
        f"stages.{index}.{constant.name}": torch.tensor(onnx.numpy_helper.to_array(constant))
        for index, name in enumerate(files)
        for constant in onnx.load(folder / name).graph.initializer
    }
    _rearrange_text_outputs(state, outputs)
    return state


def _rearrange_text_outputs(state: dict[str, Tensor], stored: Sequence[str]) -> None:
    """Put a bundle's text outputs in today's columns. Those that it lacks start out as a steady "no"."""
    columns = [column(name) for name in stored]
    for key, tensor in state.items():
        if match := TEXT_OUTPUT.fullmatch(key):
            unlearnt = _UNLEARNT_LOGIT if match["part"] == "bias" else 0.0
            state[key] = torch.full((TEXT_OUTPUTS, *tensor.shape[1:]), unlearnt)
            state[key][columns] = tensor


def _packed(network: Network) -> Network:
    packed = copy.deepcopy(network).cpu()
    pack(packed)
    return packed


def _network(shape: dict[str, Any], state: dict[str, Tensor]) -> Network:
    network = Network(msgspec.convert({"sifts": False} | shape, Shape))  # format 1 had no such exits
    network.load_state_dict(state)
    return network.eval()

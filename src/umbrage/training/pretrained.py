"""Turning a published XLM-R into a starting point: its lower layers, and a compressed embedding table."""

import json
import shutil
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from torch import Tensor

from umbrage.detection.tokenizer import TOKENIZER_FILE
from umbrage.nn.network import Network, Shape
from umbrage.training.compression import compress_embeddings

_WEIGHTS, _CONFIG, _PIECES = "model.safetensors", "config.json", "sentencepiece.bpe.model"
_LAYER_PARTS = {
    "query_key_value": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attention_output": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}
_RESERVED_POSITIONS = 2  # RoBERTa counts positions from 2


class Pretrained:
    def __init__(self, name: str) -> None:
        """`name` is a folder, or a model on huggingface.co."""
        local = Path(name).is_dir()
        self._folder = Path(
            name if local else snapshot_download(name, allow_patterns=[_WEIGHTS, _CONFIG, _PIECES])
        )
        self._config = json.loads((self._folder / _CONFIG).read_bytes())
        self._weights = {k.removeprefix("roberta."): v for k, v in load_file(self._folder / _WEIGHTS).items()}

    def network(self, *, layers: int | None, exits: tuple[int, ...]) -> Network:
        """The lower layers under new, untrained heads."""
        shape = Shape(
            width=self._config["hidden_size"],
            layers=layers or self._config["num_hidden_layers"],
            heads=self._config["num_attention_heads"],
            feed_forward=self._config["intermediate_size"],
            exits=exits,
        )
        network, weights = Network(shape), self._weights
        positions = weights["embeddings.position_embeddings.weight"][_RESERVED_POSITIONS:]
        network.get_submodule("stages.0.positions").load_state_dict(
            {
                "table.weight": positions + weights["embeddings.token_type_embeddings.weight"][0],
                "norm.weight": weights["embeddings.LayerNorm.weight"],
                "norm.bias": weights["embeddings.LayerNorm.bias"],
            }
        )
        for index, layer in enumerate(network.layers):
            state = {
                f"{ours}.{kind}": torch.cat(
                    [weights[f"encoder.layer.{index}.{name}.{kind}"] for name in theirs]
                )
                for ours, theirs in _LAYER_PARTS.items()
                for kind in ("weight", "bias")
            }
            layer.load_state_dict(layer.state_dict() | state)
        return network

    def embeddings(self) -> Tensor:
        """In SentencePiece's own order: <unk>, <s>, </s> and the pieces, without <pad> and <mask>."""
        table = self._weights["embeddings.word_embeddings.weight"]
        return torch.cat([table[[3, 0, 2]], table[4:-1]])

    def save_vocabulary(self, folder: Path, *, bytes_per_token: int) -> None:
        shutil.copyfile(self._folder / _PIECES, folder / TOKENIZER_FILE)
        compress_embeddings(self.embeddings(), folder, bytes_per_token=bytes_per_token)

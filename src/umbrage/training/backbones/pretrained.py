"""Turning a published XLM-R, RoBERTa or BERT into a starting point: its lower layers and its vocabulary."""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from umbrage.detection.tokenizer import TOKENIZER_FILE
from umbrage.errors import UmbrageError
from umbrage.nn.network import Network, Shape
from umbrage.training.backbones.hub_tokenizer import HUB_TOKENIZER_FILE

_WEIGHTS, _CONFIG, _PIECES = "model.safetensors", "config.json", "sentencepiece.bpe.model"
_LAYER_PARTS = {
    "query_key_value": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attention_output": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}
_LEAST_LIKENESS = 0.8
_FIRST_POSITIONS = {"xlm-roberta": 2, "roberta": 2, "bert": 0}


class Pretrained:
    def __init__(self, name: str) -> None:
        """`name` is a folder, or a model on huggingface.co."""
        self._name = name
        self._config = json.loads(self._file(_CONFIG).read_bytes())
        if self._config["model_type"] not in _FIRST_POSITIONS:
            raise UmbrageError(f"{name} is none of the kinds {', '.join(_FIRST_POSITIONS)}.")
        self.is_xlm_r = self._config["model_type"] == "xlm-roberta"
        self.width = self._config["hidden_size"]

    def network(self, *, layers: int | None, **settings: Any) -> Network:
        """The lower layers under new, untrained heads. The settings are further fields of `Shape`."""
        shape = Shape(
            width=self.width,
            layers=layers or self._config["num_hidden_layers"],
            heads=self._config["num_attention_heads"],
            feed_forward=self._config["intermediate_size"],
            norm_epsilon=self._config["layer_norm_eps"],
            **settings,
        )
        network, weights = Network(shape), self._weights()
        first = _FIRST_POSITIONS[self._config["model_type"]]
        positions = weights["embeddings.position_embeddings.weight"][first:].float()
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
        """XLM-R's are in SentencePiece's order: <unk>, <s>, </s> and the pieces; no <pad> or <mask>."""
        table = self._weights()["embeddings.word_embeddings.weight"]
        return (torch.cat([table[[3, 0, 2]], table[4:-1]]) if self.is_xlm_r else table).float()

    @torch.no_grad()
    def adapt(self, network: Network, table: Tensor) -> None:
        """Let the network read a relative's table in place of its own.

        Further training with weight decay shrinks XLM-R's vectors, but hardly turns them. A norm follows
        the sum of token and position, so it is enough to give the positions the other table's scale.
        """
        own = self.embeddings()
        if own.shape != table.shape or torch.cosine_similarity(own, table).mean() < _LEAST_LIKENESS:
            raise UmbrageError(
                f"{self._name} cannot read the bundle's embedding table: its own is too unlike it."
            )
        network.get_parameter("stages.0.positions.table.weight").mul_(
            table.square().sum() / (own * table).sum()
        )

    def save_tokenizer(self, folder: Path) -> None:
        theirs, ours = (_PIECES, TOKENIZER_FILE) if self.is_xlm_r else (HUB_TOKENIZER_FILE,) * 2
        shutil.copyfile(self._file(theirs), folder / ours)

    def _weights(self) -> dict[str, Tensor]:
        def usual(name: str) -> str:
            name = name.removeprefix("roberta.").removeprefix("bert.")
            return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")

        return {usual(name): tensor for name, tensor in load_file(self._file(_WEIGHTS)).items()}

    def _file(self, name: str) -> Path:
        if Path(self._name).is_dir():
            return Path(self._name) / name
        return Path(hf_hub_download(self._name, name))

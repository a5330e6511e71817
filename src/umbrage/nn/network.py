"""The whole network: token vectors in, logits out, in stages that can each be a text's last."""

from itertools import pairwise
from typing import NamedTuple

import msgspec
from torch import Tensor, nn

from umbrage.nn.encoder import EncoderLayer
from umbrage.nn.heads import CapsuleHead, ExitHead

POSITIONS = 512


class Shape(msgspec.Struct, frozen=True, kw_only=True):
    width: int
    layers: int
    heads: int
    feed_forward: int
    exits: tuple[int, ...] = ()  # the layers after which a clear case may stop
    head_width: int = 128
    gru_units: int = 92
    capsules: int = 10
    capsule_width: int = 16
    routing_rounds: int = 3


class StageOutput(NamedTuple):
    hidden: Tensor  # [rows, tokens, width]
    text: Tensor  # [rows, TEXT_OUTPUTS]
    tokens: Tensor | None  # [rows, tokens, TOKEN_OUTPUTS], from the last stage only


class Positions(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.table = nn.Embedding(POSITIONS, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.norm(vectors + self.table.weight[: vectors.shape[1]])


class Stage(nn.Module):
    def __init__(self, shape: Shape, start: int, stop: int) -> None:
        super().__init__()
        self.positions = Positions(shape.width) if start == 0 else nn.Identity()
        self.layers = nn.ModuleList(
            EncoderLayer(width=shape.width, heads=shape.heads, feed_forward=shape.feed_forward)
            for _ in range(start, stop)
        )
        self.head: nn.Module
        if stop < shape.layers:
            self.head = ExitHead(inputs=shape.width, width=shape.head_width)
        else:
            self.head = CapsuleHead(
                inputs=shape.width,
                width=shape.head_width,
                gru_units=shape.gru_units,
                capsules=shape.capsules,
                capsule_width=shape.capsule_width,
                rounds=shape.routing_rounds,
            )

    def forward(self, hidden: Tensor, mask: Tensor | None = None) -> StageOutput:
        return self.trace(hidden, mask)[0]

    def trace(self, hidden: Tensor, mask: Tensor | None) -> tuple[StageOutput, list[Tensor]]:
        """The output, and the states after each layer."""
        hidden = self.positions(hidden)
        states = [hidden := layer(hidden, mask) for layer in self.layers]
        return StageOutput(hidden, *self.head(hidden, mask)), states


class Network(nn.Module):
    """The embedding table is not part of it: that is compressed once and never trained."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.stages = nn.ModuleList(Stage(shape, *ends) for ends in pairwise((0, *shape.exits, shape.layers)))

    @property
    def layers(self) -> list[EncoderLayer]:
        return [module for module in self.modules() if isinstance(module, EncoderLayer)]

    def forward(self, vectors: Tensor, mask: Tensor | None = None) -> tuple[list[StageOutput], list[Tensor]]:
        """Every stage's output, and the states after every layer."""
        outputs, states = [], []
        for stage in self.stages:
            assert isinstance(stage, Stage)
            output, stage_states = stage.trace(vectors, mask)
            vectors = output.hidden
            outputs.append(output)
            states += stage_states
        return outputs, states

    def set_dropout(self, rate: float) -> None:
        for layer in self.layers:
            layer.dropout.p = rate

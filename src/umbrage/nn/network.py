"""The whole network: token vectors in, logits out, in stages that can each be a text's last."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import Literal, NamedTuple

import msgspec
import torch
from torch import Tensor, nn

from umbrage.detection.outputs import PRIORITY
from umbrage.detection.token_pruning import kept_count
from umbrage.nn.encoder import EncoderLayer
from umbrage.nn.graph import Graph, graph_bias
from umbrage.nn.heads import CapsuleHead, ExitHead, PooledHead, TokenRankingHead
from umbrage.nn.parser import ParserHead
from umbrage.papers.baselines import BiGruHead, BiLstmHead, CnnHead

POSITIONS = 512

HeadName = Literal["capsules", "attention", "pooled", "parser", "cnn", "bi-lstm", "bi-gru"]
_PLAIN_HEADS = {
    "pooled": PooledHead,
    "parser": ParserHead,
    "cnn": CnnHead,
    "bi-lstm": BiLstmHead,
    "bi-gru": BiGruHead,
}


class Shape(msgspec.Struct, frozen=True, kw_only=True):
    width: int
    layers: int
    heads: int
    feed_forward: int
    exits: tuple[int, ...] = ()  # the layers after which a clear case may stop
    ranks_tokens: bool = msgspec.field(default=True, name="sifts")  # whether the exits do, for token pruning
    norm_epsilon: float = 1e-5
    graph: Graph | None = None
    head: HeadName = "capsules"
    head_width: int = 128
    gru_units: int = 92
    capsules: int = 10
    capsule_width: int = 16
    routing_rounds: int = 3
    shortcut: bool = False


class StageOutput(NamedTuple):
    hidden: Tensor  # [rows, tokens, width]
    text: Tensor  # [rows, TEXT_OUTPUTS]
    tokens: Tensor | None  # [rows, tokens, token outputs]
    places: Tensor | None = None  # [rows, tokens] in the input, -1 for padding; None if none were dropped

    def of(self, rows: Tensor) -> "StageOutput":
        return StageOutput._make(None if part is None else part[rows] for part in self)

    def aligned(self, values: Tensor) -> Tensor:
        """Of values for every token of the input, those for this stage's tokens; NaN for padding."""
        if self.places is None:
            return values
        return _gathered(values, self.places.clamp(min=0)).masked_fill(self.places[..., None] < 0, torch.nan)


class Positions(nn.Module):
    def __init__(self, width: int, norm_epsilon: float) -> None:
        super().__init__()
        self.table = nn.Embedding(POSITIONS, width)
        self.norm = nn.LayerNorm(width, norm_epsilon)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.norm(vectors + self.table.weight[: vectors.shape[1]])


class Stage(nn.Module):
    def __init__(self, shape: Shape, start: int, stop: int) -> None:
        super().__init__()
        self.positions = Positions(shape.width, shape.norm_epsilon) if start == 0 < stop else nn.Identity()
        self.layers = nn.ModuleList(
            EncoderLayer(
                width=shape.width,
                heads=shape.heads,
                feed_forward=shape.feed_forward,
                norm_epsilon=shape.norm_epsilon,
            )
            for _ in range(start, stop)
        )
        self._shape, self._start = shape, start
        self.head: nn.Module
        if stop < shape.layers or shape.head == "attention":
            self.head = (TokenRankingHead if shape.ranks_tokens else ExitHead)(
                inputs=shape.width, width=shape.head_width
            )
        elif shape.head != "capsules":
            self.head = _PLAIN_HEADS[shape.head](inputs=shape.width)
        else:
            self.head = CapsuleHead(
                inputs=shape.width,
                width=shape.head_width,
                gru_units=shape.gru_units,
                capsules=shape.capsules,
                capsule_width=shape.capsule_width,
                rounds=shape.routing_rounds,
                shortcut=shape.shortcut,
            )

    def forward(self, hidden: Tensor, distances: Tensor | None = None) -> StageOutput:
        """As a bundle runs it: with no padding."""
        return self.trace(hidden, None, distances)[0]

    def trace(
        self, hidden: Tensor, mask: Tensor | None, distances: Tensor | None
    ) -> tuple[StageOutput, list[Tensor]]:
        """The output, and the states after each layer. Only graph attention reads `distances`."""
        graph, bias = self._shape.graph, None
        if graph:
            assert distances is not None, "graph attention needs the tree distances"
            bias = graph_bias(distances, graph, self._shape.heads)
        hidden = self.positions(hidden)
        states = [
            hidden := layer(hidden, mask, bias if graph and graph.covers(number) else None)
            for number, layer in enumerate(self.layers, self._start)
        ]
        return StageOutput(hidden, *self.head(hidden, mask)), states


class Network(nn.Module):
    """The embedding table is not part of it. With no layers, it is a head that reads word vectors."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.stages = nn.ModuleList(Stage(shape, *ends) for ends in pairwise((0, *shape.exits, shape.layers)))

    @property
    def layers(self) -> list[EncoderLayer]:
        return [module for module in self.modules() if isinstance(module, EncoderLayer)]

    def forward(
        self,
        vectors: Tensor,
        mask: Tensor | None = None,
        *,
        keep: Sequence[float] = (),
        distances: Tensor | None = None,
    ) -> tuple[list[StageOutput], list[Tensor]]:
        """Every stage's output, and the states after every layer. `keep` is as in each `Exit`."""
        outputs, states, places = [], [], None
        for stage, share in zip_longest(self.stages, keep, fillvalue=1.0):
            assert isinstance(stage, Stage)
            output, stage_states = stage.trace(vectors, mask, distances)
            outputs.append(output._replace(places=places))
            vectors = output.hidden
            states += stage_states
            if output.tokens is not None and kept_count(vectors.shape[1], share) < vectors.shape[1]:
                chosen, mask = _foremost(output.tokens[..., PRIORITY], mask, share)
                vectors = _gathered(vectors, chosen)
                if distances is not None:
                    distances = _gathered(_gathered(distances, chosen).mT, chosen).mT
                places = (chosen if places is None else places.gather(1, chosen)).masked_fill(~mask, -1)
        return outputs, states

    def set_dropout(self, rate: float) -> None:
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = rate


def _foremost(priorities: Tensor, mask: Tensor | None, keep: float) -> tuple[Tensor, Tensor]:
    """The places of each row's highest priorities, in the text's order, and which of them are real."""
    if mask is None:
        mask = torch.ones_like(priorities, dtype=torch.bool)
    length = mask.shape[1]
    best = priorities.masked_fill(~mask, -1).topk(kept_count(length, keep)).indices
    real = torch.arange(best.shape[1], device=mask.device) < kept_count(mask.sum(1, keepdim=True), keep)
    return best.masked_fill(~real, length - 1).sort().values, real


def _gathered(values: Tensor, places: Tensor) -> Tensor:
    return values.gather(1, places[..., None].expand(-1, -1, values.shape[2]))

"""Removing the attention heads and feed-forward units that the loss misses least."""

import msgspec
import torch
from torch import Tensor, nn

from umbrage.nn.encoder import HEAD_WIDTH
from umbrage.nn.network import Network


class UnitPruner(nn.Module):
    """Silences groups of a linear layer's inputs, by how much the loss would change without them."""

    def __init__(self, *, units: int, keep: int) -> None:
        super().__init__()
        self.keep = keep
        self.importance = nn.Buffer(torch.zeros(units))
        self.alive = nn.Buffer(torch.ones(units, dtype=torch.bool))

    @torch.no_grad()
    def observe(self, weight: Tensor) -> None:
        assert weight.grad is not None
        # The first-order change in the loss if the unit were switched off (Michel et al. 2019).
        change = (weight * weight.grad).sum(0).view(len(self.alive), -1).sum(1)
        self.importance.lerp_(change.abs(), 0.02)

    @torch.no_grad()
    def prune(self, weight: Tensor, progress: float) -> None:
        """Fast at first and slow near the end, when each unit matters more (Zhu and Gupta 2017)."""
        units = len(self.alive)
        count = self.keep + round((units - self.keep) * (1 - progress) ** 3)
        best = self.importance.masked_fill(~self.alive, -1).topk(count).indices
        self.alive.zero_().index_fill_(0, best, True)
        weight.view(len(weight), units, -1).mul_(self.alive[:, None])


class Pruner(nn.Module):
    def __init__(self, network: Network, *, heads: int, feed_forward: int) -> None:
        super().__init__()
        shape = network.shape
        self.shape = msgspec.structs.replace(shape, heads=heads, feed_forward=feed_forward)
        self.pairs: list[tuple[UnitPruner, Tensor]] = []
        for layer in network.layers:
            self.pairs.append((UnitPruner(units=shape.heads, keep=heads), layer.attention_output.weight))
            self.pairs.append(
                (UnitPruner(units=shape.feed_forward, keep=feed_forward), layer.contract.weight)
            )
        self.pruners = nn.ModuleList(pruner for pruner, _ in self.pairs)

    def observe(self) -> None:
        for pruner, weight in self.pairs:
            pruner.observe(weight)

    def prune(self, progress: float) -> None:
        for pruner, weight in self.pairs:
            pruner.prune(weight, progress)

    def shrunk(self, network: Network) -> Network:
        """A smaller network without the silenced units, which gives the same results."""
        state = network.state_dict()
        names = {module: name for name, module in network.named_modules()}
        alive = iter(pruner.alive for pruner, _ in self.pairs)
        for layer in network.layers:
            heads, units = next(alive).repeat_interleave(HEAD_WIDTH), next(alive)
            for source, kept in ((layer.query_key_value, heads.repeat(3)), (layer.expand, units)):
                for key in (f"{names[source]}.weight", f"{names[source]}.bias"):
                    state[key] = state[key][kept]
            for sink, kept in ((layer.attention_output, heads), (layer.contract, units)):
                for key in (f"{names[sink]}.weight", f"{names[sink]}.balance"):
                    state[key] = state[key][..., kept]
        smaller = Network(self.shape)
        smaller.load_state_dict(state)
        return smaller

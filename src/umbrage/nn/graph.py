"""GA-XLM-R's graph attention (Wang 2023, equations 3 to 5), as a bias on ordinary attention.

The paper masks the pairs that are more than ρ steps apart in the tree, divides the remaining weights by their
distance D, and normalises again. That equals one softmax with M − log D added to the scores.
"""

from typing import Annotated

import msgspec
import torch
from torch import Tensor

from umbrage.errors import UmbrageError

# Finite and within half precision, so that a padded token with nothing in reach gives no NaN.
_MASKED = -1e4

_Count = Annotated[int, msgspec.Meta(ge=0)]


class Graph(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    limits: tuple[_Count, ...]  # ρ for each head from the first, 0 for no limit; the other heads are ordinary
    layers: tuple[_Count, ...] | None = None  # counted from 0; None for all

    def covers(self, layer: int) -> bool:
        return self.layers is None or layer in self.layers


def graph_bias(distances: Tensor, graph: Graph, heads: int) -> Tensor:
    """Distances [rows, tokens, tokens], padded with any value, to a bias [rows, heads, tokens, tokens]."""
    if len(graph.limits) > heads:
        raise UmbrageError(f"The graph has {len(graph.limits)} limits, but a layer has only {heads} heads.")
    steps = distances.float().clamp(min=1)
    nearness = -steps.log()
    within = {
        limit: nearness.masked_fill(steps > limit, _MASKED) if limit else nearness
        for limit in sorted(set(graph.limits))
    }
    ordinary = [torch.zeros_like(steps)] * (heads - len(graph.limits))
    return torch.stack([within[limit] for limit in graph.limits] + ordinary, dim=1)

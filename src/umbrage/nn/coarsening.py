"""Rounding weights to few values, so that their file zips well, as GPTQ does (Frantar et al. 2023)."""

import torch
from torch import Tensor

from umbrage.nn.int8 import WEIGHT_LIMIT, Int8Linear

_DAMPING = 0.05
_BLOCK = 128


@torch.no_grad()
def coarsen(layer: Int8Linear, sample: Tensor) -> None:
    """Round the weights to the layer's own `grid`. `sample` is [tokens, inputs].

    Each column's rounding error is made up for by the columns that are not yet rounded.
    """
    weight, sample = (layer.weight / layer.balance).T.contiguous(), sample.float() * layer.balance
    scale = layer.grid()[:, 0]
    products = sample.T @ sample
    products.diagonal().add_(_DAMPING * products.diagonal().mean() + 1e-6)
    spread = torch.linalg.cholesky(torch.cholesky_inverse(torch.linalg.cholesky(products)), upper=True)
    for start in range(0, len(weight), _BLOCK):
        stop = min(start + _BLOCK, len(weight))
        errors = torch.empty_like(weight[start:stop])
        for at in range(start, stop):
            rounded = (weight[at] / scale).round().clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT) * scale
            errors[at - start] = (weight[at] - rounded) / spread[at, at]
            weight[at + 1 : stop] -= spread[at, at + 1 : stop, None] * errors[at - start]
            weight[at] = rounded
        weight[stop:] -= spread[start:stop, stop:].T @ errors
    layer.weight.copy_(weight.T * layer.balance)
    layer.coarse_scale = scale[:, None]

"""Fitting a network's rounding to a sample of its training rows."""

from collections.abc import Callable
from random import Random

import torch
from torch import Tensor

from umbrage.nn.coarsening import coarsen
from umbrage.nn.int8 import Int8Linear, int8_layers
from umbrage.nn.network import Network
from umbrage.nn.table import Table
from umbrage.training.data.encoding import Batch, collate
from umbrage.training.data.sampling import EpochSampler, WeightedSampler

_RANGE_ROWS = 128
_COARSENING_ROWS, _COARSENING_TOKENS = 640, 48  # cut short, since most of a long row's batch is padding


class Quantiser:
    """Each layer is fitted on inputs that the layers before it have already rounded."""

    def __init__(self, network: Network, table: Table, sampler: WeightedSampler | EpochSampler) -> None:
        self._network, self._table, self._sampler = network, table, sampler

    def start(self) -> None:
        """Round from now on, and fit the int8 ranges that are not yet fixed."""
        layers = int8_layers(self._network).values()
        for layer in layers:
            layer.quantising = True
        if unfitted := [layer for layer in layers if layer.input_scale == 0]:
            self._fit(unfitted, Int8Linear.fit_range, self._sample(_RANGE_ROWS))

    def keep_coarse(self) -> None:
        """For a network that was trained and stored with coarse weights: export those very codes."""
        self._shorten_floats()
        for layer in int8_layers(self._network).values():
            assert layer.stored_scale is not None
            layer.coarse_scale = layer.stored_scale.to(layer.weight.device)

    def coarsen(self, step: float) -> None:
        """`step` is a share of each row's root mean square."""
        for layer in int8_layers(self._network).values():
            layer.step = step
        self._round_to_grids()

    def coarsen_like(self, earlier: Network) -> None:
        """Round to the grids of the network that it was trained from.

        Most weights have hardly left those, so this adds less noise than new grids would.
        """
        for name, old in int8_layers(earlier.to(self._table.vectors.device)).items():
            layer = self._network.get_submodule(name)
            assert isinstance(layer, Int8Linear) and old.stored_scale is not None
            layer.load_state_dict(dict(old.named_buffers()), strict=False)
            layer.coarse_scale = old.stored_scale.to(layer.weight.device)
        self._round_to_grids()

    def _round_to_grids(self) -> None:
        self._shorten_floats()
        batch, cut = self._sample(_COARSENING_ROWS), slice(_COARSENING_TOKENS)
        distances = None if batch.distances is None else batch.distances[:, cut, cut]
        batch = batch._replace(ids=batch.ids[:, cut], mask=batch.mask[:, cut], distances=distances)
        self._fit(list(int8_layers(self._network).values()), coarsen, batch)

    @torch.no_grad()
    def _shorten_floats(self) -> None:
        for weight in self._network.parameters():
            weight.copy_(weight.half())  # those that stay floats then zip to little more than half

    def _sample(self, rows: int) -> Batch:
        rng = Random(0)
        return collate([self._sampler.draw(rng) for _ in range(rows)]).on(self._table.vectors.device)

    @torch.no_grad()
    def _fit(self, layers: list[Int8Linear], fit: Callable[[Int8Linear, Tensor], None], batch: Batch) -> None:
        def fit_to_inputs(layer: Int8Linear, inputs: tuple[Tensor]) -> None:
            fit(layer, inputs[0][batch.mask])

        hooks = [layer.register_forward_pre_hook(fit_to_inputs) for layer in layers]
        self._network.eval()(self._table(batch.ids), batch.mask, distances=batch.distances)
        self._network.train()
        for hook in hooks:
            hook.remove()

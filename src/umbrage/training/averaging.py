"""Ending a phase on the mean of its later weights, which takes out the noise of small batches."""

from typing import Any

import lightning
import torch
from torch import Tensor

_EVERY_STEPS = 4  # neighbouring steps differ too little to be worth the time


class AverageWeights(lightning.Callback):
    """Lightning's own callback would copy the whole module, with its table and its training rows."""

    def __init__(self, *, from_step: int) -> None:
        self._from_step = from_step
        self._count = 0
        self._means: dict[str, Tensor] = {}

    @torch.no_grad()
    def on_train_batch_end(
        self, trainer: lightning.Trainer, module: lightning.LightningModule, *_: Any
    ) -> None:
        if trainer.global_step <= self._from_step or trainer.global_step % _EVERY_STEPS:
            return
        self._count += 1
        for name, weight in module.named_parameters():
            if weight.requires_grad:
                mean = self._means.get(name, weight).to(weight.device)
                self._means[name] = mean.lerp(weight, 1 / self._count)

    def on_train_end(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        module.load_state_dict(self._means, strict=False)

    def state_dict(self) -> dict[str, Any]:
        return {"count": self._count, "means": self._means}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._count, self._means = state_dict["count"], state_dict["means"]

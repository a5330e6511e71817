"""Checks on dev rows: the loss on the way, to keep the best weights, and the AUC at the end."""

import logging
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import lightning
import numpy as np
import torch
from torch import Tensor

from umbrage.corpus.example import Example
from umbrage.errors import UmbrageError
from umbrage.stats.metrics import auc
from umbrage.training.data.encoding import EncodedRow
from umbrage.training.inference import Trained, half_precision, sorted_batches
from umbrage.training.recipe import Phase

log = logging.getLogger(__name__)


class KeepBest(lightning.Callback):
    """Early stopping: the phase ends on the weights that had the lowest dev loss."""

    def __init__(self, rows: Sequence[EncodedRow], phase: Phase) -> None:
        if phase.checks and not rows:
            raise UmbrageError("`checks` needs dev rows. Set data.dev_share.")
        self._rows, self._patience = rows, phase.patience
        self._steps = {phase.steps * check // phase.checks for check in range(1, phase.checks + 1)}
        self.losses: dict[int, float] = {}  # by step
        self._weights: dict[str, Tensor] = {}

    @property
    def best_step(self) -> int | None:
        return min(self.losses, key=self.losses.__getitem__, default=None)

    def on_train_batch_end(self, trainer: lightning.Trainer, module: Any, *_: Any) -> None:
        step = trainer.global_step
        if step not in self._steps:
            return
        module.eval()
        with torch.no_grad(), half_precision():
            total = sum(module.row_losses(batch).sum() for _, batch in sorted_batches(self._rows))
        module.train()
        self.losses[step] = round(float(total) / len(self._rows), 5)
        log.info("Step %d: dev loss %.4f", step, self.losses[step])
        if step == self.best_step:
            self._weights = {name: tensor.clone() for name, tensor in module.state_dict().items()}
        elif self._patience and self.best_step not in list(self.losses)[-self._patience :]:
            trainer.should_stop = True

    def on_train_end(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        if self._weights:
            module.load_state_dict(self._weights)
            self._weights = {}

    def state_dict(self) -> dict[str, Any]:
        return {"losses": self.losses, "weights": self._weights}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.losses, self._weights = state_dict["losses"], state_dict["weights"]


def dev_auc(trained: Trained, examples: Sequence[Example]) -> dict[str, list[float]]:
    """For each set that has both classes, and for their mean: one AUC a stage."""
    examples = [example for example in examples if example.toxic is not None]
    logits, labels = trained.toxicity_logits(examples), np.array([example.toxic for example in examples])
    sources = np.array([example.source for example in examples])
    results = {}
    for source in np.unique(sources).tolist():
        rows = sources == source
        if 0 < labels[rows].mean() < 1:
            results[source] = [float(auc(labels[rows], column) or 0) for column in logits[rows].T]
    return results | {"mean": [fmean(column) for column in zip(*results.values(), strict=True)]}

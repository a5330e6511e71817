"""One phase of training, on Lightning."""

import os
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from random import Random
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import Callback, ModelCheckpoint, TQDMProgressBar
from torch import Tensor, nn

from umbrage.detection.outputs import TOXIC
from umbrage.errors import UmbrageError
from umbrage.nn.int8 import int8_layers
from umbrage.nn.network import Network
from umbrage.nn.parser import parser_loss
from umbrage.nn.pruning import Pruner
from umbrage.nn.table import Table
from umbrage.training.data.encoding import Batch
from umbrage.training.data.sampling import EpochSampler, WeightedSampler
from umbrage.training.objective import detail_loss, entity_loss, toxicity_labels, toxicity_loss
from umbrage.training.quantising import Quantiser
from umbrage.training.recipe import Loss, Phase
from umbrage.training.teaching import Teacher

_CHECKPOINT_EVERY = timedelta(minutes=5)
_BIAS_GAIN = 5  # so that a set's bias term settles before the network learns to tell the sets apart
_SMALL_BATCH_TOKENS = 4096


class TrainingModule(lightning.LightningModule):
    def __init__(
        self,
        network: Network,
        embeddings: Table,
        sampler: WeightedSampler | EpochSampler,
        teacher: Teacher | None,
        phase: Phase,
        loss: Loss,
    ) -> None:
        super().__init__()
        self.network, self.teacher = network.train(), teacher
        self.embeddings = embeddings
        self.set_bias = nn.Embedding(len(sampler.sources) + 1, 1, padding_idx=0)
        nn.init.zeros_(self.set_bias.weight)
        pruning = phase.pruning
        self.pruner = pruning and Pruner(network, heads=pruning.heads, feed_forward=pruning.feed_forward)
        self._sampler, self._phase, self._weights = sampler, phase, loss
        network.set_dropout(phase.dropout)
        for layer in int8_layers(network).values():
            layer.step = phase.weight_step
            if not phase.rounding:
                layer.input_scale.zero_()  # its inputs will drift, so their range must be fitted again
        if phase.frozen_layers:
            for part in (network.get_submodule("stages.0.positions"), *network.layers[: phase.frozen_layers]):
                part.requires_grad_(False)

    def train_dataloader(self) -> Iterator[Batch]:
        # On a CPU the network needs every core; a GPU needs many to keep it fed with large batches.
        hungry = self.device.type == "cuda" and self._phase.batch_tokens > _SMALL_BATCH_TOKENS
        workers = min(12, (os.cpu_count() or 1) - 1) if hungry else 0
        yield from self._sampler.batches_from(self.global_step, workers=workers)

    def on_train_start(self) -> None:
        if self._phase.rounding:
            Quantiser(self.network, self.embeddings, self._sampler).start()

    def training_step(self, batch: Batch) -> Tensor:
        if self.teacher:
            batch = self.teacher.with_other_words(batch)
        # The shares vary, so that others can be chosen after training.
        power = Random(self.global_step).uniform(0.3, 1.7)
        keep = [share**power for share in self._phase.keep]
        loss = self.row_losses(batch, keep=keep).mean()
        self.log("loss", loss, prog_bar=True, logger=False)
        return loss

    def row_losses(self, batch: Batch, *, keep: Sequence[float] = ()) -> Tensor:
        stages, _ = self.network(self.embeddings(batch.ids), batch.mask, keep=keep, distances=batch.distances)
        if self.network.shape.head == "parser":
            if batch.tree_labels is None:
                raise UmbrageError("A parser learns from treebanks alone. Name only those in data.sets.")
            return parser_loss(stages[-1].tokens, batch.mask, batch.tree_labels)
        toxic = toxicity_labels(batch.text_labels, stages[-1].text)
        bias = _BIAS_GAIN * self.set_bias(batch.sources)[:, 0]
        losses = [
            toxicity_loss(stage.text[:, TOXIC] + bias, toxic, self._weights)
            + detail_loss(stage, batch.text_labels, batch.token_labels, self._weights)
            for stage in stages
        ]
        if batch.entity_tags is not None and self.network.shape.head == "pooled":
            losses[-1] = losses[-1] + self._weights.tokens * entity_loss(stages[-1], batch.entity_tags)
        if self.teacher:
            losses = self.teacher.joined(losses, batch, stages, self._weights)
        return losses[-1] + self._weights.exits * sum(losses[:-1])

    def on_before_optimizer_step(self, optimizer: Any) -> None:
        if self.pruner:
            self.pruner.observe()

    def on_train_batch_end(self, *_: Any) -> None:
        if self.pruner and (pruning := self._phase.pruning):
            progress = (self.global_step / self._phase.steps - pruning.start) / (pruning.end - pruning.start)
            self.pruner.prune(min(max(progress, 0), 1))

    def configure_optimizers(self) -> Any:
        phase = self._phase
        groups: dict[float, list[Tensor]] = {phase.learning_rate: [], phase.head_learning_rate: []}
        for name, parameter in self.named_parameters():
            pretrained = ".layers." in name or ".positions." in name or name.startswith("embeddings.")
            if parameter.requires_grad:
                groups[phase.learning_rate if pretrained else phase.head_learning_rate].append(parameter)
        by_rate = [{"params": parameters, "lr": rate} for rate, parameters in groups.items()]
        optimizer: torch.optim.Optimizer
        if phase.plain_adam:
            optimizer = torch.optim.Adam(by_rate, fused=True)
        else:
            optimizer = torch.optim.AdamW(by_rate, betas=(0.9, 0.98), eps=1e-6, fused=True)

        def rate_share(step: int) -> float:
            rising = (step + 1) / max(1, phase.warmup * phase.steps)
            return min(rising, 1 - (1 - phase.final_rate_share) * step / phase.steps)

        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, rate_share)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def configure_gradient_clipping(self, optimizer: Any, *_: Any, **__: Any) -> None:
        if self._phase.plain_adam:
            return
        # Lightning's own clipping refuses a fused optimiser, for a reason that holds only in fp16.
        nn.utils.clip_grad_norm_([p for group in optimizer.param_groups for p in group["params"]], 1.0)


class _Progress(TQDMProgressBar):
    def on_train_start(self, trainer: lightning.Trainer, *_: Any) -> None:
        super().on_train_start()
        self.train_progress_bar.total, self.train_progress_bar.initial = (
            trainer.max_steps,
            trainer.global_step,
        )
        self.train_progress_bar.set_description(Path(trainer.default_root_dir).name)

    def on_train_epoch_start(self, *_: Any) -> None:
        """A phase is one epoch, and a resumed one never starts."""


def train(module: TrainingModule, *, steps: int, folder: Path, callbacks: Sequence[Callback] = ()) -> Network:
    """Train, going on from the folder's checkpoint if it has one."""
    gpu = torch.cuda.is_available()
    # Without bf16 instructions, a processor only emulates the type, and slowly.
    half = torch.cuda.is_bf16_supported() if gpu else torch.cpu._is_avx512_bf16_supported()
    if gpu:
        torch.set_float32_matmul_precision("high")
    elif half:
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)  # it rules the CPU's attention too
    checkpoint = folder / "checkpoint.ckpt"
    saver = ModelCheckpoint(
        folder, checkpoint.stem, train_time_interval=_CHECKPOINT_EVERY, enable_version_counter=False
    )
    trainer = lightning.Trainer(
        accelerator="cuda" if gpu else "cpu",
        devices=1,
        precision="bf16-mixed" if half else "32-true",
        max_steps=steps,
        default_root_dir=folder,
        callbacks=[*callbacks, saver, _Progress(refresh_rate=50 if gpu else 1)],
        logger=False,
        enable_model_summary=False,
    )
    trainer.fit(module, ckpt_path=checkpoint if checkpoint.exists() else None)
    return module.pruner.shrunk(module.network) if module.pruner else module.network

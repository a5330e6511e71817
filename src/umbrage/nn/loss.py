"""The losses. A label of NaN is one that the row's set does not give, and adds nothing."""

import torch
from torch import Tensor
from torch.nn import functional


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    loss = functional.binary_cross_entropy_with_logits(logits, labels.nan_to_num(), reduction="none")
    return loss * ~labels.isnan()


def fused_loss(logits: Tensor, labels: Tensor, *, focal_weight: float, alpha: float, gamma: float) -> Tensor:
    """XRBi-GAC's loss for each element: binary cross-entropy + weight × focal loss."""
    known = labels.nan_to_num()
    positive = alpha * torch.sigmoid(-logits) ** gamma * functional.softplus(-logits)
    negative = (1 - alpha) * torch.sigmoid(logits) ** gamma * functional.softplus(logits)
    focal = (known * positive + (1 - known) * negative) * ~labels.isnan()
    return cross_entropy(logits, labels) + focal_weight * focal


def choice_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Softmax cross-entropy for each row."""
    return -(labels.nan_to_num() * logits.log_softmax(-1)).sum(-1)


def tagging_loss(logits: Tensor, classes: Tensor) -> Tensor:
    """Softmax cross-entropy, summed over each row's tokens. A negative class is a token without a label."""
    loss = functional.cross_entropy(
        logits.flatten(0, 1), classes.clamp(min=-1).flatten(), ignore_index=-1, reduction="none"
    )
    return loss.view_as(classes).sum(1)


def squared_error(values: Tensor, labels: Tensor) -> Tensor:
    return (values - labels.nan_to_num()).square() * ~labels.isnan()

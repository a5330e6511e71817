"""How far a network's outputs are from the labels. Each function returns one loss for each row."""

import torch
from torch import Tensor

from umbrage.detection import outputs
from umbrage.nn.loss import choice_loss, cross_entropy, fused_loss, squared_error, tagging_loss
from umbrage.nn.network import StageOutput
from umbrage.papers.entity_tags import NO_TAG
from umbrage.training.recipe import Loss

_HATE = outputs.column("identity_attack")
_OTHER_OFFENCES = [outputs.column(name) for name in ("insult", "threat", "profanity")]


def toxicity_loss(logits: Tensor, labels: Tensor, weights: Loss) -> Tensor:
    return fused_loss(
        logits,
        labels,
        focal_weight=weights.focal_weight,
        alpha=weights.focal_alpha,
        gamma=weights.focal_gamma,
    )


def detail_loss(
    output: StageOutput,
    text_labels: Tensor,
    token_labels: Tensor,
    weights: Loss,
    *,
    if_toxic: Tensor | float = 1,
) -> Tensor:
    """Every output but toxicity. `if_toxic` weighs those that mean something only for a toxic text."""
    text = output.text
    loss = weights.categories * cross_entropy(
        text[:, outputs.CATEGORY], text_labels[:, outputs.CATEGORY]
    ).sum(1)
    intensity = squared_error(text[:, outputs.INTENSITY].sigmoid(), text_labels[:, outputs.INTENSITY])
    loss = loss + weights.intensity * intensity
    if output.tokens is None:  # a toxic text always goes on to the last stage for the rest
        return loss
    token_labels = output.aligned(token_labels)
    hierarchy = cross_entropy(text[:, outputs.TARGETED], text_labels[:, outputs.TARGETED])
    hierarchy = hierarchy + choice_loss(text[:, outputs.TARGET_TYPE], text_labels[:, outputs.TARGET_TYPE])
    labelled_tokens = (~token_labels.isnan()).sum(1).clamp(min=1)
    # The root lets a long text count for more than a short one, but not in proportion.
    errors = cross_entropy(output.tokens[..., : outputs.TOKEN_OUTPUTS], token_labels)
    tokens = (errors.sum(1) / labelled_tokens.sqrt()).sum(1)
    return loss + if_toxic * (weights.hierarchy * hierarchy + weights.tokens * tokens)


def entity_loss(output: StageOutput, tags: Tensor) -> Tensor:
    assert output.tokens is not None
    errors = tagging_loss(output.tokens[..., outputs.ENTITY_TAGS], tags)
    return errors / (tags != NO_TAG).sum(1).clamp(min=1).sqrt()


def toxicity_labels(text_labels: Tensor, logits: Tensor) -> Tensor:
    """The labels of toxicity, with a stand-in where a set says only "not hate".

    Such a text may still be rude, so it is not taken as clean. It is as toxic as the network itself finds it
    insulting, threatening or profane. Without these rows, such sets would teach that naming a group is toxic.
    """
    labels = text_labels[:, outputs.TOXIC]
    otherwise = torch.stack([logits[:, column] for column in _OTHER_OFFENCES]).amax(0).detach().sigmoid()
    return torch.where(labels.isnan() & (text_labels[:, _HATE] == 0), otherwise.square(), labels)

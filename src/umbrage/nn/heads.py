"""From the encoder's states to the logits that `detection.outputs` names."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from umbrage.detection.outputs import ENTITY_TYPES, NAME_TYPES, TEXT_OUTPUTS, TOKEN_OUTPUTS
from umbrage.nn.capsules import Capsules
from umbrage.nn.int8 import Int8Linear
from umbrage.nn.recurrent import BiGru, SelfAttention


class ExitHead(nn.Module):
    """The exit of bundles of format 1: an opinion on the text alone."""

    def __init__(self, *, inputs: int, width: int) -> None:
        super().__init__()
        self.narrow = Int8Linear(inputs, width)
        self.text = nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, TEXT_OUTPUTS))

    def forward(self, hidden: Tensor, mask: Tensor | None) -> tuple[Tensor, None]:
        features = functional.relu(self.narrow(hidden)).float()
        highest = (features if mask is None else features * mask[..., None]).amax(1)
        return self.text(torch.cat([_mean(features, mask), highest], dim=-1)).float(), None


class TokenRankingHead(ExitHead):
    """A cheap opinion part-way up the encoder, which settles clear cases and ranks the others' tokens."""

    def __init__(self, *, inputs: int, width: int) -> None:
        super().__init__(inputs=inputs, width=width)
        self.tokens = nn.Linear(width, TOKEN_OUTPUTS + 1)

    def forward(self, hidden: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        features = functional.relu(self.narrow(hidden)).float()
        # Half precision would tie many priorities.
        with torch.autocast(hidden.device.type, enabled=False):
            logits = self.tokens(features)
            tokens, scores = logits[..., :TOKEN_OUTPUTS], logits[..., TOKEN_OUTPUTS]
            if mask is not None:
                scores = scores.masked_fill(~mask, -torch.inf)
            attention = scores.softmax(1)
            text = self.text(
                torch.cat([_mean(features, mask), (attention[:, None] @ features)[:, 0]], dim=-1)
            )
            priority = _priority((attention + tokens.sigmoid().sum(2)).detach(), mask)
            return text, torch.cat([tokens, priority[..., None]], dim=-1)


def _mean(features: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return features.mean(1)
    return (features * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def _priority(weights: Tensor, mask: Tensor | None) -> Tensor:
    """A token's own weight and half its neighbours', which may negate it or end its word."""
    if mask is not None:
        weights = weights * mask
    beside = functional.pad(weights, (1, 1))
    priority = weights + (beside[:, :-2] + beside[:, 2:]) / 2
    # Attention heads rest on the start mark when they have nothing to say, so it always stays.
    return functional.pad(priority[:, 1:], (1, 0), value=100.0)


class PooledHead(nn.Module):
    """MLOffense's equation 6: one linear layer on the first token's state, and one for each token's tag."""

    def __init__(self, *, inputs: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.0)
        self.text = nn.Linear(inputs, TEXT_OUTPUTS)
        self.toxic_tokens = nn.Linear(inputs, 1)
        self.tags = nn.Linear(inputs, 1 + 2 * len(ENTITY_TYPES))

    def forward(self, hidden: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        hidden = self.dropout(hidden)
        tags, first_name = self.tags(hidden).float(), -2 * len(NAME_TYPES)
        names, others = tags[..., first_name:], tags[..., :first_name]
        target = names.logsumexp(2, keepdim=True) - others.logsumexp(2, keepdim=True)  # the odds of a name
        tokens = torch.cat([target, self.toxic_tokens(hidden).float(), tags], dim=-1)
        return self.text(hidden[:, 0]).float(), tokens


class Shortcut(nn.Module):
    """A path around the capsules: each output's strongest token.

    A word or two often decide a rare kind, and the capsules are slow to pass that on.
    """

    def __init__(self, *, inputs: int) -> None:
        super().__init__()
        self.text = nn.Linear(inputs, TEXT_OUTPUTS, bias=False)
        nn.init.zeros_(self.text.weight)  # so that adding it to a trained network changes nothing

    def forward(self, hidden: Tensor, mask: Tensor | None) -> Tensor:
        logits = self.text(hidden)
        return (logits if mask is None else logits.masked_fill(~mask[..., None], -torch.inf)).amax(1)


class CapsuleHead(nn.Module):
    """XRBi-GAC's head: Bi-GRU, self-attention, capsules and a dense layer; and logits for each token."""

    def __init__(
        self,
        *,
        inputs: int,
        width: int,
        gru_units: int,
        capsules: int,
        capsule_width: int,
        rounds: int,
        shortcut: bool = False,
    ) -> None:
        super().__init__()
        # The GRU runs in floats. On the full width (the paper's; `width` 0) it costs as much as a layer.
        self.narrow = Int8Linear(inputs, width) if width else nn.Identity()
        width = width or inputs
        self.gru = BiGru(inputs=width, units=gru_units)
        self.attention = SelfAttention(width=2 * gru_units)
        self.capsules = Capsules(inputs=2 * gru_units, count=capsules, width=capsule_width, rounds=rounds)
        self.text = nn.Linear(capsules * capsule_width, TEXT_OUTPUTS)
        self.tokens = nn.Linear(width + 2 * gru_units, TOKEN_OUTPUTS)
        self.shortcut = Shortcut(inputs=inputs) if shortcut else None

    def forward(self, hidden: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        features = self.narrow(hidden).float()
        # Recurrence and routing compound rounding errors, so they stay out of half precision.
        with torch.autocast(hidden.device.type, enabled=False):
            states = self.gru(features, mask)
            text = self.text(self.capsules(self.attention(states, mask), mask))
            if self.shortcut:
                text = text + self.shortcut(hidden.float(), mask)
            return text, self.tokens(torch.cat([features, states], dim=-1))

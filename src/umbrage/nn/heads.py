"""From the encoder's states to the logits that `detection.outputs` names."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from umbrage.detection.outputs import TEXT_OUTPUTS, TOKEN_OUTPUTS
from umbrage.nn.capsules import Capsules
from umbrage.nn.int8 import Int8Linear
from umbrage.nn.recurrent import BiGru, SelfAttention


class ExitHead(nn.Module):
    """A cheap opinion part-way up the encoder, good enough to settle clear cases."""

    def __init__(self, *, inputs: int, width: int) -> None:
        super().__init__()
        self.narrow = Int8Linear(inputs, width)
        self.text = nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, TEXT_OUTPUTS))

    def forward(self, hidden: Tensor, mask: Tensor | None) -> tuple[Tensor, None]:
        features = functional.relu(self.narrow(hidden)).float()
        if mask is None:
            mean = features.mean(1)
        else:
            features = features * mask[..., None]
            mean = features.sum(1) / mask.sum(1, keepdim=True)
        return self.text(torch.cat([mean, features.amax(1)], dim=-1)).float(), None


class CapsuleHead(nn.Module):
    """XRBi-GAC's head: Bi-GRU, self-attention, capsules and a dense layer; and logits for each token."""

    def __init__(
        self, *, inputs: int, width: int, gru_units: int, capsules: int, capsule_width: int, rounds: int
    ) -> None:
        super().__init__()
        # The GRU runs in floats. On the encoder's full width it would cost as much as a whole layer.
        self.narrow = Int8Linear(inputs, width)
        self.gru = BiGru(inputs=width, units=gru_units)
        self.attention = SelfAttention(width=2 * gru_units)
        self.capsules = Capsules(inputs=2 * gru_units, count=capsules, width=capsule_width, rounds=rounds)
        self.text = nn.Linear(capsules * capsule_width, TEXT_OUTPUTS)
        self.tokens = nn.Linear(width + 2 * gru_units, TOKEN_OUTPUTS)

    def forward(self, hidden: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        features = self.narrow(hidden).float()
        # Recurrence and routing compound rounding errors, so they stay out of half precision.
        with torch.autocast(hidden.device.type, enabled=False):
            states = self.gru(features, mask)
            text = self.text(self.capsules(self.attention(states, mask), mask))
            return text, self.tokens(torch.cat([features, states], dim=-1))

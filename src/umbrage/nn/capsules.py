"""Capsules with dynamic routing (Sabour et al. 2017), as XRBi-GAC uses them."""

import torch
from torch import Tensor, nn


def squash(vectors: Tensor) -> Tensor:
    """‖s‖² / (1 + ‖s‖²) × s / ‖s‖: the direction stays, and the length falls below 1."""
    squared = (vectors * vectors).sum(-1, keepdim=True)
    return vectors * ((squared + 1e-9).sqrt() / (1 + squared))


def route(votes: Tensor, rounds: int) -> Tensor:
    """Votes [rows, capsules, tokens, width] to capsules [rows, capsules, width]."""
    capsules = squash(votes.sum(2, keepdim=True) / votes.shape[1])  # every coupling starts out equal
    agreement: Tensor | float = 0.0
    for _ in range(rounds - 1):
        agreement = agreement + capsules @ votes.transpose(2, 3)
        capsules = squash(torch.softmax(agreement, dim=1) @ votes)
    return capsules[:, :, 0]


class Capsules(nn.Module):
    def __init__(self, *, inputs: int, count: int, width: int, rounds: int) -> None:
        super().__init__()
        self.count, self.rounds = count, rounds
        self.vote = nn.Linear(inputs, count * width, bias=False)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        """[rows, tokens, inputs] to [rows, count × width]."""
        votes = self.vote(states if mask is None else states * mask[..., None])
        return route(votes.unflatten(-1, (self.count, -1)).transpose(1, 2), self.rounds).flatten(1)

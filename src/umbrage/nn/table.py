"""The embedding table, while a network trains on it."""

from collections.abc import Collection

import torch
from torch import Tensor, nn


class Table(nn.Module):
    """Fixed vectors, plus a learnt change for each of the `tuned` ids.

    Adam never moves a vector that gets no gradient. So tuning only the tokens of the training texts gives
    the same result as tuning all 250,000, with a tenth of the memory and the work.
    """

    def __init__(self, vectors: Tensor, tuned: Collection[int] = ()) -> None:
        super().__init__()
        self.vectors = nn.Buffer(vectors, persistent=False)
        self.changes = None
        if tuned:
            self.tuned = nn.Buffer(torch.tensor(sorted(tuned)))
            self.slots = nn.Buffer(torch.zeros(len(vectors), dtype=torch.long), persistent=False)
            self.slots[self.tuned] = torch.arange(1, len(tuned) + 1)  # slot 0 never changes
            self.changes = nn.Parameter(torch.zeros(len(tuned) + 1, vectors.shape[1]))

    def forward(self, ids: Tensor) -> Tensor:
        if self.changes is None:
            return self.vectors[ids]
        return self.vectors[ids] + nn.functional.embedding(self.slots[ids], self.changes, padding_idx=0)


def with_changes(vectors: Tensor, state: dict[str, Tensor]) -> Tensor:
    """The vectors as a tuned `Table` with this state gives them."""
    return vectors.index_add(0, state["tuned"], state["changes"][1:])

"""The head and loss of our dependency parser: biaffine arc scores (Dozat and Manning 2017) between tokens."""

import torch
from torch import Tensor, nn

from umbrage.detection.outputs import TEXT_OUTPUTS
from umbrage.detection.syntax.arcs import ARC_WIDTH, DEPENDENT, HEAD, PARSER_OUTPUTS, START
from umbrage.nn.loss import tagging_loss

_TURNING_PAIRS = ARC_WIDTH // 4
_SLOWEST_TURN = 0.005  # radians a token


class ParserHead(nn.Module):
    def __init__(self, *, inputs: int, width: int = 768, dropout: float = 0.1) -> None:
        super().__init__()
        self.features = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(inputs, width),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Linear(width, PARSER_OUTPUTS),
        )

    def forward(self, hidden: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        """Text logits of zero, and [rows, tokens, PARSER_OUTPUTS] as `detection.syntax.arcs` names them."""
        features = self.features(hidden).float()
        dependent, head = (_turned(features[..., part]) * ARC_WIDTH**-0.25 for part in (DEPENDENT, HEAD))
        text = features.new_zeros(hidden.shape[0], TEXT_OUTPUTS)
        return text, torch.cat([features[..., START], dependent, head], dim=-1)


def _turned(vectors: Tensor) -> Tensor:
    """Rotate half of each vector by its place (Su et al. 2021), so that a product knows an arc's length.

    The other half stays as it is, for the arcs from the root, whose length means nothing.
    """
    pairs = _TURNING_PAIRS
    speeds = _SLOWEST_TURN ** (torch.arange(pairs, device=vectors.device).float() / pairs)
    angles = torch.arange(vectors.shape[1], device=vectors.device).float()[:, None] * speeds
    cos, sin = angles.cos(), angles.sin()
    x, y, rest = vectors[..., :pairs], vectors[..., pairs : 2 * pairs], vectors[..., 2 * pairs :]
    return torch.cat([x * cos - y * sin, x * sin + y * cos, rest], dim=-1)


def parser_loss(tokens: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
    """One loss for each row. `labels` [rows, tokens, 2] are `tree_labels`, with NaN on marks and padding."""
    starts, heads = labels[..., 0], labels[..., 1]
    with torch.autocast(tokens.device.type, enabled=False):
        arcs = tokens[..., DEPENDENT] @ tokens[..., HEAD].transpose(1, 2)
    arcs = arcs.masked_fill(~mask[:, None, :], -torch.inf)
    heads = heads.masked_fill(heads >= mask.sum(1, keepdim=True) - 1, torch.nan)  # cut off with the row's end
    loss = tagging_loss(tokens[..., START], starts.nan_to_num(-1).long())
    loss = loss + tagging_loss(arcs, heads.nan_to_num(-1).long())
    # The root lets a long sentence count for more than a short one, but not in proportion.
    return loss / (~starts.isnan()).sum(1).clamp(min=1).sqrt()

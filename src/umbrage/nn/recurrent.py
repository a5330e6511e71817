"""XRBi-GAC's Bi-GRU and the self-attention over its states."""

import torch
from torch import Tensor, nn

from umbrage.nn.encoder import thirds


class BiGru(nn.Module):
    """Each direction starts at a row's own first or last token, so padding never reaches a real one."""

    def __init__(self, *, inputs: int, units: int) -> None:
        super().__init__()
        self.onward = nn.GRU(inputs, units, batch_first=True)
        self.backward = nn.GRU(inputs, units, batch_first=True)

    def forward(self, inputs: Tensor, mask: Tensor | None) -> Tensor:
        """[rows, tokens, inputs] to [rows, tokens, 2 × units]."""
        if torch.onnx.is_in_onnx_export():
            return self._as_onnx_operator(inputs)
        backward = _reversed(self.backward(_reversed(inputs, mask))[0], mask)
        return torch.cat([self.onward(inputs)[0], backward], dim=-1)

    def _as_onnx_operator(self, inputs: Tensor) -> Tensor:
        units = self.onward.hidden_size

        def both_ways(name: str) -> Tensor:
            # torch orders the gates reset, update, new; ONNX orders them update, reset, new.
            stacked = torch.stack([getattr(self.onward, name), getattr(self.backward, name)])
            return torch.cat([stacked[:, gate * units : (gate + 1) * units] for gate in (1, 0, 2)], dim=1)

        rows, tokens, _ = inputs.shape
        biases = torch.cat([both_ways("bias_ih_l0"), both_ways("bias_hh_l0")], dim=1)
        states = torch.onnx.ops.symbolic(
            "GRU",
            (inputs.transpose(0, 1), both_ways("weight_ih_l0"), both_ways("weight_hh_l0"), biases),
            {"hidden_size": units, "direction": "bidirectional", "linear_before_reset": 1},
            dtype=inputs.dtype,
            shape=(tokens, 2, rows, units),
        )
        return states.permute(2, 0, 1, 3).flatten(2)


def _reversed(values: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return values.flip(1)
    positions = torch.arange(values.shape[1], device=values.device)
    order = (mask.sum(1, keepdim=True) - 1 - positions) % values.shape[1]
    return values.gather(1, order[..., None].expand_as(values))


class SelfAttention(nn.Module):
    """softmax(QKᵀ / √d) V with one head, added to its input."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.query_key_value = nn.Linear(width, 3 * width)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = thirds(self.query_key_value(states))
        scores = query @ key.transpose(1, 2) * query.shape[-1] ** -0.5
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, :], -torch.inf)
        return states + scores.softmax(-1) @ value

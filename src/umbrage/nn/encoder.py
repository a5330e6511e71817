"""XLM-R's transformer layer. A mask of None means that no row is padded, as in every exported graph."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from umbrage.nn.int8 import Int8Linear, runtime_operator

HEAD_WIDTH = 64
# cuDNN's attention plans anew for each shape, and no two of our batches have the same one.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def thirds(values: Tensor) -> tuple[Tensor, ...]:
    """`chunk` would do, but it exports as a sequence, which ONNX Runtime copies twice."""
    return values.unflatten(-1, (3, -1)).unbind(-2)


class EncoderLayer(nn.Module):
    def __init__(self, *, width: int, heads: int, feed_forward: int, norm_epsilon: float = 1e-5) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = Int8Linear(width, 3 * heads * HEAD_WIDTH)
        self.attention_output = Int8Linear(heads * HEAD_WIDTH, width)
        self.attention_norm = nn.LayerNorm(width, norm_epsilon)
        self.expand = Int8Linear(width, feed_forward)
        self.contract = Int8Linear(feed_forward, width)
        self.output_norm = nn.LayerNorm(width, norm_epsilon)
        self.dropout = nn.Dropout(0.0)

    def forward(self, hidden: Tensor, mask: Tensor | None, bias: Tensor | None = None) -> Tensor:
        """hidden: [rows, tokens, width]; mask: [rows, tokens], true on real tokens.

        bias: [rows, heads, tokens, tokens], added to the attention scores.
        """
        attended = self._attend(*thirds(self.query_key_value(hidden)), mask=mask, bias=bias)
        hidden = self.attention_norm(self.dropout(self.attention_output(attended)) + hidden)
        update = self.contract(functional.gelu(self.expand(hidden)))
        return self.output_norm(self.dropout(update) + hidden)

    def _attend(self, *parts: Tensor, mask: Tensor | None, bias: Tensor | None) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            # The two inputs left out are the projections' bias and a padding mask.
            inputs = parts if bias is None else (*parts, None, None, bias)
            return runtime_operator("MultiHeadAttention", inputs, shape=parts[0].shape, num_heads=self.heads)
        query, key, value = (part.unflatten(-1, (self.heads, HEAD_WIDTH)).transpose(1, 2) for part in parts)
        allowed = None if mask is None else mask[:, None, None, :]
        if bias is not None:
            bias = bias.to(query.dtype)
            allowed = bias if allowed is None else bias.masked_fill(~allowed, -torch.inf)
        # A processor's fused kernel does not use its bf16 instructions, and trains five times slower.
        with sdpa_kernel(SDPBackend.MATH if query.is_cpu and query.dtype == torch.bfloat16 else _KERNELS):
            attended = functional.scaled_dot_product_attention(query, key, value, attn_mask=allowed)
        return attended.transpose(1, 2).flatten(2)

"""A linear layer that trains in floats and ships in int8.

Its input scale is fixed, not taken from the batch, so a text's result never depends on its neighbours.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# Without VNNI, x86 adds two uint8 × int8 products in 16 bits. 2 × 255 × 63 fits; 2 × 255 × 127 does not.
WEIGHT_LIMIT = 63
INPUT_LIMIT = 255
_USUAL_CHANNELS = 0.95
_CLIPPING_CHOICES = (1.0, 0.8, 0.65, 0.5, 0.4, 0.3, 0.2)


class Int8Linear(nn.Linear):
    balance: Tensor
    input_scale: Tensor
    input_zero: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.quantising = False  # whether the forward pass rounds as the int8 kernel will
        self.step = 0.0  # between rounded weights, as a share of their row's root mean square
        self.coarse_scale: Tensor | None = None  # set for export, in place of the step
        self.stored_scale: Tensor | None = None  # that of the packed layer that it was loaded from
        self.register_buffer("balance", torch.ones(inputs))
        self.register_buffer("input_scale", torch.zeros(()))  # 0 until `fit_range`
        self.register_buffer("input_zero", torch.zeros((), dtype=torch.int32))

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.quantising:
            return super().forward(inputs)
        rounded = torch.fake_quantize_per_tensor_affine(
            inputs * self.balance, self.input_scale, self.input_zero, 0, INPUT_LIMIT
        )
        weight = self.weight / self.balance
        codes, scale = self.weight_codes()
        return functional.linear(rounded, weight + (codes * scale - weight).detach(), self.bias)

    @torch.no_grad()
    def fit_range(self, sample: Tensor) -> None:
        """Fix the input's scale from a sample, and round from now on."""
        sample = sample.flatten(0, -2).float()
        exact, peaks = super().forward(sample), sample.abs().amax(0).clamp(min=0.1)
        self.quantising = True

        def error_at(balance: Tensor, share: float = 1.0) -> float:
            low, high = (sample * balance).aminmax()
            low = low.clamp(max=0)
            self.balance.copy_(balance)
            self.input_zero.copy_((-low / (high - low) * INPUT_LIMIT).round())
            self.input_scale.copy_(share * (high - low) / INPUT_LIMIT)
            return functional.mse_loss(self.forward(sample), exact).item()

        # XLM-R has a few huge channels. The weights take half of that burden, as in SmoothQuant, or all.
        shared = (self.weight.abs().amax(0).clamp(min=1e-4) / peaks).sqrt()
        usual = peaks.quantile(_USUAL_CHANNELS)
        balance = min(shared, usual / peaks.clamp(min=usual), key=error_at)
        error_at(balance, min(_CLIPPING_CHOICES, key=partial(error_at, balance)))

    def weight_codes(self) -> tuple[Tensor, Tensor]:
        """The balanced weight in whole numbers, and the scale of each of its rows."""
        scale = self.grid()
        return (self.weight.detach() / self.balance / scale).round(), scale

    def grid(self) -> Tensor:
        """[rows, 1]: the distance between two balanced weights once they are rounded."""
        if self.coarse_scale is not None:
            return self.coarse_scale
        weight = self.weight.detach() / self.balance
        finest = (
            weight.abs().amax(1, keepdim=True).clamp(min=1e-8) / WEIGHT_LIMIT
        )  # or the largest would not fit
        return torch.maximum(self.step * weight.square().mean(1, keepdim=True).sqrt(), finest)

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *args: Any) -> None:
        """Accept the state of a `PackedLinear` too: this is the way back from a bundle."""
        if prefix + "codes" in state:
            self.stored_scale = state.pop(prefix + "weight_scale")[:, None]
            weight = state.pop(prefix + "codes").T * self.stored_scale
            state[prefix + "weight"] = weight * state[prefix + "balance"]
        super()._load_from_state_dict(state, prefix, *args)


class PackedLinear(nn.Module):
    """An `Int8Linear` as it is stored and exported. Its forward pass exists only in the ONNX graph."""

    def __init__(self, layer: Int8Linear) -> None:
        super().__init__()
        codes, scale = layer.weight_codes()
        self.codes = nn.Buffer(codes.T.contiguous().to(torch.int8))
        self.weight_scale = nn.Buffer(scale[:, 0])
        self.bias = nn.Buffer(layer.bias.detach())
        self.balance = nn.Buffer(layer.balance)
        self.input_scale = nn.Buffer(layer.input_scale)
        self.input_zero = nn.Buffer(layer.input_zero.to(torch.uint8))

    def forward(self, inputs: Tensor) -> Tensor:
        rounded = torch.onnx.ops.symbolic(
            "QuantizeLinear",
            (inputs * self.balance, self.input_scale, self.input_zero),
            dtype=torch.uint8,
            shape=inputs.shape,
        )
        return runtime_operator(
            "MatMulIntegerToFloat",
            (rounded, self.codes, self.input_scale, self.weight_scale, self.input_zero, None, self.bias),
            shape=(*inputs.shape[:-1], self.codes.shape[1]),
        )


class ClippingLinear(nn.Module):
    """An `Int8Linear` in floats. It only clips its input, since a network may rely on that."""

    def __init__(self, layer: Int8Linear, precision: torch.dtype) -> None:
        super().__init__()
        step = layer.input_scale / layer.balance
        self.lowest = nn.Buffer((-layer.input_zero * step).to(precision))
        self.highest = nn.Buffer(((INPUT_LIMIT - layer.input_zero) * step).to(precision))
        self.weight = nn.Buffer(layer.weight.detach().to(precision))
        self.bias = nn.Buffer(layer.bias.detach().to(precision))

    def forward(self, inputs: Tensor) -> Tensor:
        clipped = inputs.to(self.weight.dtype).clamp(self.lowest, self.highest)
        return functional.linear(clipped, self.weight, self.bias)


def runtime_operator(name: str, inputs: tuple[Tensor | None, ...], *, shape: Any, **settings: Any) -> Tensor:
    """One of ONNX Runtime's own fused operators, as a node of the exported graph."""
    return torch.onnx.ops.symbolic(
        f"com.microsoft::{name}", inputs, settings, dtype=torch.float32, shape=shape, version=1
    )


def pack(module: nn.Module) -> None:
    """Turn every `Int8Linear` inside the module into its stored form."""
    for name, layer in int8_layers(module).items():
        module.set_submodule(name, PackedLinear(layer))


def int8_layers(module: nn.Module) -> dict[str, Int8Linear]:
    return {name: layer for name, layer in module.named_modules() if isinstance(layer, Int8Linear)}

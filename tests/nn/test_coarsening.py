import zlib

import torch

from umbrage.nn.coarsening import coarsen
from umbrage.nn.int8 import Int8Linear, PackedLinear


def test_coarse_weights_zip_smaller_and_err_less_than_plain_rounding():
    torch.manual_seed(0)
    layer = Int8Linear(200, 64).requires_grad_(False)
    sample, unseen = torch.randn(2, 2000, 40) @ torch.randn(40, 200) + 0.3 * torch.randn(2, 2000, 200)
    exact, size = layer(unseen), len(zlib.compress(PackedLinear(layer).codes.numpy()))
    step = 0.4 * layer.weight.square().mean(1, keepdim=True).sqrt()
    plain = unseen @ ((layer.weight / step).round() * step).T + layer.bias

    layer.step = 0.4
    coarsen(layer, sample)
    packed = PackedLinear(layer)
    stored = unseen @ (packed.codes * packed.weight_scale) + layer.bias
    assert len(zlib.compress(packed.codes.numpy())) < 0.7 * size
    assert (stored - exact).square().mean() < 0.5 * (plain - exact).square().mean()

import pytest
import torch
from torch.nn import functional

from umbrage.detection.outputs import TEXT_OUTPUTS
from umbrage.papers.baselines import BiGruHead, BiLstmHead, CnnHead


@pytest.mark.parametrize("kind", [CnnHead, BiLstmHead, BiGruHead])
def test_padding_changes_nothing(kind):
    torch.manual_seed(0)
    head, vectors, lengths = kind(inputs=8).eval(), torch.randn(3, 9, 8), [2, 9, 5]
    mask = torch.arange(9) < torch.tensor(lengths)[:, None]
    together, tokens = head(vectors, mask)
    assert together.shape == (3, TEXT_OUTPUTS) and tokens is None
    alone = [head(row[None, :length], None)[0] for row, length in zip(vectors, lengths, strict=True)]
    torch.testing.assert_close(together, torch.cat(alone))
    with torch.autocast("cpu", torch.bfloat16):
        head(vectors, mask)[0].sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in head.parameters())


def test_the_cnn_is_a_convolution():
    head, vectors = CnnHead(inputs=8, filters=6, spans=(3,)).eval(), torch.randn(2, 9, 8)
    (filters,) = head.filters
    padded = functional.pad(vectors.transpose(1, 2), (0, 2))
    features = functional.conv1d(padded, filters.weight.view(6, 8, 3), filters.bias).relu().amax(2)
    torch.testing.assert_close(head(vectors, None)[0], head.text(features))

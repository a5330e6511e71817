"""Exits that pass on only some tokens: in training, with padding, and in the engine, without."""

import numpy as np
import pytest
import torch

from umbrage.detection.bundle import Exit
from umbrage.detection.engine import run_stages
from umbrage.detection.outputs import TOKEN_OUTPUTS
from umbrage.detection.token_pruning import kept_count
from umbrage.nn.graph import Graph
from umbrage.nn.network import Network, Shape

KEEP = (0.6, 0.35)


@pytest.fixture(scope="module", params=[None, Graph((2,), layers=(0, 2))], ids=["ordinary", "graph"])
def network(request):
    torch.manual_seed(0)
    shape = Shape(width=32, layers=3, heads=1, feed_forward=16, exits=(1, 2), graph=request.param)
    return Network(shape).requires_grad_(False)


class FloatEngine:
    def __init__(self, network):
        self.network = network

    def run(self, stage, inputs, distances):
        output = self.network.stages[stage](torch.from_numpy(inputs), torch.from_numpy(distances))
        return output.hidden.numpy(), output.text.numpy(), output.tokens.numpy()


def test_a_short_text_keeps_every_token_and_a_long_one_its_share_of_the_rest():
    assert [kept_count(length, 0.25) for length in (3, 20, 21, 120)] == [3, 20, 21, 45]
    assert kept_count(torch.tensor([3, 120]), 0.25).tolist() == [3, 45]


@pytest.mark.parametrize("seed", range(5))
def test_a_padded_batch_gives_what_the_engine_gives_for_each_row(network, seed):
    torch.manual_seed(seed)
    lengths = torch.randint(3, 90, (6,))
    vectors = torch.randn(6, int(lengths.max()), 32)
    mask = torch.arange(vectors.shape[1]) < lengths[:, None]
    distances = torch.randint(1, 5, (*mask.shape, mask.shape[1]), dtype=torch.uint8)
    distances.diagonal(dim1=1, dim2=2).fill_(1)
    *_, last = network(vectors, mask, keep=KEEP, distances=distances)[0]
    exits = [Exit(-99, 99, keep) for keep in KEEP]
    for row, length in enumerate(lengths.tolist()):
        alone = vectors[row : row + 1, :length].numpy()
        own = distances[row : row + 1, :length, :length].numpy()
        text, tokens = run_stages(FloatEngine(network), exits, alone, own, details=True)
        real = last.places[row] >= 0
        places = last.places[row, real].numpy()
        assert len(places) == kept_count(kept_count(length, KEEP[0]), KEEP[1])
        assert places[0] == 0
        np.testing.assert_allclose(text[0], last.text[row], atol=1e-4)
        np.testing.assert_allclose(tokens[0, places], last.tokens[row, real, :TOKEN_OUTPUTS], atol=1e-4)
        assert np.isfinite(tokens).all()  # a dropped token keeps the opinion of its last exit


def test_labels_follow_their_tokens(network):
    mask = torch.arange(40) < torch.tensor([[20], [40]])
    *_, last = network(torch.randn(2, 40, 32), mask, keep=KEEP, distances=torch.ones(2, 40, 40))[0]
    labels = last.aligned(torch.arange(40.0).expand(2, 40)[..., None])[..., 0]
    assert labels.nan_to_num(-1).tolist() == last.places.tolist()
    assert labels[0].isnan().any()

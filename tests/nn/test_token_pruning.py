"""Exits that pass on only some tokens: in training, with padding, and in the engine, without."""

from functools import partial

import numpy as np
import pytest
import torch

from umbrage.detection.bundle import Exit
from umbrage.detection.cascade import run_stages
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


def stages_of(network):
    def run(stage, *inputs):
        output, _ = stage.trace(*(None if each is None else torch.from_numpy(each) for each in inputs))
        return output.hidden.numpy(), output.text.numpy(), output.tokens.numpy()

    return [partial(run, stage) for stage in network.stages]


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
        text, tokens, *_ = run_stages(stages_of(network), exits, alone, np.array([length]), own, details=True)
        real = last.places[row] >= 0
        places = last.places[row, real].numpy()
        assert len(places) == kept_count(kept_count(length, KEEP[0]), KEEP[1])
        assert places[0] == 0
        np.testing.assert_allclose(text[0], last.text[row], atol=1e-4)
        np.testing.assert_allclose(tokens[0, places], last.tokens[row, real, :TOKEN_OUTPUTS], atol=1e-4)
        assert tokens.all()  # a dropped token keeps the opinion of its last exit


@pytest.mark.parametrize("seed", range(5))
def test_padding_changes_no_logit_while_rows_stop_and_lose_tokens(network, seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(3, 90, 12)
    vectors = rng.standard_normal((12, lengths.max(), 32), np.float32)
    distances = np.ones((12, lengths.max(), lengths.max()), np.uint8)
    stages = stages_of(network)
    first = stages[0](vectors, np.arange(lengths.max()) < lengths[:, None], distances)[1][:, 0]
    exits = [Exit(np.median(first), 99, KEEP[0]), Exit(-99, 99, KEEP[1])]
    for details in (False, True):
        padded = run_stages(stages, exits, vectors, lengths, distances, details=details)
        assert padded.settled.sum() == 6
        for row, length in enumerate(lengths):
            own = vectors[[row], :length], lengths[[row]], distances[[row], :length, :length]
            alone = run_stages(stages, exits, *own, details=details)
            np.testing.assert_allclose(padded.text[row], alone.text[0], atol=1e-4)
            np.testing.assert_allclose(padded.tokens[row, :length], alone.tokens[0], atol=1e-4)


def test_labels_follow_their_tokens(network):
    mask = torch.arange(40) < torch.tensor([[20], [40]])
    *_, last = network(torch.randn(2, 40, 32), mask, keep=KEEP, distances=torch.ones(2, 40, 40))[0]
    labels = last.aligned(torch.arange(40.0).expand(2, 40)[..., None])[..., 0]
    assert labels.nan_to_num(-1).tolist() == last.places.tolist()
    assert labels[0].isnan().any()

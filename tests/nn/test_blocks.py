import math

import pytest
import torch

from umbrage.nn.capsules import route, squash
from umbrage.nn.int8 import INPUT_LIMIT, Int8Linear, PackedLinear
from umbrage.nn.loss import fused_loss
from umbrage.nn.network import Network, Shape
from umbrage.nn.pruning import Pruner


@pytest.fixture
def network():
    torch.manual_seed(0)
    return Network(Shape(width=32, layers=2, heads=3, feed_forward=16, exits=(1,))).eval()


def test_squash_keeps_the_direction():
    assert squash(torch.tensor([3.0, 4.0])).tolist() == pytest.approx([25 / 26 * 0.6, 25 / 26 * 0.8])


def test_routing_follows_the_procedure_written_out():
    votes = torch.randn(3, 5, 4, generator=torch.Generator().manual_seed(0))  # capsules, tokens, width
    agreement = torch.zeros(3, 5)
    for _ in range(3):
        coupling = agreement.softmax(0)
        capsules = [squash(sum(coupling[j, i] * votes[j, i] for i in range(5))) for j in range(3)]
        agreement += torch.tensor([[votes[j, i] @ capsules[j] for i in range(5)] for j in range(3)])
    torch.testing.assert_close(route(votes[None], 3)[0], torch.stack(capsules))


def test_the_fused_loss_on_a_worked_example():
    logits = torch.full((3,), math.log(0.8 / 0.2), requires_grad=True)
    loss = fused_loss(logits, torch.tensor([1, 0, math.nan]), focal_weight=1.2, alpha=0.25, gamma=2)
    toxic, clean = -math.log(0.8) * (1 + 1.2 * 0.25 * 0.2**2), -math.log(0.2) * (1 + 1.2 * 0.75 * 0.8**2)
    assert loss.tolist() == pytest.approx([toxic, clean, 0])
    loss.sum().backward()
    assert logits.grad[2] == 0


def test_padding_changes_nothing(network):
    vectors = torch.randn(2, 9, 32)
    mask = torch.arange(9) < torch.tensor([[4], [9]])
    padded, alone = network(vectors, mask)[0], network(vectors[:1, :4])[0]
    for together, single in zip(padded, alone, strict=True):
        torch.testing.assert_close(together.text[:1], single.text)
    torch.testing.assert_close(padded[-1].tokens[:1, :4], alone[-1].tokens)


def test_a_shrunk_network_equals_the_silenced_one(network):
    vectors, pruner = torch.randn(2, 9, 32), Pruner(network, heads=1, feed_forward=5)
    network(vectors)[0][-1].text.sum().backward()
    pruner.observe()
    pruner.prune(1.0)
    smaller = pruner.shrunk(network)
    assert smaller.layers[0].expand.weight.shape == (5, 32)
    torch.testing.assert_close(smaller(vectors)[0][-1].text, network(vectors)[0][-1].text)


def test_int8_sums_cannot_saturate_without_vnni():
    assert 2 * INPUT_LIMIT * int(PackedLinear(Int8Linear(8, 8)).codes.abs().max()) <= 2**15 - 1

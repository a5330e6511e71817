"""XRBi-GAC's head against its equations, where test_blocks.py leaves off."""

import math

import pytest
import torch
from torch import nn

from umbrage.nn.capsules import route, squash
from umbrage.nn.recurrent import BiGru, SelfAttention


def test_routing_on_a_worked_example():
    """Two tokens agree about the first capsule and cancel out in the second."""
    votes = torch.tensor([[1.0, 1.0], [1.0, -1.0]])[None, :, :, None]
    assert route(votes, 1).flatten().tolist() == pytest.approx([0.5, 0])  # couplings of ½: squash(1) = ½
    total = 2 * math.exp(0.5) / (math.exp(0.5) + 1)  # each token's agreement is now ½ against 0
    assert route(votes, 2).flatten().tolist() == pytest.approx([total**2 / (1 + total**2), 0])


def test_squash_has_a_gradient_at_zero():
    vectors = torch.zeros(3, requires_grad=True)
    squash(vectors).sum().backward()
    assert vectors.grad.isfinite().all()


def test_the_bi_gru_equals_torchs_own_on_an_unpadded_row():
    torch.manual_seed(0)
    ours, stock = BiGru(inputs=4, units=3), nn.GRU(4, 3, batch_first=True, bidirectional=True)
    backward = {f"{name}_reverse": weight for name, weight in ours.backward.state_dict().items()}
    stock.load_state_dict(ours.onward.state_dict() | backward)
    inputs = torch.randn(1, 7, 4)
    torch.testing.assert_close(ours(inputs, torch.arange(7)[None] < 5)[:, :5], stock(inputs[:, :5])[0])


def test_self_attention_adds_the_scaled_dot_product_to_its_input():
    torch.manual_seed(0)
    attention, states = SelfAttention(width=6), torch.randn(1, 5, 6)
    expected = nn.functional.scaled_dot_product_attention(*attention.query_key_value(states).chunk(3, dim=-1))
    torch.testing.assert_close(attention(states, None), states + expected)

"""Graph attention against the MLOffense paper's equations."""

import math

import msgspec
import onnxruntime
import pytest
import torch
from torch import nn

from umbrage.errors import UmbrageError
from umbrage.nn.encoder import HEAD_WIDTH, EncoderLayer
from umbrage.nn.graph import Graph, graph_bias

GRAPH = Graph(limits=(2, 4, 0))
HEADS = 4


class GraphLayer(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = EncoderLayer(width=32, heads=HEADS, feed_forward=16)

    def forward(self, hidden, distances, mask=None):
        return self.layer(hidden, mask, graph_bias(distances, GRAPH, HEADS))


@pytest.fixture
def model():
    torch.manual_seed(0)
    return GraphLayer().eval()


def random_distances(rows, tokens):
    distances = torch.randint(1, 7, (rows, tokens, tokens), dtype=torch.uint8)
    distances.diagonal(dim1=1, dim2=2).fill_(1)
    return distances


def by_the_equations(query, key, value, distances, limit):
    mask = torch.where(distances <= (limit or math.inf), 0, -math.inf)  # 4
    weights = (query @ key.T / math.sqrt(HEAD_WIDTH) + mask).softmax(-1)
    normaliser = (weights / distances).sum(-1, keepdim=True)
    return weights / (normaliser * distances) @ value  # 5 and 3


def test_the_bias_equals_equations_3_to_5(model):
    hidden, distances, attended = 3 * torch.randn(1, 9, 32), random_distances(1, 9), []
    model.layer.attention_output.register_forward_pre_hook(lambda _, inputs: attended.append(inputs[0][0]))
    model(hidden, distances)
    heads = model.layer.query_key_value(hidden[0]).view(9, 3, HEADS, HEAD_WIDTH).permute(2, 1, 0, 3)
    expected = [by_the_equations(*heads[i], distances[0], limit) for i, limit in enumerate(GRAPH.limits)]
    query, key, value = heads[-1]
    expected.append((query @ key.T / math.sqrt(HEAD_WIDTH)).softmax(-1) @ value)
    torch.testing.assert_close(attended[0], torch.cat(expected, dim=-1))


@pytest.mark.parametrize("filling", [0, 255])
def test_padding_changes_nothing_and_gives_no_nan(model, filling):
    hidden, distances = torch.randn(2, 9, 32, requires_grad=True), random_distances(2, 9)
    distances[0, 4:], distances[0, :, 4:] = filling, filling
    mask = torch.arange(9) < torch.tensor([[4], [9]])
    alone = model(hidden[:1, :4], distances[:1, :4, :4])
    torch.testing.assert_close(model(hidden, distances, mask)[:1, :4], alone)
    with torch.autocast("cpu", torch.bfloat16):
        padded = model(hidden, distances, mask)
    padded.square().sum().backward()
    assert padded.isfinite().all() and hidden.grad.isfinite().all()


def test_the_exported_layer_agrees(model):
    rows, tokens = torch.export.Dim("rows"), torch.export.Dim("tokens")
    program = torch.onnx.export(
        model, (torch.zeros(3, 11, 32), random_distances(3, 11)), opset_version=20, optimize=False,
        dynamic_shapes=({0: rows, 1: tokens}, {0: rows, 1: tokens, 2: tokens}), verbose=False,
    )  # fmt: skip
    # A bundle's constants are read back as the network's state, so the bias may add none.
    assert set(program.model.graph.initializers) <= set(model.state_dict())
    session = onnxruntime.InferenceSession(program.model_proto.SerializeToString())
    hidden, distances = torch.randn(2, 7, 32), random_distances(2, 7)
    (exported,) = session.run(None, {"hidden": hidden.numpy(), "distances": distances.numpy()})
    torch.testing.assert_close(torch.from_numpy(exported), model(hidden, distances))


def test_settings_that_make_no_sense_are_refused():
    with pytest.raises(UmbrageError, match="3 limits"):
        graph_bias(random_distances(1, 3), GRAPH, 2)
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({"limits": [-1]}, Graph)

import torch
from transformers import XLMRobertaModel

from umbrage.nn.graph import Graph, graph_bias
from umbrage.training.backbones.pretrained import Pretrained


def test_graph_attention_with_no_limit_and_distances_of_1_is_the_stock_xlm_r(tiny_xlmr):
    ids = torch.tensor([[0, 501, 3, 250_000, 2], [0, 77, 2, 1, 1]])
    mask = ids != 1
    stock = XLMRobertaModel.from_pretrained(tiny_xlmr).eval()(ids, mask, output_hidden_states=True)
    bias = graph_bias(torch.ones(2, 5, 5, dtype=torch.uint8), Graph(limits=(0, 0)), heads=2)
    hidden = stock.hidden_states[0]
    for layer in Pretrained(str(tiny_xlmr)).network(layers=None, exits=()).eval().layers:
        hidden = layer(hidden, mask, bias)
    torch.testing.assert_close(hidden[mask], stock.last_hidden_state[mask], atol=1e-4, rtol=0)

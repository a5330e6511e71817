import torch
from transformers import XLMRobertaModel

from umbrage.nn.storage import embedding_matrix
from umbrage.training.compression import compress_embeddings
from umbrage.training.pretrained import Pretrained


def test_our_encoder_equals_the_stock_one(tiny_xlmr):
    pretrained = Pretrained(str(tiny_xlmr))
    ours, theirs = torch.tensor([[1, 500, 0, 249_999, 2]]), torch.tensor([[0, 501, 3, 250_000, 2]])
    _, states = pretrained.network(layers=None, exits=(1,)).eval()(pretrained.embeddings()[ours])
    expected = XLMRobertaModel.from_pretrained(tiny_xlmr).eval()(theirs).last_hidden_state
    torch.testing.assert_close(states[-1], expected, atol=1e-4, rtol=0)


def test_a_compressed_table_keeps_its_vectors(tmp_path):
    torch.manual_seed(0)
    table = torch.randn(4000, 24) + 3
    compress_embeddings(table, tmp_path, bytes_per_token=8)
    assert (embedding_matrix(tmp_path) - table).square().mean() < 0.03

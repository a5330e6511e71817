import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel, BertTokenizer, XLMRobertaModel

from umbrage import UmbrageError
from umbrage.nn.storage import embedding_matrix
from umbrage.training.backbones.compression import coarsen_rare_tokens, compress_embeddings
from umbrage.training.backbones.hub_tokenizer import HubTokenizer
from umbrage.training.backbones.pretrained import Pretrained


def test_our_encoder_equals_the_stock_one(tiny_xlmr):
    pretrained = Pretrained(str(tiny_xlmr))
    ours, theirs = torch.tensor([[1, 500, 0, 249_999, 2]]), torch.tensor([[0, 501, 3, 250_000, 2]])
    _, states = pretrained.network(layers=None, exits=(1,)).eval()(pretrained.embeddings()[ours])
    expected = XLMRobertaModel.from_pretrained(tiny_xlmr).eval()(theirs).last_hidden_state
    torch.testing.assert_close(states[-1], expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("kind", "positions"), [("bert", 512), ("roberta", 514)])
def test_bert_and_roberta_load_into_the_same_layers(kind, positions, tmp_path):
    sizes = {"hidden_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    config = AutoConfig.for_model(kind, vocab_size=99, max_position_embeddings=positions, **sizes)
    stock = AutoModel.from_config(config).half().eval()
    stock.save_pretrained(tmp_path)
    pretrained, ids = Pretrained(str(tmp_path)), torch.tensor([[0, 50, 98, 7, 2]])
    _, states = pretrained.network(layers=None, head="pooled").eval()(pretrained.embeddings()[ids])
    torch.testing.assert_close(states[-1], stock.float()(ids).last_hidden_state, atol=1e-4, rtol=0)


def test_a_hub_tokenizer_frames_a_text_as_the_stock_one_does(tmp_path):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "morn", "##ing"]
    stock = BertTokenizer(vocab={word: index for index, word in enumerate(words)})
    stock.save_pretrained(tmp_path)
    ours = HubTokenizer(tmp_path, "xrbi-gac")
    assert ours.framed(ours.tokenize("Good morning http://a.example").ids) == stock("good morning").input_ids


def test_a_compressed_table_keeps_its_vectors(tmp_path):
    torch.manual_seed(0)
    table = torch.randn(4000, 24) + 3
    compress_embeddings(table, tmp_path, bytes_per_token=8)
    assert (embedding_matrix(tmp_path) - table).square().mean() < 0.03


def test_rare_tokens_get_shorter_codes_and_the_others_stay_exact(tmp_path):
    torch.manual_seed(0)
    compress_embeddings(torch.randn(4000, 24) + 3, tmp_path, bytes_per_token=8)
    before, is_rare = embedding_matrix(tmp_path), np.arange(4000) % 4 < 3
    coarsen_rare_tokens(tmp_path, is_rare, bytes_per_token=4)
    after = embedding_matrix(tmp_path)
    assert torch.equal(after[~is_rare], before[~is_rare])
    assert 0 < (after - before)[is_rare].square().mean() < 0.15
    assert sum(np.load(path).size for path in tmp_path.glob("*.npy")) == 1000 * 8 + 3000 * 4


def test_an_encoder_reads_its_table_at_another_scale_and_refuses_an_unlike_one(tiny_xlmr):
    pretrained, ids = Pretrained(str(tiny_xlmr)), torch.tensor([[1, 500, 0, 249_999, 2]])
    network, table = pretrained.network(layers=None).eval(), pretrained.embeddings()
    expected = network(table[ids])[1][-1]
    pretrained.adapt(network, 3 * table)
    torch.testing.assert_close(network(3 * table[ids])[1][-1], expected, atol=0.01, rtol=0)
    with pytest.raises(UmbrageError, match="too unlike"):
        pretrained.adapt(network, table.flip(0))

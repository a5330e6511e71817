import shutil

import pytest
import torch
from transformers import XLMRobertaConfig, XLMRobertaModel

from umbrage.detection.bundle import SHIPPED_BUNDLE
from umbrage.detection.tokenizer import TOKENIZER_FILE


@pytest.fixture(scope="session")
def tiny_xlmr(tmp_path_factory):
    """A folder in the published models' layout, with the real vocabulary and small random weights."""
    torch.manual_seed(0)
    config = XLMRobertaConfig(
        vocab_size=250_002,
        hidden_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=514,
        type_vocab_size=1,
        layer_norm_eps=1e-5,
        initializer_range=0.1,
    )
    folder = tmp_path_factory.mktemp("xlmr")
    XLMRobertaModel(config).save_pretrained(folder)
    shutil.copyfile(SHIPPED_BUNDLE / TOKENIZER_FILE, folder / "sentencepiece.bpe.model")
    return folder

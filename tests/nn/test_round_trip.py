"""The shipped ONNX stages, and the torch network rebuilt from them, in both directions."""

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from umbrage.corpus.written import written_examples
from umbrage.detection.bundle import SHIPPED_BUNDLE, Bundle
from umbrage.detection.embeddings import EMBEDDING_FILES, EmbeddingTable
from umbrage.detection.engine import OnnxEngine
from umbrage.detection.outputs import TEXT_NAMES, TOXIC, sigmoid
from umbrage.detection.tokenizer import Tokenizer
from umbrage.nn.int8 import int8_layers
from umbrage.nn.storage import export_stages, network_from_bundle, second_from_bundle

# The bundle's coarse weights are rounded again to 7 bits, which tips some of the inputs' roundings too.
ROUNDING_NOISE = 0.035


@pytest.fixture(scope="module")
def bundle():
    return Bundle.open(SHIPPED_BUNDLE)


@pytest.fixture(scope="module")
def vectors():
    tokenizer = Tokenizer(SHIPPED_BUNDLE)
    rows = [tokenizer.tokenize(example.text).ids for example in written_examples(draws=1, seed=0)[::20]]
    ids = [tokenizer.framed(row) for row in rows if len(row) == 12][:40]
    return EmbeddingTable(SHIPPED_BUNDLE).lookup(np.array(ids))


@pytest.mark.parametrize(
    ("name", "rebuild"), [("first", network_from_bundle), ("second", second_from_bundle)]
)
def test_a_rebuilt_network_agrees_with_the_bundle(bundle, vectors, name, rebuild):
    network, states = rebuild(bundle), vectors
    for layer in int8_layers(network).values():
        layer.quantising = True
    with torch.inference_mode():
        stages, _ = network(torch.from_numpy(vectors))
    for run, stage in zip(getattr(OnnxEngine(bundle), name), stages, strict=True):
        states, text, tokens = run(states, None, None)
        assert np.abs(sigmoid(text) - stage.text.sigmoid().numpy())[:, TOXIC].mean() < ROUNDING_NOISE
    assert np.abs(sigmoid(tokens) - stages[-1].tokens.sigmoid().numpy()).mean() < 0.015


def test_exporting_the_rebuilt_network_gives_the_bundle_again(bundle, vectors, tmp_path):
    paths = [tmp_path / name for name in bundle.manifest.stage_files]
    export_stages(network_from_bundle(bundle), paths)
    for name in EMBEDDING_FILES:
        (tmp_path / name).symlink_to(bundle.folder / name)
    engine, rebuilt = (
        OnnxEngine(bundle),
        OnnxEngine(Bundle(tmp_path, replace(bundle.manifest, outputs=TEXT_NAMES, second=None))),
    )
    for index, path in enumerate(paths):
        shipped = engine.first[index](vectors, None, None)
        again = rebuilt.first[index](vectors, None, None)
        assert np.abs(sigmoid(again[1]) - sigmoid(shipped[1])).mean(0).max() < ROUNDING_NOISE
        assert str(SHIPPED_BUNDLE.parent).encode() not in path.read_bytes()
        vectors = shipped[0]

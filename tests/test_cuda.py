import numpy as np
import pytest
import torch
from pytest import approx

from umbrage import Detector, UmbrageError
from umbrage.corpus.written import written_examples
from umbrage.detection import reading
from umbrage.nn.cuda import CudaEngine


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_a_missing_gpu_is_a_clear_error():
    with pytest.raises(UmbrageError, match="needs an NVIDIA GPU"):
        Detector(device="cuda")


@pytest.fixture(scope="module")
def texts():
    lines = [example.text for example in written_examples(draws=1, seed=0)[::700]]
    return [*lines, " ".join(lines[:4]), " ".join(lines[4:20]), ""]


@pytest.fixture
def on_the_processor(monkeypatch):
    """The GPU's engine, with all its padding and lanes, where there is no GPU."""
    monkeypatch.setattr(CudaEngine, "device", "cpu")
    monkeypatch.setattr(CudaEngine, "precision", torch.float32)
    monkeypatch.setattr(reading, "_CHUNK_TEXTS", 50)


@pytest.mark.parametrize("fast", [False, True])
def test_padding_changes_no_result_and_floats_hardly_any(on_the_processor, monkeypatch, texts, fast):
    detector = Detector(device="cuda", fast=fast)
    padded = list(detector.analyze_many(texts))
    monkeypatch.setattr(CudaEngine, "shortest_share", 1.0)
    for a, b in zip(padded, detector.analyze_many(texts), strict=True):
        assert (a.score, a.categories) == (approx(b.score, abs=2e-4), approx(b.categories, abs=2e-4))
        assert (a.toxic, a.kinds, a.groups, a.language) == (b.toxic, b.kinds, b.groups, b.language)
        assert [span.text for span in a.spans + a.targets] == [span.text for span in b.spans + b.targets]
    assert np.abs(Detector(fast=fast).score(texts) - [each.score for each in padded]).mean() < 0.035


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_agrees_with_the_cpu():
    texts = [example.text for example in written_examples(draws=1, seed=0)[::10]]
    cpu, gpu = (list(Detector(device=device).analyze_many(texts)) for device in ("cpu", "cuda"))
    pairs = list(zip(cpu, gpu, strict=True))
    # The GPU does not round to int8, so texts near the threshold can differ.
    assert np.mean([abs(a.score - b.score) for a, b in pairs]) < 0.035
    assert np.mean([a.toxic == b.toxic for a, b in pairs]) > 0.95

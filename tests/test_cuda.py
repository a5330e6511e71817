import numpy as np
import pytest

from umbrage import Detector, UmbrageError
from umbrage.corpus.written import written_examples

torch = pytest.importorskip("torch")


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_a_missing_gpu_is_a_clear_error():
    with pytest.raises(UmbrageError, match="needs an NVIDIA GPU"):
        Detector(device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_agrees_with_the_cpu():
    texts = [example.text for example in written_examples(draws=1, seed=0)[::10]]
    cpu, gpu = (list(Detector(device=device).analyze_many(texts)) for device in ("cpu", "cuda"))
    pairs = list(zip(cpu, gpu, strict=True))
    # Half precision tips some int8 roundings the other way, so texts near the threshold can differ.
    assert np.mean([abs(a.score - b.score) for a, b in pairs]) < 0.03
    assert np.mean([a.toxic == b.toxic for a, b in pairs]) > 0.95

"""A tiny, untrained bundle of each released format, and the scores that its release gave."""

from pathlib import Path

import pytest

from umbrage import Detector
from umbrage.detection.bundle import Bundle, write_manifest
from umbrage.nn.storage import export_stages, network_from_bundle
from umbrage.training.export import copy_vocabulary

FORMAT_1 = Path(__file__).parent / "bundle-format-1"
TEXTS = [
    "Good morning.",
    "A longer sentence, with more than a dozen tokens in it, for the upper layer to read.",
]
SCORES = pytest.approx([0.43654, 0.43492], abs=2e-4)


def test_format_1_gives_the_scores_that_it_gave():
    assert [analysis.score for analysis in Detector(FORMAT_1).analyze_many(TEXTS)] == SCORES


def test_format_1_can_be_trained_on(tmp_path):
    bundle = Bundle.open(FORMAT_1)
    copy_vocabulary(FORMAT_1, tmp_path)
    (tmp_path / "languages.safetensors").write_bytes((FORMAT_1 / "languages.safetensors").read_bytes())
    export_stages(network_from_bundle(bundle), [tmp_path / name for name in bundle.manifest.stage_files])
    write_manifest(tmp_path, bundle.manifest)
    assert Detector(tmp_path).score(TEXTS).tolist() == SCORES

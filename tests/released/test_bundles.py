"""A tiny, untrained bundle of each released format, and the results that its release gave."""

import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from umbrage import Detector
from umbrage.detection.bundle import Bundle, write_manifest
from umbrage.detection.outputs import TEXT_NAMES
from umbrage.nn.storage import export_stages, network_from_bundle

HERE = Path(__file__).parent
RESULTS = {
    "bundle-format-1": ({"score": 0.4365, "insult": 0.6203, "intensity": 0.4835}, None, ["Good"]),
    "bundle-format-2": (
        {"score": 0.5442, "insult": 0.6129, "severe": 0.3610, "intensity": 0.5590},
        "group",
        ["Good morning"],
    ),
}


def check_results(folder, name):
    scores, target_type, words = RESULTS[name]
    detector = Detector(folder, threshold=0)
    analysis = detector.analyze("Good morning.")
    found = {"score": analysis.score, **analysis.categories, "intensity": analysis.intensity}
    assert found == pytest.approx(scores, abs=3e-4)
    assert (analysis.target_type, [span.text for span in analysis.spans]) == (target_type, words)
    assert analysis.groups == () and "groups" not in detector.heads


@pytest.mark.parametrize("name", RESULTS)
def test_it_gives_the_results_that_it_gave(name):
    check_results(HERE / name, name)


@pytest.mark.parametrize("name", RESULTS)
def test_it_can_be_trained_on_in_todays_columns(name, tmp_path):
    bundle, folder = Bundle.open(HERE / name), shutil.copytree(HERE / name, tmp_path / name)
    export_stages(network_from_bundle(bundle), [folder / file for file in bundle.manifest.stage_files])
    write_manifest(folder, replace(bundle.manifest, outputs=TEXT_NAMES))
    check_results(folder, name)

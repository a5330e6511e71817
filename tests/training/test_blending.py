from pathlib import Path

import pytest
import torch

from umbrage import UmbrageError
from umbrage.detection.bundle import Bundle
from umbrage.detection.outputs import SELF_HARM, TOXIC
from umbrage.nn.storage import network_from_bundle
from umbrage.training.export.blending import move_toward

RELEASED = Path(__file__).parent.parent / "released"


@torch.no_grad()
def test_weights_move_back_but_a_new_output_stays():
    earlier = Bundle.open(RELEASED / "bundle-format-2")
    start, tuned = (network_from_bundle(earlier, shortcut=True) for _ in range(2))
    for weight in tuned.parameters():
        weight += 1
    move_toward(tuned, earlier, 0.25)
    moved = {name: weight - start.get_parameter(name) for name, weight in tuned.named_parameters()}
    assert moved["stages.0.layers.0.expand.weight"].numpy() == pytest.approx(0.75, abs=1e-5)
    assert moved["stages.1.head.text.bias"][[TOXIC, SELF_HARM]].tolist() == pytest.approx([0.75, 1])


def test_another_shape_is_refused():
    network = network_from_bundle(Bundle.open(RELEASED / "bundle-format-2"))
    with pytest.raises(UmbrageError, match="shape differs"):
        move_toward(network, Bundle.open(RELEASED / "bundle-format-1"), 0.5)

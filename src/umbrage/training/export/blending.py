"""Mixing a tuned network's weights with those that it started from, which brings back what it forgot."""

import torch

from umbrage.detection.bundle import Bundle
from umbrage.detection.outputs import column
from umbrage.errors import UmbrageError
from umbrage.nn.network import Network
from umbrage.nn.storage import TEXT_OUTPUT, network_from_bundle


@torch.no_grad()
def move_toward(network: Network, earlier: Bundle, share: float) -> None:
    """Outputs that the earlier bundle lacks keep their last layer."""
    start = network_from_bundle(earlier, shortcut=network.shape.shortcut)
    if start.shape != network.shape:
        raise UmbrageError(f"The network cannot be blended with {earlier.manifest.title}: its shape differs.")
    known = [column(name) for name in earlier.manifest.outputs]
    for name, weight in network.named_parameters():
        rows = known if TEXT_OUTPUT.fullmatch(name) else ...
        weight[rows] = weight[rows].lerp(start.get_parameter(name)[rows], share)

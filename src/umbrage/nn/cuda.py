"""Running a bundle on a GPU, in half precision."""

from collections.abc import Sequence
from typing import Any

import torch

from umbrage.detection.bundle import Bundle
from umbrage.errors import UmbrageError
from umbrage.nn.int8 import int8_layers
from umbrage.nn.storage import network_from_bundle


class CudaEngine:
    batch_tokens = 32_768

    def __init__(self, bundle: Bundle) -> None:
        if not torch.cuda.is_available():
            raise UmbrageError('device="cuda" needs an NVIDIA GPU and a CUDA build of torch; found none.')
        self._network = network_from_bundle(bundle).cuda()
        for layer in int8_layers(self._network).values():
            layer.quantising = True  # the network has learnt to rely on where int8 clips

    def run(self, stage: int, inputs: Any, distances: Any = None) -> Sequence[Any]:
        with torch.inference_mode(), torch.autocast("cuda", torch.float16):
            graph = None if distances is None else torch.as_tensor(distances, device="cuda")
            states, *logits = self._network.stages[stage](torch.as_tensor(inputs, device="cuda"), graph)
            return states, *(part.cpu().numpy() for part in logits if part is not None)

"""Running a bundle on a GPU: in half precision, in large padded batches, with the table on the card."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from umbrage.detection.bundle import Bundle
from umbrage.detection.engine import Distances, Floats, Mask, Stage
from umbrage.errors import UmbrageError
from umbrage.nn.int8 import ClippingLinear, int8_layers
from umbrage.nn.network import Network
from umbrage.nn.storage import embedding_matrix, network_from_bundle, second_from_bundle


class CudaEngine:
    batch_tokens = 65_536
    shortest_share = 0.1  # a card is slowed by many small batches, and hardly by padding
    lanes = 2
    device, precision = "cuda", torch.float16

    def __init__(self, bundle: Bundle) -> None:
        if self.device == "cuda" and not torch.cuda.is_available():
            raise UmbrageError('device="cuda" needs an NVIDIA GPU and a CUDA build of torch; found none.')
        manifest = bundle.manifest
        self._vectors = embedding_matrix(bundle.folder).to(self.device, self.precision)
        self.first = self._stages(network_from_bundle(bundle))[: len(manifest.stage_files)]
        self.second = self._stages(second_from_bundle(bundle)) if manifest.second else []

    def embed(self, ids: NDArray[np.int64]) -> Tensor:
        return self._vectors[self._on_card(ids)].float()

    def sums(self, vectors: Tensor, mask: Mask) -> Floats:
        return (vectors * self._on_card(mask[..., None])).sum(1).cpu().numpy()

    def products(self, weights: Floats, vectors: Tensor) -> Floats:
        return (self._on_card(weights) @ vectors.mT).cpu().numpy()

    def _stages(self, network: Network) -> list[Stage]:
        for name, layer in int8_layers(network).items():
            network.set_submodule(name, ClippingLinear(layer, self.precision))
        return [partial(self._run, stage) for stage in network.requires_grad_(False).to(self.device).stages]

    def _run(
        self, stage: Any, inputs: Tensor, mask: Mask | None, distances: Distances | None
    ) -> Sequence[Any]:
        with torch.no_grad(), torch.autocast(self.device, self.precision, self.precision != torch.float32):
            output, _ = stage.trace(inputs, self._on_card(mask), self._on_card(distances))
        logits = (part.float().cpu().numpy() for part in (output.text, output.tokens) if part is not None)
        return output.hidden, *logits

    def _on_card(self, values: NDArray[Any] | None) -> Any:
        return None if values is None else torch.as_tensor(values, device=self.device)

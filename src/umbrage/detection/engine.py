"""What runs a bundle's networks: ONNX Runtime here, and torch in `nn.cuda`."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from umbrage.detection.bundle import Bundle
from umbrage.detection.embeddings import EmbeddingTable
from umbrage.detection.outputs import NEVER, TEXT_OUTPUTS, column

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]  # [rows, tokens], true on real tokens
Distances = NDArray[np.uint8]  # [rows, tokens, tokens], for graph attention
States = Any  # [rows, tokens, width], in the engine's own array type


class Stage(Protocol):
    def __call__(self, inputs: States, mask: Mask | None, distances: Distances | None) -> Sequence[Any]:
        """States, text logits and, if the stage has them, token logits. A mask of None means no padding."""


class Engine(Protocol):
    batch_tokens: int
    shortest_share: float  # of the longest row's length, for a row to share its batch
    lanes: int  # how many threads prepare texts for it, each while the others wait for the network
    first: list[Stage]
    second: list[Stage]  # empty if the bundle has one network

    def __init__(self, bundle: Bundle) -> None: ...

    def embed(self, ids: NDArray[np.int64]) -> States: ...

    def sums(self, vectors: States, mask: Mask) -> Floats:
        """[rows, width]: the sum of each row's vectors where the mask is true."""

    def products(self, weights: Floats, vectors: States) -> Floats:
        """[rows, weights, tokens]: each row of the weights times each token's vector."""


class OnnxEngine:
    batch_tokens = 768  # larger batches leave the cache and run no faster
    shortest_share = 1.0  # nothing is padded, so no work is wasted
    lanes = 1

    def __init__(self, bundle: Bundle) -> None:
        onnxruntime.disable_telemetry_events()  # for a caller who imported it before us
        manifest, self._table = bundle.manifest, EmbeddingTable(bundle.folder)

        def stages(files: list[str], outputs: Sequence[str]) -> list[Stage]:
            columns = [column(name) for name in outputs]
            return [partial(_run, _session(bundle.folder / name), columns) for name in files]

        self.first = stages(manifest.stage_files, manifest.outputs)
        self.second = stages(manifest.second_files, manifest.second.outputs) if manifest.second else []

    def embed(self, ids: NDArray[np.int64]) -> Floats:
        return self._table.lookup(ids)

    def sums(self, vectors: Floats, mask: Mask) -> Floats:
        return vectors.sum(1, where=mask[..., None])

    def products(self, weights: Floats, vectors: Floats) -> Floats:
        return np.vecdot(weights[:, None], vectors[:, None])  # `@` would start threads


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # A batch for each core beats all cores on one batch, so the threads are the reader's.
    options.intra_op_num_threads = 1
    # Memory plans are kept for each input shape, and we have thousands of shapes.
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = False  # each stage would keep its own, at its peak size
    _register_shared_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.enable_mem_reuse = False  # a buffer that waits for its next use doubles a run's peak
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        path,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # four times slower than the two that it fuses
    )


@cache
def _register_shared_arena() -> None:
    """One pool of working memory for all stages. On the C heap, each thread strands twice what it uses."""
    memory = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    with suppress(RuntimeError):  # older versions refuse if the caller has made one, which serves as well
        onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


def _run(
    session: onnxruntime.InferenceSession,
    columns: list[int],
    inputs: Floats,
    mask: Mask | None,
    distances: Distances | None,
) -> Sequence[Floats]:
    assert mask is None, "the exported stages take no padding"
    graph = {} if distances is None else {"distances": distances}
    states, stored, *tokens = session.run(None, {"inputs": inputs, **graph})
    text = np.full((len(stored), TEXT_OUTPUTS), NEVER, np.float32)
    text[:, columns] = stored
    return states, text, *tokens

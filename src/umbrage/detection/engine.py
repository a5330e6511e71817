"""Running the network's stages, and stopping early where a window's verdict is clear."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from umbrage.detection.bundle import Bundle, Exit
from umbrage.detection.outputs import NEVER, PRIORITY, SELF_HARM, TEXT_OUTPUTS, TOKEN_OUTPUTS, TOXIC, column
from umbrage.detection.token_pruning import kept_count

Floats = NDArray[np.float32]
Distances = NDArray[np.uint8]  # [rows, tokens, tokens], for graph attention


class Engine(Protocol):
    batch_tokens: int

    def __init__(self, bundle: Bundle) -> None: ...

    def run(self, stage: int, inputs: Any, distances: Distances | None = None) -> Sequence[Any]:
        """States (in the engine's own array type), text logits and, if the stage has them, token logits."""


class OnnxEngine:
    batch_tokens = 768  # larger batches leave the cache and run no faster

    def __init__(self, bundle: Bundle) -> None:
        onnxruntime.disable_telemetry_events()  # for a caller who imported it before us
        options = onnxruntime.SessionOptions()
        # A batch for each core beats all cores on one batch, so the threads are the reader's.
        options.intra_op_num_threads = 1
        # Memory plans are kept for each input shape, and we have thousands of shapes.
        options.enable_mem_pattern = False
        options.enable_cpu_mem_arena = False  # each stage would keep its own, at its peak size
        options.log_severity_level = 3
        self._sessions = [
            onnxruntime.InferenceSession(
                bundle.folder / name,
                options,
                providers=["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],  # four times slower than the two that it fuses
            )
            for name in bundle.manifest.stage_files
        ]
        self._columns = [column(name) for name in bundle.manifest.outputs]

    def run(self, stage: int, inputs: Floats, distances: Distances | None = None) -> Sequence[Floats]:
        graph = {} if distances is None else {"distances": distances}
        states, stored, *tokens = self._sessions[stage].run(None, {"inputs": inputs, **graph})
        text = np.full((len(stored), TEXT_OUTPUTS), NEVER, np.float32)
        text[:, self._columns] = stored
        return states, text, *tokens


def run_stages(
    engine: Engine,
    exits: Sequence[Exit],
    vectors: Floats,
    distances: Distances | None = None,
    *,
    details: bool,
) -> tuple[Floats, Floats]:
    """Text and token logits for equally long windows, each from the last stage that read it.

    A clear window keeps the toxicity logit of the stage that settled it, even if it goes on for its details.
    So its score is the same whatever else was asked for. With `details`, a window stops early only where it
    is harmless and the exit gives every output, which those of format 1 do not.
    """
    rows, length, _ = vectors.shape
    text = np.empty((rows, TEXT_OUTPUTS), np.float32)
    tokens = np.full((rows, length, TOKEN_OUTPUTS), -np.inf, np.float32)
    settled = np.zeros(rows, bool)
    running, states = np.arange(rows), vectors
    places = np.broadcast_to(np.arange(length), (rows, length))
    for stage, bounds in enumerate([*exits, None]):
        among = (running[:, None, None], places[:, :, None], places[:, None])
        states, logits, *token_logits = engine.run(
            stage, states, None if distances is None else distances[among]
        )
        toxic = logits[:, TOXIC] = np.where(settled[running], text[running, TOXIC], logits[:, TOXIC])
        text[running] = logits
        if token_logits and details:
            tokens[running[:, None], places] = token_logits[0][..., :TOKEN_OUTPUTS]
        if bounds is None:
            break
        settled[running] |= (toxic < bounds.clean_below) | (toxic > bounds.toxic_above)
        finished = settled[running]
        if details:
            finished &= bool(token_logits) and np.maximum(toxic, logits[:, SELF_HARM]) < bounds.clean_below
        going_on = np.flatnonzero(~finished)
        if not len(going_on):
            break
        chosen: tuple[NDArray[np.intp], ...] = (going_on,)
        if token_logits and (count := kept_count(places.shape[1], bounds.keep)) < places.shape[1]:
            chosen = (going_on[:, None], _foremost(token_logits[0][going_on, :, PRIORITY], count))
        running, states, places = running[going_on], states[chosen], places[chosen]
    return text, tokens


def _foremost(priorities: Floats, count: int) -> NDArray[np.intp]:
    """The places of each row's highest priorities, in the text's order."""
    return np.sort(np.argsort(-priorities, kind="stable")[:, :count])

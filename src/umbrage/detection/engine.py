"""Running the network's stages, and stopping early where a window's verdict is clear."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from umbrage.detection.bundle import Bundle, Exit
from umbrage.detection.outputs import TEXT_OUTPUTS, TOKEN_OUTPUTS, TOXIC

Floats = NDArray[np.float32]
# Given toxicity logits, says which windows need the last stage's outputs, clear or not.
NeedsDetail = Callable[[Floats], NDArray[np.bool_]]


class Engine(Protocol):
    batch_tokens: int

    def run(self, stage: int, inputs: Any) -> Sequence[Any]:
        """States (in the engine's own array type), text logits and, from the last stage, token logits."""


class OnnxEngine:
    batch_tokens = 768  # larger batches leave the cache and run no faster

    def __init__(self, bundle: Bundle) -> None:
        onnxruntime.disable_telemetry_events()  # for a caller who imported it before us
        options = onnxruntime.SessionOptions()
        # A batch for each core beats all cores on one batch, so the threads are the reader's.
        options.intra_op_num_threads = 1
        # Memory plans are kept for each input shape, and we have thousands of shapes.
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._sessions = [
            onnxruntime.InferenceSession(bundle.folder / name, options, providers=["CPUExecutionProvider"])
            for name in bundle.manifest.stage_files
        ]

    def run(self, stage: int, inputs: Floats) -> Sequence[Floats]:
        return self._sessions[stage].run(None, {"inputs": inputs})


def run_stages(
    engine: Engine, exits: Sequence[Exit], vectors: Floats, needs_detail: NeedsDetail | None
) -> tuple[Floats, Floats]:
    """Text and token logits for equally long windows. Token logits are -inf where a window stopped early.

    A clear window keeps the toxicity logit of the stage that settled it, even if it goes on for its details.
    So its score is the same whatever else was asked for.
    """
    rows, length, _ = vectors.shape
    text = np.empty((rows, TEXT_OUTPUTS), np.float32)
    tokens = np.full((rows, length, TOKEN_OUTPUTS), -np.inf, np.float32)
    settled = np.zeros(rows, bool)
    running, states = np.arange(rows), vectors
    for stage, bounds in enumerate([*exits, None]):
        states, logits, *token_logits = engine.run(stage, states)
        toxic = logits[:, TOXIC] = np.where(settled[running], text[running, TOXIC], logits[:, TOXIC])
        text[running] = logits
        if bounds is None:
            tokens[running] = token_logits[0]
            break
        settled[running] |= (toxic < bounds.clean_below) | (toxic > bounds.toxic_above)
        going_on = ~settled[running] | (needs_detail(toxic) if needs_detail else False)
        if not going_on.any():
            break
        if not going_on.all():
            running, states = running[going_on], states[going_on]
    return text, tokens

"""Choosing how clear a case must be to leave the network early."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from umbrage.detection.bundle import Bundle, Exit
from umbrage.detection.engine import Floats, OnnxEngine
from umbrage.detection.outputs import TOXIC
from umbrage.detection.reading import Reader

NO_EXIT = Exit(clean_below=-1e9, toxic_above=1e9)
_MARGIN = 1.0  # in logits: however few the dev rows, a window this near the threshold goes on


def fit_exits(bundle: Bundle, texts: Sequence[str], tolerance: float) -> list[Exit]:
    """Each exit takes all the windows that it can while it changes at most `tolerance` of either verdict."""
    manifest = bundle.manifest
    if not manifest.exits or not texts:
        return manifest.exits
    engine = _Recorder(bundle)
    list(Reader(Bundle(bundle.folder, replace(manifest, exits=[])), engine).read(texts))
    *early, last = np.concatenate(engine.logits).T

    threshold, calibration = manifest.thresholds.toxic, manifest.calibration
    border = (math.log(threshold / (1 - threshold)) - calibration.shift) / calibration.scale
    toxic = last >= border
    if toxic.all() or not toxic.any():
        return manifest.exits
    return [
        Exit(
            clean_below=round(min(float(np.quantile(logits[toxic], tolerance)), border - _MARGIN), 2),
            toxic_above=round(max(float(np.quantile(logits[~toxic], 1 - tolerance)), border + _MARGIN), 2),
        )
        for logits in early
    ]


class _Recorder(OnnxEngine):
    """Runs all the stages as if they were one, and keeps each one's toxicity logits."""

    def __init__(self, bundle: Bundle) -> None:
        super().__init__(bundle)
        self._stages = len(bundle.manifest.stage_files)
        self.logits: list[Floats] = []

    def run(self, stage: int, inputs: Floats) -> Sequence[Floats]:
        columns = []
        for index in range(self._stages):
            results = super().run(index, inputs)
            inputs = results[0]
            columns.append(results[1][:, TOXIC])
        self.logits.append(np.stack(columns, axis=1))
        return results

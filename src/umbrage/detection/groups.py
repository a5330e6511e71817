"""Which identity groups a passage is about, from its tokens' vectors.

The network says whether there is hate. A word or two then decide the group, so a small model does for that.
It reads each token beside the next one, since most names of groups come in several pieces.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from umbrage.detection.bundle import GROUP_FILE
from umbrage.detection.engine import Engine, Floats, States


class GroupGuesser:
    def __init__(self, folder: Path, engine: Engine) -> None:
        self._arrays = {
            name: each.astype(np.float32) for name, each in load_file(folder / GROUP_FILE).items()
        }
        self._weights = np.vstack(np.hsplit(self._arrays.pop("words.weight"), 2))
        self._engine = engine

    def logits(self, vectors: States, lengths: NDArray[np.intp]) -> Floats:
        """Rows with their start and end marks, to one logit for each of the manifest's groups."""
        arrays, longest = self._arrays, lengths.max()
        as_first, as_next = np.hsplit(self._engine.products(self._weights, vectors[:, :longest]), 2)
        is_pair = np.arange(1, longest) < lengths[:, None, None]
        strongest = (as_first[..., :-1] + as_next[..., 1:]).max(2, where=is_pair, initial=-np.inf)
        features = (strongest + arrays["words.bias"]).clip(min=0)
        return np.vecdot(arrays["groups.weight"], features[:, None]) + arrays["groups.bias"]

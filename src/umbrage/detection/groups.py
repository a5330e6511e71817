"""Which identity groups a passage is about, from its tokens' vectors.

The network says whether there is hate. A word or two then decide the group, so a small model does for that.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from umbrage.detection.bundle import GROUP_FILE


def token_pairs(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each token's vector beside the next one's, since most names of groups come in several pieces."""
    return np.concatenate([vectors[..., :-1, :], vectors[..., 1:, :]], axis=-1)


class GroupGuesser:
    def __init__(self, folder: Path) -> None:
        self._arrays = {
            name: each.astype(np.float32) for name, each in load_file(folder / GROUP_FILE).items()
        }

    def logits(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        """[tokens, width], with the start and end marks, to one logit for each of the manifest's groups."""
        arrays = self._arrays
        words = np.vecdot(arrays["words.weight"][:, None], token_pairs(vectors))  # `@` would start threads
        features = (words.max(1) + arrays["words.bias"]).clip(min=0)
        return arrays["groups.weight"] @ features + arrays["groups.bias"]

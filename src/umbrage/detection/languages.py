"""Guessing a text's language from its tokens' vectors, which the network has looked up anyway."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from umbrage.detection.bundle import LANGUAGE_FILE


def language_features(
    vectors: NDArray[np.float32], centre: NDArray[np.float32] | float, doubt: float
) -> NDArray[np.float32]:
    """The mean vector, drawn toward the centre as if by `doubt` more tokens: a few words prove little."""
    return (vectors.sum(-2) + doubt * centre) / (vectors.shape[-2] + doubt)


class LanguageGuesser:
    def __init__(self, folder: Path) -> None:
        arrays = load_file(folder / LANGUAGE_FILE)
        self._weight, self._bias = arrays["weight"], arrays["bias"]
        self._centre, self._doubt = arrays.get("centre", 0.0), float(arrays.get("doubt", 0))  # from format 3

    def logits(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        """[rows, tokens, width] to [rows, the manifest's languages]."""
        # Unlike `@`, this starts none of BLAS's threads, which would compete with the reader's.
        return (
            np.vecdot(self._weight, language_features(vectors, self._centre, self._doubt)[:, None])
            + self._bias
        )

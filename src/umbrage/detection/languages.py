"""Guessing a text's language from its tokens' vectors, which the network has looked up anyway."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from umbrage.detection.bundle import LANGUAGE_FILE


def language_features(
    sums: NDArray[np.float32], counts: NDArray[np.intp], centre: NDArray[np.float32] | float, doubt: float
) -> NDArray[np.float32]:
    """Each mean vector, drawn toward the centre as if by `doubt` more tokens: a few words prove little."""
    return np.divide(sums + doubt * centre, counts[:, None] + doubt, dtype=np.float32)


class LanguageGuesser:
    def __init__(self, folder: Path) -> None:
        arrays = load_file(folder / LANGUAGE_FILE)
        self._weight, self._bias = arrays["weight"], arrays["bias"]
        self._centre, self._doubt = arrays.get("centre", 0.0), float(arrays.get("doubt", 0))  # from format 3

    def logits(self, sums: NDArray[np.float32], counts: NDArray[np.intp]) -> NDArray[np.float32]:
        """The sum and the number of each row's token vectors to [rows, the manifest's languages]."""
        features = language_features(sums, counts, self._centre, self._doubt)
        # Unlike `@`, this starts none of BLAS's threads, which would compete with the reader's.
        return np.vecdot(self._weight, features[:, None]) + self._bias

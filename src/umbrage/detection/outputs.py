"""What each of the network's output columns means."""

import numpy as np
from numpy.typing import NDArray

from umbrage.detection.analysis import CATEGORIES, TARGET_TYPES

# Logits of a whole window.
TOXIC = 0
CATEGORY = slice(1, 1 + len(CATEGORIES))
TARGETED = CATEGORY.stop
TARGET_TYPE = slice(TARGETED + 1, TARGETED + 1 + len(TARGET_TYPES))
INTENSITY = TARGET_TYPE.stop
TEXT_OUTPUTS = INTENSITY + 1

# Logits of each token.
TARGET_TOKEN = 0
TOXIC_TOKEN = 1
TOKEN_OUTPUTS = 2
PRIORITY = TOKEN_OUTPUTS  # one more column, from an exit: which tokens the next stage needs most


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.exp(-np.logaddexp(0, -logits.astype(np.float64)))

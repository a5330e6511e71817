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
# More columns from a pooled head: the tag "outside", then "begins" and "inside" for each of these types.
ENTITY_TAGS = slice(TOKEN_OUTPUTS, None)
NAME_TYPES = ("corporation", "group", "person")  # those that can be a target
ENTITY_TYPES = ("creative_work", "event", "location", "product", *NAME_TYPES)


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.exp(-np.logaddexp(0, -logits.astype(np.float64)))

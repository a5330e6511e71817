"""What each of the network's output columns means. A bundle's manifest names its own, in its own order."""

import numpy as np
from numpy.typing import NDArray

from umbrage.detection.analysis import CATEGORIES, TARGET_TYPES

# Logits of a whole window.
TEXT_NAMES = ("toxic", *CATEGORIES, "targeted", *TARGET_TYPES, "intensity")
TEXT_OUTPUTS = len(TEXT_NAMES)
column = TEXT_NAMES.index


def _columns(names: tuple[str, ...]) -> slice:
    return slice(column(names[0]), column(names[-1]) + 1)


TOXIC = column("toxic")
CATEGORY = _columns(CATEGORIES)
SELF_HARM = column("self_harm")
GRAVE = [column(name) for name in ("threat", "identity_attack", "sexual_explicit", "self_harm")]
TARGETED = column("targeted")
TARGET_TYPE = _columns(TARGET_TYPES)
INTENSITY = column("intensity")

# Logits of each token.
TOKEN_NAMES = ("targets", "spans")
TARGET_TOKEN, TOXIC_TOKEN = TOKEN_NAMES.index("targets"), TOKEN_NAMES.index("spans")
TOKEN_OUTPUTS = len(TOKEN_NAMES)
PRIORITY = TOKEN_OUTPUTS  # one more column, from an exit: which tokens the next stage needs most
# More columns from a pooled head: the tag "outside", then "begins" and "inside" for each of these types.
ENTITY_TAGS = slice(TOKEN_OUTPUTS, None)
NAME_TYPES = ("corporation", "group", "person")  # those that can be a target
ENTITY_TYPES = ("creative_work", "event", "location", "product", *NAME_TYPES)

NEVER = -30.0  # the logit of an output that a bundle lacks


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.exp(-np.logaddexp(0, -logits.astype(np.float64)))

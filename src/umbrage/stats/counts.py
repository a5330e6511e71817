"""The papers' measures, from counts that add up over rows, so that resampling rows is one product.

Each function takes summed counts, with any leading axes, and gives its figures by name.
"""

from collections.abc import Callable
from math import isqrt

import numpy as np
from numpy.typing import NDArray

Figures = dict[str, NDArray]
Measure = Callable[[NDArray], Figures]

RESAMPLES = 2000


def class_figures(counts: NDArray) -> Figures:
    """From a flattened confusion matrix, gold by predicted. Means are over the gold classes."""
    size = isqrt(counts.shape[-1])
    confusion = counts.reshape(*counts.shape[:-1], size, size)
    right, gold, predicted = confusion.diagonal(axis1=-2, axis2=-1), confusion.sum(-1), confusion.sum(-2)

    def macro(values: NDArray) -> NDArray:
        return _ratio(values.sum(-1), (gold > 0).sum(-1))

    f1 = _ratio(2 * right, gold + predicted)
    precision, recall = macro(_ratio(right, predicted)), macro(_ratio(right, gold))
    return {
        "accuracy": _ratio(right.sum(-1), gold.sum(-1)),
        "weighted_f1": _ratio((f1 * gold).sum(-1), gold.sum(-1)),
        "macro_f1": macro(f1),
        "equation_18_f1": _ratio(2 * precision * recall, precision + recall),  # XRBi-GAC's "macro F1"
    }


def entity_figures(counts: NDArray) -> Figures:
    """From the numbers of right, gold and predicted entities."""
    right, gold, predicted = np.moveaxis(counts, -1, 0)
    return {
        "precision": _ratio(right, predicted),
        "recall": _ratio(right, gold),
        "entity_f1": _ratio(2 * right, gold + predicted),
    }


def attachment_figures(counts: NDArray) -> Figures:
    """From the number of words with the right head, and of all words."""
    return {"uas": _ratio(counts[..., 0], counts[..., 1])}


def resampled_gains(first: NDArray, second: NDArray, measure: Measure, figure: str, seed: int) -> NDArray:
    """The first system's lead in each bootstrap resample. Both are scored on the same draw of rows."""
    # Rows with the same counts are interchangeable, so it is enough to draw how many there are of each.
    kinds, rows = np.unique(np.hstack([first, second]), axis=0, return_counts=True)
    # RandomState's stream is frozen, so published intervals do not move with NumPy's version.
    draws = np.random.RandomState(seed).multinomial(len(first), rows / len(first), RESAMPLES)
    first_sums, second_sums = np.hsplit(draws @ kinds, 2)
    return measure(first_sums)[figure] - measure(second_sums)[figure]


def _ratio(above: NDArray, below: NDArray) -> NDArray:
    return above / np.where(below > 0, below, 1)

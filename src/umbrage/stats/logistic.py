"""Turning logits into calibrated probabilities, as Platt did."""

import numpy as np
from numpy.typing import NDArray

from umbrage.detection.outputs import sigmoid


def logistic_fit(features: NDArray[np.floating], labels: NDArray[np.bool_]) -> NDArray[np.float64]:
    """A weight for each column of the features, and then the shift, by Newton's method."""
    positives, negatives = labels.sum(), (~labels).sum()
    # Platt's softened labels keep the fit finite where the classes do not overlap.
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    inputs = np.column_stack([features, np.ones(len(labels))])
    weights = np.zeros(inputs.shape[1])
    for _ in range(25):
        scores = sigmoid(inputs @ weights)
        curvature = inputs.T @ (inputs * (scores * (1 - scores))[:, None]) + 1e-6 * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, inputs.T @ (scores - targets))
    return weights.round(4)

"""The measures, as plain functions. One that the rows cannot decide is None, never a made-up 0."""

from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from umbrage.stats.counts import class_figures

Offsets = Sequence[tuple[int, int]]

CALIBRATION_BINS = 10


class Bin(NamedTuple):
    """The texts whose scores lie in one tenth of the scale."""

    lowest: float
    rows: int
    mean_score: float
    toxic_share: float


def share(flags: ArrayLike) -> float | None:
    return float(np.mean(np.asarray(flags))) if np.size(flags) else None


def mean_of_all(values: Iterable[float | None]) -> float | None:
    """None if any is missing, since a mean over the rest would pass for the whole."""
    values = list(values)
    known = [value for value in values if value is not None]
    return fmean(known) if values and len(known) == len(values) else None


def auc(gold: ArrayLike, scores: ArrayLike) -> float | None:
    """The chance that a positive outscores a negative, with a tie as half."""
    gold, scores = np.asarray(gold, bool), np.asarray(scores)
    positives, negatives = scores[gold], np.sort(scores[~gold])
    if not len(positives) or not len(negatives):
        return None
    below, below_or_tied = negatives.searchsorted(positives), negatives.searchsorted(positives, "right")
    return float((below + below_or_tied).mean() / 2 / len(negatives))


def f1(gold: ArrayLike, flagged: ArrayLike) -> float | None:
    gold, flagged = np.asarray(gold, bool), np.asarray(flagged, bool)
    return float(2 * (gold & flagged).sum() / (gold.sum() + flagged.sum())) if gold.any() else None


def macro_f1(gold: Sequence[Hashable], predicted: Sequence[Hashable]) -> float | None:
    """The mean F1 of the gold classes, of which there must be two. Any other prediction is simply wrong."""
    classes = dict.fromkeys(gold)
    if len(classes) < 2:
        return None
    index = {name: place for place, name in enumerate(dict.fromkeys([*classes, *predicted]))}
    cells = [index[right] * len(index) + index[guess] for right, guess in zip(gold, predicted, strict=True)]
    return float(class_figures(np.bincount(cells, minlength=len(index) ** 2))["macro_f1"])


def verdict_metrics(gold: ArrayLike, scores: ArrayLike, threshold: float) -> dict[str, float | None]:
    gold, flagged = np.asarray(gold, bool), np.asarray(scores) >= threshold
    # With one class alone, precision would be 0 or 1 whatever the model did.
    both_classes = gold.any() and not gold.all()
    return {
        "rows": len(gold),
        "toxic_rows": int(gold.sum()),
        "auc": auc(gold, scores),
        "precision": share(gold[flagged]) if both_classes else None,
        "recall": share(flagged[gold]),
        "f1": f1(gold, flagged) if both_classes else None,
        "macro_f1": macro_f1(gold.tolist(), flagged.tolist()),
        "false_alarms": share(flagged[~gold]),
    }


def precision_at(prevalence: float, recall: float | None, false_alarms: float | None) -> float | None:
    """The share of flagged texts that are toxic, when `prevalence` of all texts are."""
    if recall is None or false_alarms is None or not recall + false_alarms:
        return None
    return prevalence * recall / (prevalence * recall + (1 - prevalence) * false_alarms)


def pearson(gold: Sequence[float], predicted: Sequence[float]) -> float | None:
    if len(set(gold)) < 2 or len(set(predicted)) < 2:
        return None
    return float(np.corrcoef(gold, predicted)[0, 1])


def calibration_bins(gold: ArrayLike, scores: ArrayLike) -> list[Bin]:
    gold, scores = np.asarray(gold, bool), np.asarray(scores)
    numbers = np.minimum(scores * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    members = {int(number): numbers == number for number in np.unique(numbers)}
    return [
        Bin(number / CALIBRATION_BINS, int(rows.sum()), float(scores[rows].mean()), float(gold[rows].mean()))
        for number, rows in members.items()
    ]


def calibration_error(gold: ArrayLike, scores: ArrayLike) -> float | None:
    """How far a bin's mean score is from its share of toxic texts, averaged over texts."""
    bins = calibration_bins(gold, scores)
    gaps = [abs(each.mean_score - each.toxic_share) for each in bins]
    return fmean(gaps, [each.rows for each in bins]) if bins else None


def character_f1(pairs: Iterable[tuple[Offsets, Offsets]]) -> float | None:
    """SemEval-2021 task 5's measure over (gold, predicted) pairs: each text's F1, averaged.

    Marking nothing where there is nothing to mark scores 1.
    """

    def one_text(gold: set[int], predicted: set[int]) -> float:
        return 2 * len(gold & predicted) / (len(gold) + len(predicted)) if gold or predicted else 1.0

    return mean_of_all(one_text(_characters(gold), _characters(predicted)) for gold, predicted in pairs)


def overlap_f1(pairs: Iterable[tuple[Offsets, Offsets]]) -> float | None:
    """F1 over the passages of (gold, predicted) pairs. One counts if it overlaps any of the other side."""
    found, right = [], []
    for gold, predicted in pairs:
        found += [_overlaps(passage, predicted) for passage in gold]
        right += [_overlaps(passage, gold) for passage in predicted]
    recall, precision = share(found), share(right)
    if recall is None:
        return None
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def _characters(offsets: Offsets) -> set[int]:
    return {offset for start, end in offsets for offset in range(start, end)}


def _overlaps(passage: tuple[int, int], others: Offsets) -> bool:
    return any(start < passage[1] and passage[0] < end for start, end in others)

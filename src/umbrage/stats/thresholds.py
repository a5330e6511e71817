"""Choosing the threshold that gives a wanted precision or recall on labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from umbrage.errors import UmbrageError
from umbrage.stats.intervals import Estimate, lowest_ratio, wilson
from umbrage.stats.metrics import precision_at
from umbrage.stats.prevalence import Confusion

FEWEST_ROWS_OF_A_CLASS = 10
FEWEST_FLAGGED_ROWS = 10  # among the very highest scores, a short run of right verdicts comes by luck


@dataclass(frozen=True)
class Point:
    """What one threshold does. Precision is for the stated `prevalence`, or else for the rows' own."""

    threshold: float
    counts: Confusion
    prevalence: float | None = None

    @cached_property
    def recall(self) -> Estimate:
        return wilson(self.counts.caught, self.counts.toxic)

    @cached_property
    def false_alarms(self) -> Estimate:
        return wilson(self.counts.false_alarms, self.counts.clean)

    @cached_property
    def precision(self) -> Estimate | None:
        if not self.counts.flagged:
            return None
        if self.prevalence is None:
            return wilson(self.counts.caught, self.counts.flagged)
        return Estimate.clipped(
            self._precision(self.recall.share, self.false_alarms.share),
            self._precision(lowest_ratio(self.recall, self.false_alarms), 1),
            self._precision(1, lowest_ratio(self.false_alarms, self.recall)),
        )

    @property
    def supported_precision(self) -> float:
        """With half a false alarm added, since none among a few rows does not show that there are none."""
        return self._precision(self.recall.share, (self.counts.false_alarms + 0.5) / self.counts.clean)

    def _precision(self, recall: float, false_alarms: float) -> float:
        prevalence = self.prevalence or self.counts.toxic / self.counts.rows
        return precision_at(prevalence, recall, false_alarms) or 0.0


@dataclass(frozen=True)
class Goal:
    """A `cautious` goal must hold at the low end of each interval, and not only at the estimate."""

    precision: float | None = None
    recall: float | None = None
    cautious: bool = False

    def figures(self, point: Point) -> tuple[float, float]:
        """The precision and the recall that count towards this goal."""
        recall = point.recall.low if self.cautious else point.recall.share
        if point.precision is None or point.counts.flagged < FEWEST_FLAGGED_ROWS:
            return 0.0, recall
        return point.precision.low if self.cautious else point.supported_precision, recall

    def is_met(self, point: Point) -> bool:
        precision, recall = self.figures(point)
        return precision >= (self.precision or 0) and recall >= (self.recall or 0)

    def best(self, points: Sequence[Point]) -> Point | None:
        """For a precision, the point that catches most. For a recall alone, the one that flags least."""
        pick = max if self.precision is None else min
        return pick(filter(self.is_met, points), key=lambda point: point.threshold, default=None)


class TradeOff:
    def __init__(self, labels: ArrayLike, scores: ArrayLike, prevalence: float | None = None) -> None:
        labels, scores = np.asarray(labels, bool), np.asarray(scores, float)
        check_classes(labels)
        self._toxic, self._clean = np.sort(scores[labels]), np.sort(scores[~labels])
        self.prevalence = prevalence
        levels = np.unique(np.append(scores, 0.0))
        # Only a step past a toxic row can help. A score of 0 is no text at all, and is never flagged.
        steps = np.flatnonzero(np.isin(levels[1:], self._toxic))
        self.points = [self.at(_round_number_between(*levels[step : step + 2].tolist())) for step in steps]

    def at(self, threshold: float) -> Point:
        missed, passed = (int(scores.searchsorted(threshold)) for scores in (self._toxic, self._clean))
        counts = Confusion(len(self._toxic) - missed, missed, len(self._clean) - passed, passed)
        return Point(threshold, counts, self.prevalence)


def check_classes(labels: ArrayLike) -> None:
    toxic = int(np.count_nonzero(labels))
    clean = np.size(labels) - toxic
    if min(toxic, clean) < FEWEST_ROWS_OF_A_CLASS:
        raise UmbrageError(
            f"A threshold needs at least {FEWEST_ROWS_OF_A_CLASS} toxic and {FEWEST_ROWS_OF_A_CLASS} "
            f"clean rows, and the file has {toxic:,} and {clean:,}. A few hundred rows give useful figures."
        )


def _round_number_between(below: float, above: float) -> float:
    """Short enough to type, and near the middle, so that neither neighbour sits on the edge."""
    middle = (below + above) / 2
    if not below < middle < above:
        return above
    return next(rounded for digits in count(2) if below < (rounded := round(middle, digits)) < above)

"""The true share of toxic texts, from the share that a model flags and a labelled sample."""

from collections import Counter
from collections.abc import Iterable
from math import hypot, sqrt
from typing import NamedTuple

from umbrage.errors import UmbrageError
from umbrage.stats.intervals import Estimate, Z, percent, wilson

_SUSPICIOUS_DEVIATIONS = 2.576  # about one random sample in a hundred strays this far
FEWEST_LABELS = 30
_WIDEST_TO_QUOTE = 0.2


class Confusion(NamedTuple):
    """Labelled rows, by their label and the model's verdict."""

    caught: int
    missed: int
    false_alarms: int
    passed: int

    @classmethod
    def of(cls, labels: Iterable[bool], verdicts: Iterable[bool]) -> "Confusion":
        pairs = Counter(zip(labels, verdicts, strict=True))
        return cls(pairs[True, True], pairs[True, False], pairs[False, True], pairs[False, False])

    @property
    def rows(self) -> int:
        return sum(self)

    @property
    def toxic(self) -> int:
        return self.caught + self.missed

    @property
    def clean(self) -> int:
        return self.false_alarms + self.passed

    @property
    def flagged(self) -> int:
        return self.caught + self.false_alarms


def looks_random(flagged: int, rows: int, sample: Confusion) -> bool:
    """Whether the model flags about as much of the sample as it does of the corpus."""
    expected = sample.rows * flagged / rows
    # The extra row keeps one flagged text in a sample of a very clean corpus from looking strange.
    return abs(sample.flagged - expected) <= 1 + _SUSPICIOUS_DEVIATIONS * sqrt(
        expected * (1 - flagged / rows)
    )


def is_rough(estimate: Estimate) -> bool:
    """Whether the interval is so wide, by itself or beside the share, that the share alone would mislead."""
    return estimate.high - estimate.low > min(_WIDEST_TO_QUOTE, 2 * estimate.share)


def double_sampling(flagged: int, rows: int, sample: Confusion) -> Estimate:
    """Tenenbein's estimator: the toxic shares of flagged and of passed texts, weighted as in the corpus.

    It holds for a sample drawn at random from the corpus, or at random within each verdict. The interval
    joins the three shares' Wilson intervals by Zou and Donner's MOVER.
    """
    _check_size(sample)
    weight = wilson(flagged, rows)
    among_flagged = _toxic_share(sample.caught, sample.flagged, weight.share, "flags")
    among_passed = _toxic_share(sample.missed, sample.rows - sample.flagged, 1 - weight.share, "passes")
    # A model that misses much is still right more often where it flags. Swapped labels say the opposite.
    if among_passed.low > 0.5 and among_flagged.low <= among_passed.share:
        raise UmbrageError(
            f"The labels look swapped: they call {percent(among_passed.share)} of the texts that the model "
            f"passes toxic, and {sample.caught:,} of the {sample.flagged:,} that it flags. 1 must mean toxic."
        )
    share = weight.share * among_flagged.share + (1 - weight.share) * among_passed.share
    slopes = [
        (weight.share, among_flagged),
        (1 - weight.share, among_passed),
        (among_flagged.share - among_passed.share, weight),
    ]
    moves = [sorted(slope * (end - part.share) for end in (part.low, part.high)) for slope, part in slopes]
    down, up = (hypot(*side) for side in zip(*moves, strict=True))
    return Estimate.clipped(share, share - down, share + up)


def _check_size(sample: Confusion) -> None:
    if sample.rows < FEWEST_LABELS:
        raise UmbrageError(
            f"An estimate needs at least {FEWEST_LABELS} labelled rows, and the sample has {sample.rows}. "
            "Label 300 to 500."
        )


def _toxic_share(toxic: int, rows: int, weight: float, verdict: str) -> Estimate:
    if not weight:
        return Estimate(0, 0, 0)
    if not rows:
        raise UmbrageError(f"The labelled sample has no row that the model {verdict}. Label some of those.")
    # Half a row of slack each way: without it, one lucky toxic row lifts the low end over a rare true share.
    return Estimate(
        toxic / rows, wilson(max(toxic - 0.5, 0), rows).low, wilson(min(toxic + 0.5, rows), rows).high
    )


def rogan_gladen(flagged: int, rows: int, sample: Confusion) -> Estimate:
    """Rogan and Gladen's estimator, with Lang and Reiczigel's interval.

    It takes only the two error rates from the sample, so the sample's own share of toxic rows is free.
    """
    _check_size(sample)
    if not sample.toxic or not sample.clean:
        raise UmbrageError("The labelled sample needs both toxic and clean rows.")
    recall, false_alarms = wilson(sample.caught, sample.toxic), wilson(sample.false_alarms, sample.clean)
    if recall.low <= false_alarms.high:
        raise UmbrageError(
            f"The labelled sample does not show that the model beats chance: it flags {recall} of the toxic "
            f"rows and {false_alarms} of the clean ones. Label more rows, and check which label means toxic."
        )
    share = (flagged / rows - false_alarms.share) / (recall.share - false_alarms.share)

    apparent, apparent_variance = _padded(flagged, rows, Z**2 / 2)
    hits, hit_variance = _padded(sample.caught, sample.toxic, 1)
    alarms, alarm_variance = _padded(sample.false_alarms, sample.clean, 1)
    padded = (apparent - alarms) / (hits - alarms)
    centre = padded + 2 * Z**2 * (padded * hit_variance - (1 - padded) * alarm_variance)
    variance = apparent_variance + padded**2 * hit_variance + (1 - padded) ** 2 * alarm_variance
    reach = Z * sqrt(variance) / (hits - alarms)
    if centre + reach <= 0 or centre - reach >= 1:
        raise UmbrageError(
            f"The labelled sample is unlike the corpus: the model flags {false_alarms} of its clean rows and "
            f"{recall} of its toxic rows, but {wilson(flagged, rows)} of the corpus. Label rows from it."
        )
    return Estimate.clipped(share, centre - reach, centre + reach)


def _padded(count: int, rows: int, padding: float) -> tuple[float, float]:
    """A share and its variance, after `padding` made-up rows are added to each side."""
    share = (count + padding) / (rows + 2 * padding)
    return share, share * (1 - share) / (rows + 2 * padding)

"""Shares with their 95% confidence intervals."""

from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    share: float
    low: float
    high: float

    @classmethod
    def clipped(cls, share: float, low: float, high: float) -> "Estimate":
        return cls(*(min(max(value, 0.0), 1.0) for value in (share, min(low, share), max(high, share))))

    def __str__(self) -> str:
        return f"{percent(self.share)} ({percent(self.low)} to {percent(self.high)})"


def wilson(count: float, rows: int) -> Estimate:
    """Wilson's score interval, which stays honest at counts near 0 and near `rows`."""
    centre = (count + Z**2 / 2) / (rows + Z**2)
    reach = Z * sqrt(count * (rows - count) / rows + Z**2 / 4) / (rows + Z**2)
    return Estimate.clipped(count / rows, centre - reach if count else 0.0, centre + reach)


def lowest_ratio(above: Estimate, below: Estimate) -> float:
    """The lower bound of one share divided by an independent other, by Donner and Zou's MOVER-R.

    It is the smaller root of their quadratic, in the form that never divides by zero.
    """
    if not above.low:
        return 0.0
    product = above.share * below.share
    first = above.low * (2 * above.share - above.low)
    second = below.high * (2 * below.share - below.high)
    return first / (product + sqrt(product**2 - first * second))


def percent(share: float) -> str:
    """One decimal, or two significant digits where that would make a rare thing look absent."""
    if 0 < share < 0.01:
        return f"{float(f'{100 * share:.2g}'):f}".rstrip("0").rstrip(".") + "%"
    return f"{share:.1%}" if 0 < share < 1 else f"{share:.0%}"

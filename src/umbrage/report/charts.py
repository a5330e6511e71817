"""Where each mark of the page's charts goes, in percent of its chart.

The templates draw them with the page's own type and colours, so they fit any width, paper and scheme.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from math import floor, log10
from typing import NamedTuple

from umbrage.report.figures import Figures
from umbrage.report.timeline import period_number

_MOST_STEPS = 4
_MOST_TIME_LABELS = 7


class Scale(NamedTuple):
    """An axis from 0 to its last tick."""

    ticks: list[float]

    def place(self, value: float) -> float:
        return round(100 * min(value / self.ticks[-1], 1), 2)

    def from_top(self, value: float) -> float:
        return round(100 - self.place(value), 2)


def scale(highest: float, *, most_steps: int = _MOST_STEPS, whole: bool = False) -> Scale:
    """With round ticks, which are `whole` numbers for counts."""
    highest = max(highest, 1) if whole else min(highest, 1) or 0.01
    unit = 10.0 ** floor(log10(highest / most_steps))
    steps = [round(unit * factor, 12) for factor in (1, 2, 2.5, 5, 10)]
    step = next(each for each in steps if each * most_steps >= highest and not (whole and each % 1))
    count = next(count for count in range(1, most_steps + 1) if round(count * step, 12) >= highest)
    return Scale([round(step * number, 12) for number in range(count + 1)])


class Slot(NamedTuple):
    centre: float
    period: Figures


class TimeAxis(NamedTuple):
    runs: list[list[Slot]]  # a line breaks where periods have no texts
    width: float  # of one period
    labels: list[Slot]

    @property
    def slots(self) -> list[Slot]:
        return [slot for run in self.runs for slot in run]


def time_axis(time: Figures) -> TimeAxis:
    periods: Sequence[Figures] = time["periods"]
    numbers = [period_number(datetime.fromisoformat(each["start"]), time["period"]) for each in periods]
    width = 100 / (numbers[-1] - numbers[0] + 1)
    slots = [
        Slot(round((number - numbers[0] + 0.5) * width, 3), period)
        for number, period in zip(numbers, periods, strict=True)
    ]
    runs = groupby(range(len(slots)), lambda position: numbers[position] - position)
    labels = slots[:1]
    for slot in slots:
        if slot.centre - labels[-1].centre >= 100 / _MOST_TIME_LABELS:
            labels.append(slot)
    return TimeAxis([[slots[position] for position in run] for _, run in runs], round(width, 4), labels)

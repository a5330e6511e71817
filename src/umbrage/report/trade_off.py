"""The plot of `umbrage calibrate`: precision and recall at every threshold."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from umbrage.extras import needs_extra
from umbrage.stats.intervals import percent
from umbrage.stats.thresholds import Goal, Point, TradeOff

with needs_extra("report"):
    import matplotlib
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

_STEPS = 500
INK, QUIET, LINE = "#1d1c29", "#5f5e6e", "#e2e0da"
ACCENT, BAD = "#3b3582", "#b3261e"


@contextmanager
def _style() -> Iterator[None]:
    with matplotlib.rc_context():
        matplotlib.rcdefaults()  # a user's own settings, such as TeX for labels, must not apply
        matplotlib.rcParams.update(
            {
                "font.size": 10,
                "text.color": INK,
                "svg.hashsalt": "umbrage",  # the same numbers give the same bytes
                "axes.spines.top": False,
                "axes.spines.right": False,
                "axes.spines.left": False,
                "axes.edgecolor": LINE,
                "axes.labelcolor": QUIET,
                "axes.axisbelow": True,
                "grid.color": LINE,
                "xtick.color": LINE,
                "xtick.labelcolor": QUIET,
                "ytick.labelcolor": QUIET,
                "ytick.left": False,
                "legend.frameon": False,
            }
        )
        yield


def _show_as_percent(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(lambda share, _position: f"{round(100 * share, 6):g}%")
    axis.grid(True)


@_style()
def plot_trade_off(trade_off: TradeOff, goal: Goal, current: float, chosen: Point | None, path: Path) -> None:
    thresholds = np.union1d(np.linspace(0, 1, _STEPS + 1), [chosen.threshold] if chosen else [])
    points = [trade_off.at(threshold) for threshold in thresholds]
    figure = Figure((8, 4.6), layout="constrained")
    axes = figure.subplots()
    for name, colour, wanted in (("precision", ACCENT, goal.precision), ("recall", BAD, goal.recall)):
        shares, lows, highs = np.array([getattr(point, name) or [np.nan] * 3 for point in points]).T
        axes.fill_between(thresholds, lows, highs, color=colour, alpha=0.13, linewidth=0)
        axes.plot(thresholds, shares, color=colour, label=name.capitalize(), clip_on=False)
        if wanted:
            axes.axhline(wanted, color=colour, linestyle=":", label=f"Wanted: {percent(wanted)}")
    axes.axvline(current, color=QUIET, linestyle="--", linewidth=1, label=f"Current: {current:g}")
    if chosen:
        axes.axvline(chosen.threshold, color=INK, linewidth=1.2, label=f"Chosen: {chosen.threshold:g}")
    basis = f", when {percent(trade_off.prevalence)} of texts are toxic" if trade_off.prevalence else ""
    axes.set_title(f"Precision and recall with 95% intervals{basis}", loc="left", pad=12)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Threshold")
    _show_as_percent(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=6, columnspacing=1.2, handlelength=1.5)
    figure.savefig(path, dpi=150)

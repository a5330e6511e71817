"""The plot of `umbrage calibrate`: precision and recall at every threshold."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from umbrage.report.style import ACCENT, BAD, INK, QUIET, chart_style, show_as_percent
from umbrage.stats.intervals import percent
from umbrage.stats.thresholds import Goal, Point, TradeOff

_STEPS = 500


@chart_style()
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
    show_as_percent(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=6, columnspacing=1.2, handlelength=1.5)
    figure.savefig(path, dpi=150)

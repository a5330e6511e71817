"""The page's charts, as SVG. Matplotlib escapes the labels, so a user's text in one stays text."""

import io
from collections.abc import Sequence
from datetime import datetime

import numpy as np
from markupsafe import Markup
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from rich.cells import cell_len, set_cell_size

from umbrage.report.figures import Figures
from umbrage.report.style import ACCENT, ACCENT_WASH, INK, chart_style, show_as_counts, show_as_percent
from umbrage.report.timeline import PERIOD_LENGTHS
from umbrage.stats.intervals import percent
from umbrage.tables.values import encodable

# In inches. At these widths a chart fills its card at about its natural size.
_WIDTH, _FULL_WIDTH, _BAR_HEIGHT, _AXIS_HEIGHT = 4.9, 10.4, 0.29, 0.3
_LONGEST_LABEL = 18


@chart_style()
def bars(lines: Sequence[Figures], labels: Sequence[str]) -> Markup:
    """A bar for each line's share, with its interval as a whisker and its value at the right."""
    labels = list(map(_shortened, labels))
    height = _BAR_HEIGHT * len(lines) + _AXIS_HEIGHT
    # Margins are set by hand, because only the browser knows how wide a label in another script is.
    margin = (0.25 + 0.078 * max(map(cell_len, labels))) / _WIDTH
    figure = Figure((_WIDTH, height))
    figure.subplots_adjust(left=margin, right=0.85, top=1, bottom=_AXIS_HEIGHT / height)
    axes = figure.subplots()
    places = range(len(lines))
    shares, lows, highs = _columns(lines, "share", "low", "high")
    axes.barh(places, shares, height=0.62, color=ACCENT_WASH)
    axes.hlines(places, lows, highs, color=ACCENT, linewidth=1.3)
    for place, share in enumerate(shares):
        axes.annotate(
            percent(share), (0.995, place), xycoords=("figure fraction", "data"), ha="right", va="center"
        )
    axes.set_yticks(places, labels, color=INK)
    axes.set(ylim=(len(lines) - 0.5, -0.5), xlim=(0, min(1, 1.05 * highs.max())))
    show_as_percent(axes.xaxis)
    return _svg(figure)


@chart_style()
def histogram(bins: Sequence[Figures]) -> Markup:
    figure = Figure((_WIDTH, 2.05), layout="constrained")
    axes = figure.subplots()
    starts, ends, counts = _columns(bins, "from", "to", "flagged")
    axes.bar((starts + ends) / 2, counts, 0.9 * (ends - starts), color=ACCENT_WASH)
    axes.set(xlim=(0, 1), ylabel="Flagged texts")
    show_as_counts(axes.yaxis, 4)
    return _svg(figure)


@chart_style()
def over_time(time: Figures) -> Markup:
    """The flagged share of each period, above the number of texts that it rests on."""
    periods = time["periods"]
    figure = Figure((_FULL_WIDTH, 3.5), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    starts = date2num([datetime.fromisoformat(period["start"]) for period in periods])
    days = PERIOD_LENGTHS[time["period"]] / PERIOD_LENGTHS["day"]
    shares, lows, highs, rows = _columns(periods, "share", "low", "high", "rows")

    # The line breaks where periods have no texts.
    gaps = np.flatnonzero(np.diff(starts) > 1.5 * days) + 1
    places, line, *band = (np.insert(values, gaps, np.nan) for values in (starts, shares, lows, highs))
    above.fill_between(places, *band, facecolor=(ACCENT_WASH, 0.35), linewidth=0)
    above.vlines(starts, lows, highs, color=ACCENT_WASH, linewidth=0.8)
    above.plot(places, line, color=ACCENT, marker="o", markersize=3.5, linewidth=1.4, clip_on=False)
    above.set(ylim=(0, min(1, 1.05 * highs.max())), ylabel="Flagged")
    above.tick_params(bottom=False)
    show_as_percent(above.yaxis)

    below.bar(starts, rows, 0.75 * days, color="#c9c7d2")
    below.set(ylabel="Texts", xlim=(starts[0] - 0.7 * days, starts[-1] + 0.7 * days))
    show_as_counts(below.yaxis, 2)
    if len(periods) <= 8 and not len(gaps):
        below.set_xticks(starts, [period["name"] for period in periods])
    else:
        locator = AutoDateLocator(minticks=3, maxticks=12)
        below.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    figure.align_ylabels()
    return _svg(figure)


def _columns(lines: Sequence[Figures], *names: str) -> list[np.ndarray]:
    return [np.array([line[name] for line in lines], float) for name in names]


def _shortened(label: str) -> str:
    label = " ".join(encodable(label).split())
    return label if cell_len(label) <= _LONGEST_LABEL else set_cell_size(label, _LONGEST_LABEL - 1) + "…"


def _svg(figure: Figure) -> Markup:
    stream = io.StringIO()
    metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(stream, format="svg", transparent=True, metadata=metadata)
    document = stream.getvalue()
    return Markup(document[document.index("<svg") :])

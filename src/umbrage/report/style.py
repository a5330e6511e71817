"""The look that all charts share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

INK, QUIET, LINE = "#1d1c29", "#5f5e6e", "#e2e0da"
ACCENT, ACCENT_WASH, BAD = "#3b3582", "#b9b4ea", "#b3261e"


@contextmanager
def chart_style() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a user's own settings, such as TeX for labels, must not apply
        matplotlib.rcParams.update(
            {
                "font.size": 10,
                "text.color": INK,
                "text.parse_math": False,  # a $ in a user's label stays a $
                "svg.fonttype": "none",  # the browser draws the text, in any script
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
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def show_as_percent(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(lambda share, _position: f"{round(100 * share, 6):g}%")
    axis.grid(True)


def show_as_counts(axis: Axis, ticks: int) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=True))
    axis.set_major_formatter("{x:,.0f}")
    axis.grid(True)

"""A scan's progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from umbrage.tables.scanning import Progress, ScanSummary

_BAR_SECONDS = 0.1
_LOG_SECONDS = 10


@contextmanager
def progress_bar(*, hidden: bool) -> Iterator[Progress | None]:
    if hidden:
        yield None
    elif not sys.stderr.isatty():
        yield _at_most_every(_LOG_SECONDS, lambda summary: click.echo(_counts(summary), err=True))
    else:
        from rich import progress
        from rich.console import Console

        columns = (progress.BarColumn(), "{task.description}", progress.TimeRemainingColumn())
        console = Console(stderr=True)
        with progress.Progress(
            *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4
        ) as bar:
            task = bar.add_task("Reading", total=None)

            def show(summary: ScanSummary) -> None:
                # Resumed rows take no time, and would spoil the estimate.
                total = summary.total and summary.total - summary.resumed
                bar.update(
                    task, description=_counts(summary), total=total, completed=summary.rows - summary.resumed
                )

            yield _at_most_every(_BAR_SECONDS, show)


def _counts(summary: ScanSummary) -> str:
    total = "" if summary.total is None else f" of {summary.total:,}"
    return f"{summary.rows:,}{total} rows, {summary.toxic:,} toxic"


def _at_most_every(seconds: float, show: Progress) -> Progress:
    due = time.monotonic() + seconds

    def throttled(summary: ScanSummary) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + seconds
            show(summary)

    return throttled

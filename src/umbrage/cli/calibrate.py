"""`umbrage calibrate`: the threshold for a wanted precision or recall."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from umbrage import Detector, UmbrageError
from umbrage.cli.options import (
    column_option,
    fast_option,
    label_option,
    model_option,
    table_options,
    threads_option,
)
from umbrage.cli.terminal import printable
from umbrage.detection.bundle import SHIPPED_BUNDLE
from umbrage.evaluation.labelled_file import read_labelled_file
from umbrage.evaluation.markdown import markdown_table
from umbrage.evaluation.rethreshold import check_new_folder, copy_with_threshold
from umbrage.evaluation.verdicts import gold_verdicts
from umbrage.stats.intervals import percent
from umbrage.stats.thresholds import Goal, Point, TradeOff, check_classes
from umbrage.tables import ReadOptions
from umbrage.tables.scanning import check_output_path
from umbrage.tables.values import json_text

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_MEASURES = ("precision", "recall", "false_alarms")


def _share(_context: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    if value is None:
        return None
    number = value.strip().replace(",", ".")
    share = click.FLOAT(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    if not 0 < share <= 1:
        raise click.BadParameter(f"it must be above 0 and at most 1, such as 0.9 or 90%; not {value!r}.")
    return round(share, 12)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--precision", metavar="SHARE", callback=_share, help="How much of what is flagged must be toxic."
)
@click.option("--recall", metavar="SHARE", callback=_share, help="How much of what is toxic must be flagged.")
@click.option(
    "--prevalence",
    metavar="SHARE",
    callback=_share,
    help="The toxic share of your real texts, such as 2%.  [default: as in FILE]",
)
@click.option("--cautious", is_flag=True, help="Meet the goal at the low end of the 95% interval.")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="A new folder for a bundle with the threshold."
)
@click.option("--plot", type=click.Path(path_type=Path), help="Draw the trade-off to a PNG, SVG or PDF file.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@column_option
@label_option
@table_options
@model_option
@threads_option
@fast_option
def calibrate(
    file: Path,
    precision: float | None,
    recall: float | None,
    prevalence: float | None,
    cautious: bool,
    output: Path | None,
    plot: Path | None,
    as_json: bool,
    label: str | None,
    model: Path | None,
    threads: int | None,
    fast: bool,
    **reading: Any,
) -> None:
    """Pick the threshold that gives a wanted precision, recall or both on your labelled FILE."""
    if precision is None and recall is None:
        raise click.UsageError("Say what you want, as in --precision 0.9 or --recall 0.8.")
    if prevalence == 1:
        raise click.UsageError("--prevalence must be below 1. For one text in a hundred, write 0.01 or 1%.")
    if output:
        check_new_folder(output)
    if plot:
        if plot.suffix.lower() not in PLOT_SUFFIXES:
            raise click.UsageError(f"--plot must end in one of {', '.join(PLOT_SUFFIXES)}.")
        check_output_path(plot)
        # Imported here, so that only a plot needs the extra and its absence is told before the work.
        from umbrage.report.trade_off import plot_trade_off

    labelled = read_labelled_file(file, ReadOptions(**reading), label=label)
    click.echo(printable(" ".join(labelled.notes)), err=True)
    labels = gold_verdicts(labelled.examples)
    check_classes(labels)
    detector = Detector(model, threads=threads, fast=fast)
    trade_off = TradeOff(labels, detector.score(each.text for each in labelled.examples), prevalence)

    goal = Goal(precision, recall, cautious)
    chosen = goal.best(trade_off.points)
    points = {
        "current": trade_off.at(detector.threshold),
        "chosen": chosen,
        "cautious": replace(goal, cautious=True).best(trade_off.points),
    }
    if plot:
        plot_trade_off(trade_off, goal, detector.threshold, chosen, plot)
    if chosen and output:
        copy_with_threshold(model or SHIPPED_BUNDLE, output, chosen.threshold, fast=fast)
    if as_json:
        about = {"model": detector.name, "goal": vars(goal), "prevalence": prevalence}
        click.echo(json_text(about | {name: point and _plain(point) for name, point in points.items()}))
    else:
        click.echo(_described(trade_off.at(detector.threshold), points))
    for written in filter(None, (plot, chosen and output)):
        click.echo(printable(f"Wrote {written}"), err=True)
    if chosen is None:
        raise UmbrageError(_why_not(goal, trade_off))
    if not as_json:
        click.echo(f"\n{_advice(chosen, points['cautious'], output, fast)}")


def _plain(point: Point) -> dict[str, Any]:
    estimates = {name: getattr(point, name) for name in _MEASURES}
    measures = {name: estimate and estimate._asdict() for name, estimate in estimates.items()}
    return {"threshold": point.threshold, **measures, "counts": point.counts._asdict()}


def _described(current: Point, points: dict[str, Point | None]) -> str:
    counts = current.counts
    basis = (
        f"Precision is for texts of which {percent(current.prevalence)} are toxic."
        if current.prevalence
        else "Precision falls where toxic texts are rarer than that: see --prevalence."
    )
    lines = [
        {"setting": name, "threshold": str(point.threshold)}
        | {measure: str(getattr(point, measure) or "–") for measure in _MEASURES}
        for name, point in points.items()
        if point
    ]
    return (
        f"{counts.rows:,} rows, {counts.toxic:,} of them toxic ({percent(counts.toxic / counts.rows)}). "
        f"{basis}\nIn brackets: 95% intervals.\n\n{markdown_table(lines)}"
    )


def _advice(chosen: Point, cautious: Point | None, output: Path | None, fast: bool) -> str:
    use = printable(f"Use --model {output}") if output else f"Use --threshold {chosen.threshold}"
    use += " --fast" * fast
    if cautious is chosen:
        return f"{use}\nIt meets the goal even at the low end of the interval."
    remedy = f"--cautious picks {cautious.threshold}" if cautious else "more labelled rows are needed"
    return f"{use}\nOn new texts it may fall short of the goal. To be sure of it, {remedy}."


def _why_not(goal: Goal, trade_off: TradeOff) -> str:
    figures = [goal.figures(point) for point in trade_off.points]
    precisions = [precision for precision, recall in figures if recall >= (goal.recall or 0)]
    if precisions:
        limit = f"a precision of {percent(max(precisions))}" + " at that recall" * bool(goal.recall)
    else:
        limit = f"a recall of {percent(max((recall for _, recall in figures), default=0))}"
    return (
        f"No threshold meets the goal. The most that these rows support{' with confidence' * goal.cautious} "
        f"is {limit}. Ask for less, label more rows, or fine-tune with umbrage train."
    )

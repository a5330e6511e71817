"""Options that several commands share, so that each is spelt and explained once."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def _refuse_nan(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("it must be a number from 0 to 1.")
    return value


model_option = click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A model bundle's folder.  [default: the bundled model]",
)
threshold_option = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    callback=_refuse_nan,
    help="The score from which a text counts as toxic.  [default: the model's own]",
)
threads_option = click.option(
    "--threads",
    type=click.IntRange(min=1),
    help="How many processor cores to use.  [default: all]",
)

column_option = click.option(
    "--column",
    metavar="NAME",
    multiple=True,
    help="The column that holds the text. Repeat it to judge several together.  [default: detected]",
)
label_option = click.option(
    "--label",
    metavar="NAME",
    help="The column that says what is toxic.  [default: found by its name]",
)
encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    default="utf-8",
    show_default=True,
    help="The input's encoding, such as cp1252 or utf-16.",
)

retention_option = click.option(
    "--retention-days",
    type=click.IntRange(1, 36_500),
    metavar="N",
    help="How long the moderation database keeps anything. It remembers this.  [default: 90 at first]",
)


def detector_options(command: Command) -> Command:
    """Adds `model`, `threshold` and `threads`, the arguments of `Detector`."""
    return model_option(threshold_option(threads_option(command)))


def table_options(command: Command) -> Command:
    """Adds the fields of `umbrage.tables.ReadOptions` but `column`; collect them with `**reading`."""
    options = [
        click.option(
            "--format",
            metavar="NAME",
            help="Such as csv, jsonl, xlsx, txt, zip or jsonl.gz.  [default: by file name]",
        ),
        encoding_option,
        click.option("--delimiter", metavar="CHARACTER", help="A CSV file's separator.  [default: detected]"),
        click.option("--sheet", metavar="NAME", help="The sheet to read, where a workbook has several."),
        click.option(
            "--header-row",
            type=click.IntRange(min=0),
            metavar="N",
            help="The row that names the columns, or 0 for none.  [default: detected]",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command

"""Options that several commands share, so that each is spelt and explained once."""

import math
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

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
fast_option = click.option(
    "--fast", is_flag=True, help="For corpora: several times as fast, and less accurate."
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


def _word_list_option(name: str, effect: str) -> Callable[[Command], Command]:
    return click.option(
        name,
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        multiple=True,
        callback=lambda _context, _option, files: [
            entry for file in files for entry in _read_word_list(file)
        ],
        help=f"Words and phrases, one a line, that {effect} make a text toxic.",
    )


def _read_word_list(file: Path) -> Iterator[str]:
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeError:
        raise click.BadParameter(f"{file} is not UTF-8 text. Save it as that.") from None
    for number, line in enumerate(lines, 1):
        entry = line.strip(' \t,;"')  # as a spreadsheet leaves it
        if entry.partition(" ")[0].strip("#") == "":  # blank or a comment, but not a hashtag
            continue
        if any(separator in entry for separator in ",;\t"):
            raise click.BadParameter(
                f"line {number} of {file} has a comma, semicolon or tab. Give each entry a line of its own."
                " A phrase matches without its commas."
            )
        yield entry


_DETECTOR_OPTIONS = {
    "model": model_option,
    "threshold": threshold_option,
    "threads": threads_option,
    "fast": fast_option,
    "allow": _word_list_option("--allow", "never"),
    "block": _word_list_option("--block", "always"),
}


def detector_options(command: Command) -> Command:
    """Adds the options of `Detector`. The command gets them as one argument, for `Detector(**detection)`."""

    @wraps(command)
    def gathering(**options: Any) -> Any:
        detection = {name: options.pop(name) for name in _DETECTOR_OPTIONS}
        return command(detection=detection, **options)

    for option in reversed(_DETECTOR_OPTIONS.values()):
        gathering = option(gathering)
    return cast(Command, gathering)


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
        click.option(
            "--sheet", metavar="NAME", help="Which sheet, JSON array or file of an archive to read."
        ),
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

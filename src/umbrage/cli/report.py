"""`umbrage report`: a corpus as one page of figures and charts."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from umbrage import UmbrageError
from umbrage.cli.options import column_option, detector_options, table_options
from umbrage.cli.progress import progress_bar
from umbrage.cli.terminal import printable
from umbrage.stats.intervals import Estimate
from umbrage.tables import ReadOptions
from umbrage.tables.scanning import check_output_path, refuse_to_overwrite
from umbrage.tables.values import json_text

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEEDS = {"date_order": "time", "period": "time", "label": "labelled", "sampling": "labelled"}


def _choice(words: str) -> click.Choice:
    return click.Choice(words.split(), case_sensitive=False)


@click.command()
@click.argument("file", type=_FILE)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="The .html page, or .json file, to write."
)
@click.option("--json", "as_json", is_flag=True, help="Print the numbers as one JSON object.")
@click.option(
    "--by", metavar="COLUMN", multiple=True, help="Compare this column's groups. Repeat it for more."
)
@click.option("--time", metavar="COLUMN", help="Chart the flagged share over this column's dates.")
@click.option("--date-order", type=_choice("dmy mdy ymd"), help="How to read 01/02/03.  [default: detected]")
@click.option("--period", type=_choice("hour day week month year"), help="[default: by the dates' span]")
@click.option(
    "--labelled", type=_FILE, help="A labelled sample, to correct the share for the model's errors."
)
@click.option("--label", metavar="NAME", help="The sample's column of labels.  [default: found by its name]")
@click.option(
    "--sampling",
    type=_choice("random by-verdict by-label"),
    help="How the sample's rows were picked.  [default: random if they come from FILE, or else by-label]",
)
@click.option(
    "--examples",
    type=click.IntRange(0, 1000),
    default=12,
    show_default=True,
    help="How many flagged texts the page quotes.",
)
@column_option
@table_options
@detector_options
@click.option("-q", "--quiet", is_flag=True, help="Print no progress or summary.")
def report(file: Path, output: Path | None, as_json: bool, quiet: bool, **settings: Any) -> None:
    """Chart how much of FILE is toxic, in what way, where, when and at whom.

    FILE is any table that scan reads. One that scan wrote is not judged again, which is far quicker.
    """
    # Imported here so that --help works without the extra.
    from umbrage.report.building import Request, build_report
    from umbrage.report.page import render

    for option, needed in _NEEDS.items():
        if settings[option] and not settings[needed]:
            raise click.UsageError(f"--{option.replace('_', '-')} needs --{needed}.")
    if not output and not as_json:
        raise click.UsageError("Name the page with -o report.html, or pass --json for the numbers.")
    options = ReadOptions(**{field.name: settings.pop(field.name) for field in fields(ReadOptions)})
    if output:
        _check_output(output, [file, settings["labelled"]])
    writes_page = output is not None and output.suffix.lower() != ".json"
    request = Request(**settings if writes_page else settings | {"examples": 0})

    with progress_bar(hidden=quiet) as progress:
        built = build_report(file, options, request, progress)
    if output:
        content = render(built) if writes_page else f"{json_text(built.numbers)}\n"
        output.write_bytes(content.encode())
    if as_json:
        click.echo(json_text(built.numbers).encode())
    if not quiet:
        for line in _summary(built.numbers, output):
            click.echo(printable(line), err=True)
    if problem := built.numbers["not_corrected"]:
        raise UmbrageError(printable(f"The report has no corrected share. {problem}"))


def _check_output(output: Path, inputs: list[Path | None]) -> None:
    for source in filter(None, inputs):
        refuse_to_overwrite(source, output)
    check_output_path(output)
    if output.suffix.lower() not in (".html", ".htm", ".json"):
        raise UmbrageError(f"A report is .html or .json; not {output.name!r}.")


def _summary(numbers: dict[str, Any], output: Path | None) -> list[str]:
    def estimate(figures: dict[str, Any]) -> Estimate:
        return Estimate(*(figures[name] for name in Estimate._fields))

    raw = numbers["prevalence"]
    lines = [*numbers["notes"], f"Flagged {raw['flagged']:,} of {raw['rows']:,} texts: {estimate(raw)}."]
    if numbers["corrected"]:
        lines.append(f"Corrected for the model's errors: {estimate(numbers['corrected'])}.")
    return [*lines, f"Wrote {output}"] if output else lines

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
from umbrage.tables.scanning import check_output_path, job, refuse_to_overwrite
from umbrage.tables.scanning.paths import refuse_output_inside
from umbrage.tables.values import json_text

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _choice(words: str) -> click.Choice:
    return click.Choice(words.split(), case_sensitive=False)


def _existing(
    _context: click.Context, _argument: click.Parameter, files: tuple[Path, ...]
) -> tuple[Path, ...]:
    for file in files:
        if not file.exists() and not job.is_pattern(file):
            raise click.BadParameter(f"{file} does not exist.")
    return files


corpus_argument = click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path), callback=_existing
)


@click.command()
@corpus_argument
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="The .html page, or .json file, to write."
)
@click.option("--json", "as_json", is_flag=True, help="Print the numbers as one JSON object.")
@click.option("--title", metavar="TEXT", help="What the page calls the corpus.  [default: its file's name]")
@click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="Compare this column's groups; repeat it for more, or pass none.  [default: channel and author]",
)
@click.option("--time", metavar="COLUMN", help="Chart the shares over this column's dates.  [default: time]")
@click.option("--date-order", type=_choice("dmy mdy ymd"), help="How to read 01/02/03.  [default: detected]")
@click.option("--period", type=_choice("hour day week month year"), help="[default: by the dates' span]")
@click.option(
    "--labelled", type=_FILE, help="A labelled sample, to correct the shares for the model's errors."
)
@click.option("--label", metavar="NAME", help="The sample's column of labels.  [default: found by its name]")
@click.option(
    "--sampling",
    type=_choice("random by-verdict by-label"),
    help="How the sample's rows were picked.  [default: as `umbrage sample` recorded it, or detected]",
)
@click.option("--aliases", type=_FILE, help="A table of targets' other names, in the columns alias and name.")
@click.option(
    "--allow-mixed", is_flag=True, help="Report on rows from different models or settings together."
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
def report(files: tuple[Path, ...], as_json: bool, quiet: bool, **settings: Any) -> None:
    """Chart how much of a corpus is toxic, in what way, where, when and at whom.

    FILE is anything that scan reads: a table, an export, a folder or a pattern. One that scan wrote is not
    judged again, which is far quicker.
    """
    # Imported here so that --help works without the extra.
    from umbrage.report.building import Request, build_report
    from umbrage.report.page import render
    from umbrage.report.sources import Judge

    output = settings["output"]
    for option in ("label", "sampling"):
        if settings[option] and not settings["labelled"]:
            raise click.UsageError(f"--{option} needs --labelled.")
    if not output and not as_json:
        raise click.UsageError("Name the page with -o report.html, or pass --json for the numbers.")
    if output:
        _check_output(output, [*files, settings["labelled"], settings["aliases"]])
    writes_page = output is not None and output.suffix.lower() != ".json"
    options = ReadOptions(**{field.name: settings.pop(field.name) for field in fields(ReadOptions)})
    judge = Judge(settings.pop("detection"))
    settings["by"] = () if settings["by"] == ("none",) else settings["by"] or None
    settings["examples"] *= writes_page

    with progress_bar(hidden=quiet) as progress:
        built = build_report(files, options, Request(judge=judge, **settings), progress)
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
        if output.suffix.lower() == ".json":  # which could be one of a folder's tables, now or next time
            refuse_output_inside(source, output)
            for match in job.matches(source) if job.is_pattern(source) else ():
                refuse_output_inside(match, output)
    check_output_path(output)
    if output.suffix.lower() not in (".html", ".htm", ".json"):
        raise UmbrageError(f"A report is .html or .json; not {output.name!r}.")


def _summary(numbers: dict[str, Any], output: Path | None) -> list[str]:
    def estimate(figures: dict[str, Any]) -> Estimate:
        return Estimate(*(figures[name] for name in Estimate._fields))

    raw, corrected = numbers["prevalence"], numbers["corrected"]
    lines = [*numbers["notes"], numbers["mixed"]]
    lines.append(f"Flagged {raw['flagged']:,} of {raw['rows']:,} texts: {estimate(raw)}.")
    if corrected:
        advice = " That is too rough to quote without its interval. Label more rows." * corrected["rough"]
        lines.append(f"Corrected for the model's errors: {estimate(corrected)}.{advice}")
    return [line for line in [*lines, f"Wrote {output}" if output else None] if line]

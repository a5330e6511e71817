"""`umbrage scan`: tables in, the same rows out with their results."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import click

from umbrage import Detector, UmbrageError
from umbrage.cli.options import column_option, detector_options, table_options
from umbrage.cli.progress import progress_bar
from umbrage.cli.terminal import printable
from umbrage.tables import ReadOptions
from umbrage.tables.formats import WRITABLE, Source
from umbrage.tables.results import ERROR_COLUMN
from umbrage.tables.scanning import ScanOptions, ScanSummary, job, scan_file, scan_to_stream
from umbrage.tables.scanning.cluster import LOCAL, scan_on_ray

STANDARD_STREAM = Path("-")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    "output_name",
    type=click.Path(allow_dash=True, readable=False),
    default=str(STANDARD_STREAM),
    help="The file to write, or a folder for several.  [default: JSON Lines on standard output]",
)
@click.option(
    "--output-format",
    metavar="NAME",
    help=f"{', '.join(WRITABLE)}; or as in jsonl.zst.  [default: by the output's name]",
)
@click.option(
    "--keep",
    type=click.Choice(["clean", "toxic"], case_sensitive=False),
    help="Write only these rows.  [default: all]",
)
@click.option(
    "--extent",
    metavar="SHARE",
    type=click.FloatRange(0, 1),
    help="For --keep, a row is toxic only if at least this share of its text is.",
)
@click.option(
    "--fields",
    metavar="NAMES",
    multiple=True,
    help="The results to add, such as score,kinds. The score alone is quickest.  [default: all]",
)
@click.option("--mask", is_flag=True, help="Add umbrage_masked: the text with its toxic words starred.")
@click.option("--verbatim", is_flag=True, help="Put no apostrophe before CSV cells that look like formulas.")
@column_option
@table_options
@detector_options
@click.option(
    "--ray",
    metavar="[ADDRESS]",
    is_flag=False,
    flag_value=LOCAL,
    help="Share the files among Ray workers: on this machine, or in the cluster at ADDRESS.",
)
@click.option("-q", "--quiet", is_flag=True, help="Print no progress or summary.")
def scan(
    files: tuple[Path, ...],
    output_name: str,
    output_format: str | None,
    keep: Literal["clean", "toxic"] | None,
    extent: float | None,
    mask: bool,
    fields: tuple[str, ...],
    verbatim: bool,
    detection: dict[str, Any],
    ray: str | None,
    quiet: bool,
    **reading: Any,
) -> None:
    """Add umbrage_toxic, umbrage_score and the other results to every row of FILE.

    FILE is a table (CSV, TSV, JSON Lines, JSON, Parquet, XLSX or one text a line) or a chat's or site's
    export, compressed or not; or a folder or pattern of them; or - for standard input. If a scan with -o is
    stopped, the same command resumes it.
    """
    if ray and ray not in (LOCAL, "auto") and (Path(ray).exists() or not files):
        files, ray = (Path(ray), *files), LOCAL  # as in: scan --ray FILE
    output = Path(output_name)
    files = _checked(files, output)
    if output_name.endswith(("/", os.sep)) and len(files) == 1 and files[0].is_file():
        output.mkdir(parents=True, exist_ok=True)  # only the slash says that this one file goes into a folder
    # Arrow's own allocator holds on to some 30 MB more.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    options = ReadOptions(**reading)
    names = [name for listed in fields for name in listed.split(",")]
    wanted = ScanOptions(fields=names, keep=keep, extent=extent, mask=mask, verbatim=verbatim)
    if not ray and _is_one_table(files, output):
        detector = Detector(**detection)
        _scan_one(files[0], output, output_format, detector, options, wanted, quiet)
        return

    if STANDARD_STREAM in (output, *files):
        raise click.UsageError("Several files and --ray need -o, and cannot read standard input.")
    tasks, skipped = job.plan(files, output, options, wanted, output_format)
    for path in skipped:
        click.echo(printable(f"Skipped {path}: it is no table of texts."), err=True)
    outcomes = scan_on_ray(tasks, ray, detection) if ray else _scan_here(tasks, Detector(**detection), quiet)
    _follow(tasks, outcomes, quiet)


def _checked(files: tuple[Path, ...], output: Path) -> tuple[Path, ...]:
    """A pattern that is to give one output stands for its matches, as if the shell had expanded it."""
    if not files:
        raise click.UsageError("Name a FILE to scan, or - for standard input.")
    for file in files:
        if file != STANDARD_STREAM and not file.exists() and not job.is_pattern(file):
            raise click.UsageError(f"{file} does not exist.")
    if job.is_pattern(files[0]) and _is_one_output(output):
        return (*job.matches(files[0]), *files[1:])
    return files


def _is_one_output(output: Path) -> bool:
    return output == STANDARD_STREAM or job.names_a_file(output)


def _is_one_table(files: Sequence[Path], output: Path) -> bool:
    if len(files) > 1 or output.is_dir() or job.is_pattern(files[0]):
        return False
    return not files[0].is_dir() or _is_one_output(output)


def _scan_one(
    file: Path,
    output: Path,
    output_format: str | None,
    detector: Detector,
    options: ReadOptions,
    wanted: ScanOptions,
    quiet: bool,
) -> None:
    source: Source = sys.stdin.buffer if file == STANDARD_STREAM else file
    if output == STANDARD_STREAM and (output_format or "jsonl").lower() != "jsonl":
        raise click.UsageError(f"Standard output takes JSON Lines. For {output_format}, name a file with -o.")
    # Rows that go to the terminal show the progress themselves.
    with progress_bar(hidden=quiet or (output == STANDARD_STREAM and sys.stdout.isatty())) as progress:
        if output == STANDARD_STREAM:
            summary = scan_to_stream(
                source, sys.stdout.buffer, detector, options, scan=wanted, progress=progress
            )
        else:
            summary = scan_file(
                source, output, detector, options, scan=wanted, to_format=output_format, progress=progress
            )
    if not quiet:
        _report(summary, output, wanted)


def _scan_here(
    tasks: Sequence[job.FileTask], detector: Detector, quiet: bool
) -> Iterator[tuple[job.FileTask, job.Outcome]]:
    for task in tasks:
        with progress_bar(hidden=quiet) as progress:
            outcome = task.run(detector, progress)
        yield task, outcome


def _follow(
    tasks: Sequence[job.FileTask], outcomes: Iterator[tuple[job.FileTask, job.Outcome]], quiet: bool
) -> None:
    failures = 0
    # Files in different folders often share a name, as the days of Slack's channels do.
    folders = {task.source.parent for task in tasks}
    for done, (task, outcome) in enumerate(outcomes, 1):
        heading = f"[{done}/{len(tasks)}] {task.source if len(folders) > 1 else task.source.name}: "
        if isinstance(outcome, str):
            failures += 1
            click.echo(printable(f"{heading}Error: {outcome}"), err=True)
        elif not quiet:
            _report(outcome, task.output, task.scan, heading)
    if failures:
        raise UmbrageError(
            f"{failures} of {len(tasks)} files failed. The others' results are saved for the next try."
        )
    job.finish(tasks)


def _report(summary: ScanSummary, output: Path, wanted: ScanOptions, heading: str = "") -> None:
    rows = f"{summary.rows:,} row{'s' * (summary.rows != 1)}"
    parts = [f"Scanned {rows} of the column {summary.text_column!r}: {summary.toxic:,} toxic."]
    if summary.failed:
        advice = "they are left out" if wanted.keep else f"see {ERROR_COLUMN}"
        parts.append(f"No verdict for {summary.failed:,}: {advice}.")
    if wanted.keep:
        parts.append(f"Kept {summary.kept:,}.")
    if summary.resumed:
        parts.append(f"Resumed after row {summary.resumed:,}.")
    parts += summary.notes
    if output != STANDARD_STREAM:
        parts.append(f"Wrote {output}")
    click.echo(printable(heading + " ".join(parts)), err=True)

"""`umbrage scan`: tables in, the same rows out with their results."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from umbrage import Detector, UmbrageError
from umbrage.cli.options import column_option, detector_options, table_options
from umbrage.cli.progress import progress_bar
from umbrage.cli.terminal import printable
from umbrage.tables import ReadOptions
from umbrage.tables.formats import WRITABLE, Source
from umbrage.tables.results import ERROR_COLUMN
from umbrage.tables.scanning import ScanSummary, job, scan_file, scan_to_stream
from umbrage.tables.scanning.cluster import LOCAL, scan_on_ray

STANDARD_STREAM = Path("-")


@click.command()
@click.argument(
    "files", metavar="FILE...", nargs=-1, type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
@click.option(
    "-o",
    "--output",
    type=click.Path(allow_dash=True, readable=False, path_type=Path),
    default=STANDARD_STREAM,
    help="The file to write, or a folder for several.  [default: JSON Lines on standard output]",
)
@click.option(
    "--output-format",
    type=click.Choice(WRITABLE, case_sensitive=False),
    help="[default: by the output's name]",
)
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
    output: Path,
    output_format: str | None,
    model: Path | None,
    threshold: float | None,
    threads: int | None,
    ray: str | None,
    quiet: bool,
    **reading: Any,
) -> None:
    """Add umbrage_toxic, umbrage_score and the other results to every row of FILE.

    FILE is CSV, TSV, JSON Lines, JSON, Parquet, XLSX or one text a line; or a folder of them; or - for
    standard input. If a scan with -o is stopped, the same command resumes it.
    """
    if ray not in (None, LOCAL, "auto") and Path(ray or "").exists():
        files, ray = (Path(ray or ""), *files), LOCAL  # as in: scan --ray FILE
    if not files:
        raise click.UsageError("Name a FILE to scan, or - for standard input.")
    # Arrow's own allocator holds on to some 30 MB more.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    options = ReadOptions(**reading)
    if ray or len(files) > 1 or files[0].is_dir() or output.is_dir():
        if STANDARD_STREAM in (output, *files):
            raise click.UsageError(
                "Several files, a folder and --ray need -o, and cannot read standard input."
            )
        tasks = job.plan(files, output, options, output_format)
        if ray:
            outcomes = scan_on_ray(tasks, ray, model=model, threshold=threshold, threads=threads)
        else:
            outcomes = _scan_here(tasks, Detector(model, threshold=threshold, threads=threads), quiet)
        _follow(tasks, outcomes, quiet)
        return

    source: Source = sys.stdin.buffer if files[0] == STANDARD_STREAM else files[0]
    if output == STANDARD_STREAM and output_format not in (None, "jsonl"):
        raise click.UsageError(f"Standard output takes JSON Lines. For {output_format}, name a file with -o.")
    detector = Detector(model, threshold=threshold, threads=threads)
    # Rows that go to the terminal show the progress themselves.
    with progress_bar(hidden=quiet or (output == STANDARD_STREAM and sys.stdout.isatty())) as progress:
        if output == STANDARD_STREAM:
            summary = scan_to_stream(source, sys.stdout.buffer, detector, options, progress=progress)
        else:
            summary = scan_file(source, output, detector, options, to_format=output_format, progress=progress)
    if not quiet:
        _report(summary, output)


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
    for done, (task, outcome) in enumerate(outcomes, 1):
        heading = f"[{done}/{len(tasks)}] {task.source.name}: "
        if isinstance(outcome, str):
            failures += 1
            click.echo(printable(f"{heading}Error: {outcome}"), err=True)
        elif not quiet:
            _report(outcome, task.output, heading)
    if failures:
        raise UmbrageError(f"{failures} of {len(tasks)} files failed. The same command resumes the job.")
    job.finish(tasks)


def _report(summary: ScanSummary, output: Path, heading: str = "") -> None:
    rows = f"{summary.rows:,} row{'s' * (summary.rows != 1)}"
    parts = [f"Scanned {rows} of the column {summary.text_column!r}: {summary.toxic:,} toxic."]
    if summary.failed:
        parts.append(f"No verdict for {summary.failed:,}: see {ERROR_COLUMN}.")
    if summary.resumed:
        parts.append(f"Resumed after row {summary.resumed:,}.")
    parts += summary.notes
    if output != STANDARD_STREAM:
        parts.append(f"Wrote {output}")
    click.echo(printable(heading + " ".join(parts)), err=True)

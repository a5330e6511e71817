"""Scanning: a table's rows in, the same rows out with their results. Nothing here needs the command line."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from umbrage.detection.detector import Detector
from umbrage.errors import UmbrageError
from umbrage.tables.formats import FORMATS, Source, load, output_type
from umbrage.tables.formats.output import Output, ScannedRow
from umbrage.tables.formats.write_text import stream_json_lines
from umbrage.tables.opening import open_table, reopenable
from umbrage.tables.results import ALL_RESULT_COLUMNS, ERROR_COLUMN, TOXIC_COLUMN
from umbrage.tables.scanning.judging import judge
from umbrage.tables.scanning.options import ScanOptions
from umbrage.tables.scanning.paths import check_output_path, refuse_output_inside, refuse_to_overwrite
from umbrage.tables.scanning.workspace import Journal, discard_workspace, workspace
from umbrage.tables.survey import survey
from umbrage.tables.table import ReadOptions, Row, Table

__all__ = [
    "Progress",
    "ScanOptions",
    "ScanSummary",
    "check_output_path",
    "refuse_to_overwrite",
    "scan_file",
    "scan_rows",
    "scan_to_stream",
]

_EVERYTHING = ScanOptions()


@dataclass
class ScanSummary:
    """Counts so far. `total` is None where the rows were not counted beforehand."""

    total: int | None = None
    rows: int = 0
    toxic: int = 0
    failed: int = 0
    resumed: int = 0
    kept: int = 0
    text_column: str = ""
    first_problem: str = ""
    notes: list[str] = field(default_factory=list)


Progress = Callable[[ScanSummary], None]
RowObserver = Callable[[Table, Row], None]


def scan_rows(table: Table, detector: Detector, *, scan: ScanOptions = _EVERYTHING) -> Iterator[Row]:
    """Each row, in order, with the columns of `umbrage.tables.results` added or replaced."""
    return _scanned(table, detector, scan, ScanSummary())


def scan_to_stream(
    source: Source,
    stream: IO[bytes],
    detector: Detector,
    options: ReadOptions | None = None,
    *,
    scan: ScanOptions = _EVERYTHING,
    progress: Progress | None = None,
) -> ScanSummary:
    """Writes JSON Lines, in one pass."""
    summary = ScanSummary()
    refuse_to_overwrite(source, stream)
    with open_table(source, options) as table:
        stream_json_lines(_scanned(table, detector, scan, summary, progress), stream)
    stream.flush()
    _require_a_verdict(summary)
    return summary


def scan_file(
    source: Source,
    output: str | os.PathLike[str],
    detector: Detector,
    options: ReadOptions | None = None,
    *,
    scan: ScanOptions = _EVERYTHING,
    to_format: str | None = None,
    progress: Progress | None = None,
    on_row: RowObserver | None = None,
    part_of_job: bool = False,
) -> ScanSummary:
    """`output` appears only when it is whole. After a stop, the same call resumes.

    `on_row` sees each row that is written, with its results.

    As `part_of_job`, the saved results stay until the caller calls `discard_workspace`, so that a job that
    is run again need not judge its finished files twice.
    """
    output = Path(output)
    refuse_to_overwrite(source, output)
    refuse_output_inside(source, output)
    check_output_path(output)
    file_type = output_type(output, to_format)
    write = load(FORMATS[file_type.format].writer)
    with reopenable(source, options) as opened:
        with opened() as table:
            summary = ScanSummary(text_column=table.text_column)
            surveyed = survey(table)
        summary.total = surveyed.rows
        # A job's lost worker may hold the lock for a moment longer than its replacement takes to start.
        saved = workspace(
            output, detector.fingerprint, scan.needed_columns, lock_wait=30 if part_of_job else 0
        )
        with opened() as table, saved as (journal, draft):
            target = Output(
                path=draft,
                table=table,
                survey=surveyed,
                results=scan.results,
                compression=file_type.compression,
                verbatim=scan.verbatim,
                has_every_row=scan.keep is None,
            )
            write(_scanned(table, detector, scan, summary, progress, journal, on_row), target)
            if summary.rows != surveyed.rows:
                raise UmbrageError("The input changed during the scan. Once it is complete, scan it again.")
            # Among many files, an empty one or a chat's day of pictures is no sign of a misreading.
            if summary.failed == summary.rows and not (part_of_job and (table.export or not summary.rows)):
                journal.clear()
                _require_a_verdict(summary)
    if not part_of_job:
        discard_workspace(output)
    return summary


def _require_a_verdict(summary: ScanSummary) -> None:
    """A file that was misread, or that a failed export left empty, must not pass for a clean one."""
    if not summary.rows:
        raise UmbrageError("The input has no rows.")
    if summary.failed == summary.rows:
        raise UmbrageError(
            f"No row got a verdict from the column {summary.text_column!r}. {summary.first_problem} "
            "If the texts are elsewhere, name their column with --column."
        )


def _scanned(
    table: Table,
    detector: Detector,
    scan: ScanOptions,
    summary: ScanSummary,
    progress: Progress | None = None,
    journal: Journal | None = None,
    on_row: RowObserver | None = None,
) -> Iterator[ScannedRow]:
    summary.text_column, summary.notes = table.text_column, table.notes
    results = list(scan.results)
    for position, (row, cells, is_resumed) in enumerate(judge(table, detector, scan.needed_columns, journal)):
        is_kept = scan.keeps(cells)
        summary.rows += 1
        summary.toxic += bool(cells[TOXIC_COLUMN])
        summary.failed += bool(cells[ERROR_COLUMN])
        summary.first_problem = summary.first_problem or cells[ERROR_COLUMN] or ""
        summary.resumed += is_resumed
        summary.kept += is_kept
        if progress:
            progress(summary)
        if is_kept:
            scanned = ScannedRow(
                {name: value for name, value in row.items() if name not in ALL_RESULT_COLUMNS}
            )
            scanned.update({name: cells[name] for name in results})
            scanned.position = position
            if on_row:
                on_row(table, scanned)
            yield scanned

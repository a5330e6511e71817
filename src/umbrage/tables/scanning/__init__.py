"""Scanning: a table's rows in, the same rows out with their results. Nothing here needs the command line."""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from umbrage.detection.detector import Detector, check_text
from umbrage.errors import TextTooLongError, UmbrageError
from umbrage.tables.formats import FORMATS, Source, input_format, load, open_bytes, open_table, output_format
from umbrage.tables.formats.write_text import stream_json_lines
from umbrage.tables.results import ERROR_COLUMN, RESULT_TYPES, TOXIC_COLUMN, error_cells, result_cells
from umbrage.tables.scanning.workspace import Journal, discard_workspace, workspace
from umbrage.tables.survey import survey
from umbrage.tables.table import ReadOptions, Row, RowError, Table
from umbrage.tables.values import size_of

# Rows wait in memory while the detector reads ahead; this bounds them where their cells are huge.
MAX_WAITING_CHARACTERS = 8_000_000
# Another model, threshold or calibration judges these differently, which voids a stopped scan's results.
_PROBES = ("You are a complete idiot, Sam.", "Merci, c'est très gentil.")


@dataclass
class ScanSummary:
    """Counts so far. `total` is None where the rows were not counted beforehand."""

    total: int | None = None
    rows: int = 0
    toxic: int = 0
    failed: int = 0
    resumed: int = 0
    text_column: str = ""
    notes: list[str] = field(default_factory=list)


Progress = Callable[[ScanSummary], None]


class _Entry(NamedTuple):
    row: Row
    text: str  # empty where there is a problem
    problem: str | None


def scan_rows(table: Table, detector: Detector) -> Iterator[Row]:
    """Each row, in order, with the columns of `umbrage.tables.results` added or replaced."""
    return _scanned(table, detector, ScanSummary())


def scan_to_stream(
    source: Source,
    stream: IO[bytes],
    detector: Detector,
    options: ReadOptions | None = None,
    *,
    progress: Progress | None = None,
) -> ScanSummary:
    """Writes JSON Lines, in one pass."""
    summary = ScanSummary()
    refuse_to_overwrite(source, stream)
    with open_table(source, options) as table:
        stream_json_lines(_scanned(table, detector, summary, progress), stream)
    stream.flush()
    return summary


def scan_file(
    source: Source,
    output: str | os.PathLike[str],
    detector: Detector,
    options: ReadOptions | None = None,
    *,
    to_format: str | None = None,
    progress: Progress | None = None,
    part_of_job: bool = False,
) -> ScanSummary:
    """`output` appears only when it is whole. After a stop, the same call resumes.

    As `part_of_job`, the saved results stay until the caller calls `discard_workspace`, so that a job that
    is run again need not judge its finished files twice.
    """
    output = Path(output)
    options = options or ReadOptions()
    options = replace(options, format=input_format(source, options))
    refuse_to_overwrite(source, output)
    check_output_path(output)
    write = load(FORMATS[output_format(output, to_format)].writer)
    with open_bytes(source, seekable=True) as stream:
        with open_table(stream, options) as table:
            summary = ScanSummary(text_column=table.text_column)
            surveyed = survey(table)
        summary.total = surveyed.rows
        stream.seek(0)
        fingerprint = [
            detector.threshold,
            *(analysis.to_dict() for analysis in detector.analyze_many(_PROBES)),
        ]
        # A job's lost worker may hold the lock for a moment longer than its replacement takes to start.
        with (
            open_table(stream, options) as table,
            workspace(output, fingerprint, lock_wait=30 if part_of_job else 0) as (journal, draft),
        ):
            write(_scanned(table, detector, summary, progress, journal), draft, table, surveyed)
            if summary.rows != surveyed.rows:
                raise UmbrageError("The input changed during the scan. Once it is complete, scan it again.")
    if not part_of_job:
        discard_workspace(output)
    return summary


def refuse_to_overwrite(source: Source, output: Source) -> None:
    """Compares the files and not their names, which links and redirection can disguise."""
    with suppress(OSError, AttributeError):  # no such output yet, or a stream that is no file
        ours, theirs = (
            Path(file).stat() if isinstance(file, str | os.PathLike) else os.fstat(file.fileno())
            for file in (source, output)
        )
        if stat.S_ISREG(ours.st_mode) and os.path.samestat(ours, theirs):
            raise UmbrageError("The output is the same file as the input. Choose another name for it.")


def check_output_path(output: Path) -> None:
    folder = output.resolve().parent
    if output.exists() and not output.is_file():
        raise UmbrageError(f"The output {output} is a folder or a device. Name a file.")
    if not folder.is_dir():
        raise UmbrageError(f"The output's folder {folder} does not exist.")
    for place in (folder, output):
        if place.exists() and not os.access(place, os.W_OK):
            raise UmbrageError(f"There is no permission to write to {place}.")


def _scanned(
    table: Table,
    detector: Detector,
    summary: ScanSummary,
    progress: Progress | None = None,
    journal: Journal | None = None,
) -> Iterator[Row]:
    summary.text_column, summary.notes = table.text_column, table.notes
    entries = (_entry(table, row) for row in table)
    judged = _judged(entries, detector) if journal is None else _resumed(entries, detector, journal, summary)
    for entry, cells in judged:
        if entry.problem:
            cells = error_cells(entry.problem)
        summary.rows += 1
        summary.toxic += bool(cells[TOXIC_COLUMN])
        summary.failed += bool(cells[ERROR_COLUMN])
        if progress:
            progress(summary)
        yield {name: value for name, value in entry.row.items() if name not in RESULT_TYPES} | cells


def _entry(table: Table, row: Row) -> _Entry:
    try:
        text = table.text(row)
        check_text(text)
    except (RowError, TextTooLongError) as error:
        return _Entry(row, "", str(error))
    return _Entry(row, text, None)


def _resumed(
    entries: Iterator[_Entry], detector: Detector, journal: Journal, summary: ScanSummary
) -> Iterator[tuple[_Entry, Row]]:
    for first in entries:
        if (saved := journal.recall(first.text)) is not None:
            summary.resumed += 1
            yield first, saved
            continue
        for entry, cells in _judged(chain([first], entries), detector):
            journal.record(entry.text, cells)
            yield entry, cells


def _judged(entries: Iterator[_Entry], detector: Detector) -> Iterator[tuple[_Entry, Row]]:
    waiting: deque[tuple[_Entry, int]] = deque()
    characters = 0

    def texts(first: _Entry) -> Iterator[str]:
        """Ends early if too much is waiting, which makes the detector finish what it has."""
        nonlocal characters
        for entry in chain([first], entries):
            size = size_of(entry.row)
            waiting.append((entry, size))
            characters += size
            yield entry.text
            if characters > MAX_WAITING_CHARACTERS:
                return

    for first in entries:
        for analysis in detector.analyze_many(texts(first)):
            entry, size = waiting.popleft()
            characters -= size
            yield entry, result_cells(analysis)

"""Rows in, result cells out, a chunk at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from umbrage.detection.detector import Detector
from umbrage.detection.inputs import check_text
from umbrage.errors import TextTooLongError
from umbrage.tables.results import ERROR_COLUMN, MASKED_COLUMN, TOXIC_COLUMN, result_cells
from umbrage.tables.scanning.workspace import Journal
from umbrage.tables.table import Row, RowError, Table
from umbrage.tables.values import chunks, size_of

MAX_DOCUMENT_CHARACTERS = 5_000_000
# The detector batches texts of equal length, so it is quickest with many at once.
_CHUNK_ROWS = 2048
_CHUNK_CHARACTERS = 8_000_000
_SCORE_COLUMN = "umbrage_score"


class Judged(NamedTuple):
    row: Row
    cells: Row
    is_resumed: bool


class _Entry(NamedTuple):
    row: Row
    text: str  # empty where there is a problem
    problem: str | None


def judge(
    table: Table, detector: Detector, columns: Sequence[str], journal: Journal | None
) -> Iterator[Judged]:
    """Each row with these result columns: from the journal as far as it goes, and then from the detector."""
    for rows in chunks(table, size_of, most_items=_CHUNK_ROWS, most_size=_CHUNK_CHARACTERS):
        entries = [_entry(table, row) for row in rows]
        saved = journal.recall(entry.text for entry in entries) if journal else []
        for entry, cells in zip(entries, saved, strict=False):
            yield Judged(entry.row, _failed(entry, columns) or cells, is_resumed=True)
        entries = entries[len(saved) :]
        results = _results([entry.text for entry in entries if entry.text], detector, columns)
        for entry in entries:
            cells = _failed(entry, columns) or next(results)
            if journal:
                journal.record(entry.text, cells)
            yield Judged(entry.row, cells, is_resumed=False)


def _entry(table: Table, row: Row) -> _Entry:
    try:
        return _Entry(row, check_text(table.text(row), MAX_DOCUMENT_CHARACTERS), None)
    except (RowError, TextTooLongError) as error:
        return _Entry(row, "", str(error))


def _failed(entry: _Entry, columns: Iterable[str]) -> Row | None:
    return dict.fromkeys(columns) | {ERROR_COLUMN: entry.problem} if entry.problem else None


def _results(texts: list[str], detector: Detector, columns: Sequence[str]) -> Iterator[Row]:
    constants = {
        "umbrage_model": detector.name,
        "umbrage_threshold": detector.threshold,
        "umbrage_fingerprint": detector.fingerprint,
        ERROR_COLUMN: None,
    }
    limit = MAX_DOCUMENT_CHARACTERS
    results: Iterable[Row]
    if set(columns) <= {_SCORE_COLUMN, TOXIC_COLUMN, *constants}:
        scores = detector.score(texts, limit=limit).tolist()
        results = ({_SCORE_COLUMN: score, TOXIC_COLUMN: score >= detector.threshold} for score in scores)
    elif MASKED_COLUMN in columns:
        analyses = list(detector.analyze_many(texts, limit=limit))
        masked = zip(analyses, detector.mask_many(texts, analyses, limit=limit), strict=True)
        results = (result_cells(analysis) | {MASKED_COLUMN: text} for analysis, text in masked)
    else:
        results = map(result_cells, detector.analyze_many(texts, limit=limit))
    for cells in results:
        cells |= constants
        yield {name: cells[name] for name in columns}

"""From a file, raw or already scanned, to a report's contents."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import methodcaller
from pathlib import Path
from typing import Any, NamedTuple

from umbrage.detection.detector import Detector
from umbrage.errors import UmbrageError
from umbrage.report import figures
from umbrage.report.correction import Sampling, check_same_model, corrected_prevalence, read_sample
from umbrage.report.dates import Order, Period, stamp
from umbrage.report.examples import Excerpt
from umbrage.report.tally import Cell, Tally, text_key
from umbrage.report.timeline import timeline
from umbrage.tables import ReadOptions, Row, RowError, Table, reopenable
from umbrage.tables.columns import RESULT_PREFIX, simplified
from umbrage.tables.results import RESULT_COLUMNS, TOXIC_COLUMN
from umbrage.tables.scanning import Progress, ScanSummary, scan_rows

FORMAT_VERSION = 1
_PROGRESS_ROWS = 100


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `umbrage report`."""

    by: Sequence[str] = ()
    time: str | None = None
    date_order: Order | None = None
    period: Period | None = None
    labelled: Path | None = None
    label: str | None = None
    sampling: Sampling | None = None
    examples: int = 12
    detection: Mapping[str, Any] = field(default_factory=dict)  # the arguments of `Detector`


class Report(NamedTuple):
    numbers: figures.Figures
    examples: list[Excerpt]


def build_report(
    path: Path, options: ReadOptions, request: Request, progress: Progress | None = None
) -> Report:
    """A sample that cannot correct the share does not cost the scan: see `numbers["not_corrected"]`."""
    load_detector = cache(lambda: Detector(**request.detection))
    threshold = request.detection.get("threshold")
    sample = read_sample(request.labelled, options.text_columns, request.label) if request.labelled else None
    with reopenable(path, options) as opened:
        with opened() as table:
            if not table.columns:
                raise UmbrageError(f"{path} is empty.")
            scanned = {TOXIC_COLUMN, f"{RESULT_PREFIX}score"} <= set(_result_columns(table))
            if scanned and (request.detection.get("allow") or request.detection.get("block")):
                raise UmbrageError(
                    f"{path} is scanned already. Scan it again with --allow and --block first."
                )
            by = dict(_cell(table, name) for name in request.by)
            time_column, time = _cell(table, request.time) if request.time else (None, None)
            total = None if scanned else _checked_rows(table, time, request)
        with opened() as table:
            tally = Tally(
                text=_text_reader(table) if request.examples or sample else lambda _row: "",
                by=by,
                time=time,
                threshold=threshold,
                examples=request.examples,
                sought={text_key(example.text) for example in sample.examples} if sample else (),
            )
            rows = _saved_results(table) if scanned else scan_rows(table, load_detector())
            _count(rows, tally, total, progress)
            notes = [*table.notes, *([] if scanned else [f"Scanned the column {table.text_column!r}."])]

    notes += [f"Left out {_rows(count)}. {why}" for why, count in tally.unjudged.most_common(5)]
    if not tally.rows:
        raise UmbrageError(" ".join([f"{path} has no row with a verdict to report on.", *notes]))
    if request.detection.get("model"):
        check_same_model(tally, load_detector())
    numbers = _numbers(tally, path.name, threshold if scanned else load_detector().threshold)
    if time_column:
        dates = timeline(tally.stamps.rows, request.date_order, request.period)
        numbers["time"] = {"column": time_column, **figures.over_time(tally, dates)}
        if undated := numbers["time"]["undated_rows"]:
            example = f", such as {dates.unread[0]!r}" if dates.unread else ""
            notes.append(f"The timeline leaves out {_rows(undated)} with no readable date{example}.")
    if sample:
        notes += [f"Labelled sample: {note}" for note in sample.notes]
        try:
            numbers["corrected"] = corrected_prevalence(tally, sample, request.sampling, load_detector)
        except UmbrageError as error:
            numbers["not_corrected"] = str(error)
    return Report(numbers | {"notes": notes}, tally.examples.excerpts())


def _numbers(tally: Tally, file: str, threshold: float | None) -> figures.Figures:
    return {
        "format_version": FORMAT_VERSION,
        "file": file,
        "models": sorted(filter(None, tally.models)),
        "threshold": threshold,
        "rows_left_out": tally.unjudged.total(),
        "prevalence": figures.prevalence(tally.rows, tally.flagged),
        "corrected": None,
        "not_corrected": None,
        "categories": figures.among_flagged(tally.categories, tally),
        "intensity": figures.intensity(tally),
        "targets": figures.targets(tally),
        "languages": figures.languages(tally.languages),
        "by": {name: figures.column_groups(split) for name, split in tally.groups.items()},
        "time": None,
    }


def _result_columns(table: Table) -> dict[str, str]:
    """The table's own spelling of each of a scan's columns that it has."""
    own = {simplified(column): column for column in table.columns}
    return {name: own[simplified(name)] for name in RESULT_COLUMNS if simplified(name) in own}


def _saved_results(table: Table) -> Iterable[Row]:
    renamed = {name: own for name, own in _result_columns(table).items() if name not in table.columns}
    if not renamed:
        return table
    return (row | {name: row.get(own) for name, own in renamed.items()} for row in table)


def _checked_rows(table: Table, time: Cell | None, request: Request) -> int:
    """Counts the rows and reads their dates, so that a fault shows before the long scan and not after it."""
    stamps = Counter(stamp(time(row)) if time else None for row in table)
    if time:
        timeline(stamps, request.date_order, request.period)
    return stamps.total()


def _count(rows: Iterable[Row], tally: Tally, total: int | None, progress: Progress | None) -> None:
    for number, row in enumerate(rows, 1):
        tally.add(row)
        if progress and number % _PROGRESS_ROWS == 0:
            progress(ScanSummary(total=total, rows=number, toxic=tally.flagged))


def _cell(table: Table, wanted: str) -> tuple[str, Cell]:
    """A column's own name, and what gets its cell. `user.name` looks inside the records of `user`."""
    top, *keys = wanted.split(".")

    def nested(row: Row) -> Any:
        value = row.get(top)
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    if keys and any(nested(row) is not None for row in table.sample):
        return wanted, nested
    name = table.column(wanted)
    return name, methodcaller("get", name)


def _text_reader(table: Table) -> Callable[[Row], str]:
    def text(row: Row) -> str:
        try:
            return table.text(row)
        except RowError:
            return ""

    return text


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"

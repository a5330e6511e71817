"""From files, raw or already scanned, to a report's contents."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from umbrage.detection.analysis import Analysis
from umbrage.errors import UmbrageError
from umbrage.report import figures
from umbrage.report.breakdowns import Breakdowns, find_breakdowns
from umbrage.report.correction import Correction, check_same_model, match_sample
from umbrage.report.dates import Order, Period
from umbrage.report.figures import Figures
from umbrage.report.sample import Sampling, read_sample
from umbrage.report.sources import Judge, counted, has_verdicts, judged_rows, open_sources, text_or_nothing
from umbrage.report.tally import Tally, text_key
from umbrage.report.targets import read_aliases
from umbrage.report.timeline import timeline
from umbrage.tables import ReadOptions
from umbrage.tables.scanning import Progress, ScanSummary

FORMAT_VERSION = 1
_PROGRESS_ROWS = 100
_MOST_NOTES_ON_FILES = 20


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `umbrage report`. Where `by` or `time` is None, a chat's own columns are used."""

    by: Sequence[str] | None = None
    time: str | None = None
    date_order: Order | None = None
    period: Period | None = None
    labelled: Path | None = None
    label: str | None = None
    sampling: Sampling | None = None
    aliases: Path | None = None
    allow_mixed: bool = False
    examples: int = 12
    title: str | None = None
    output: Path | None = None  # not to be read as part of the corpus
    judge: Judge = field(default_factory=Judge)

    @property
    def needs_time(self) -> bool:
        return bool(self.time or self.date_order or self.period)


class Report(NamedTuple):
    numbers: Figures
    examples: list[tuple[str, Analysis]]


def build_report(
    paths: Sequence[Path], options: ReadOptions, request: Request, progress: Progress | None = None
) -> Report:
    """A sample that cannot correct the share does not cost the scan: see `numbers["not_corrected"]`."""
    sample = read_sample(request.labelled, options.text_columns, request.label) if request.labelled else None
    aliases = read_aliases(request.aliases) if request.aliases else {}
    other_files = [request.labelled, request.aliases, request.output]
    with open_sources(paths, options, leave_out=other_files) as (sources, notes):
        breakdowns = find_breakdowns(sources, request.by, request.time, needs_time=request.needs_time)
        if request.needs_time and not breakdowns.has_scanned_files:
            timeline(breakdowns.raw_stamps, request.date_order, request.period)  # fails before the scan
        tally = Tally(
            by=breakdowns.by,
            threshold=request.judge.threshold,
            examples=request.examples,
            sought=Counter(text_key(example.text) for example in sample.examples) if sample else {},
            aliases=aliases,
            allow_mixed=request.allow_mixed,
        )
        with closing(tally):
            notes += _count(breakdowns, tally, request.judge, progress)
            if not tally.rows:
                raise UmbrageError(" ".join(["There is no row with a verdict to report on.", *notes]))
            if request.judge.arguments.get("model"):
                check_same_model(tally, request.judge.detector)
            correction = corrected = problem = None
            if sample:
                notes += [f"Labelled sample: {note}" for note in sample.notes]
                try:
                    correction = match_sample(tally, sample, request.sampling, request.judge)
                    corrected = correction.overall(tally)
                except UmbrageError as error:
                    correction, problem = None, str(error)
            numbers = {
                "format_version": FORMAT_VERSION,
                "file": request.title or _title(paths, len(sources)),
                "files": [source.name for source in sources],
                **_provenance(tally),
                "rows_left_out": tally.unjudged.total(),
                "prevalence": figures.prevalence(tally.rows, tally.flagged),
                "corrected": corrected,
                "not_corrected": problem,
                **_details(tally, breakdowns, correction),
                "time": _over_time(tally, breakdowns.time, request, notes) if breakdowns.time else None,
                "notes": notes + breakdowns.notes,
            }
    return Report(numbers, sorted(tally.examples.kept, key=lambda example: -example[1].score))


def _count(breakdowns: Breakdowns, tally: Tally, judge: Judge, progress: Progress | None) -> list[str]:
    """Adds every row to the tally. Gives notes on what the readers chose or left out."""
    total = None if breakdowns.has_scanned_files else breakdowns.raw_stamps.total()
    notes: dict[str, None] = {}
    done = 0
    for source, cells in breakdowns.files:
        with source.open() as table:
            text = partial(text_or_nothing, table)
            for row in judged_rows(table, judge):
                tally.add(row, cells, text)
                done += 1
                if progress and done % _PROGRESS_ROWS == 0:
                    progress(ScanSummary(total=total, rows=done, toxic=tally.flagged))
            notes |= dict.fromkeys(table.notes)
            if not has_verdicts(table):
                notes[f"Scanned the column {table.text_column!r}."] = None
    left_out = [f"Left out {counted(count, 'row')}. {why}" for why, count in tally.unjudged.most_common(5)]
    return [*list(notes)[:_MOST_NOTES_ON_FILES], *left_out]


def _title(paths: Sequence[Path], files: int) -> str:
    return paths[0].absolute().name if len(paths) == 1 else counted(files, "file")


def _provenance(tally: Tally) -> Figures:
    scans = sorted(tally.scans, key=str)
    mixed = None
    if len(scans) > 1:
        mixed = "; ".join(f"{counted(tally.scans[scan], 'row')} by {scan}" for scan in scans)
        mixed = f"The rows were judged in different ways, which may explain a gap between them: {mixed}."
    elif tally.highest_passed_score > tally.lowest_flagged_score:
        mixed = "The rows were scanned at several thresholds. Set one with --threshold."
    return {
        "package": f"umbrage {version('umbrage')}",
        "models": sorted({scan.model for scan in scans} - {""}),
        "fingerprints": sorted({scan.fingerprint for scan in scans if scan.fingerprint}),
        "threshold": tally.threshold,
        "mixed": mixed,
    }


def _details(tally: Tally, breakdowns: Breakdowns, correction: Correction | None) -> Figures:
    by = {column: figures.column_groups(tally, column, correction) for column in breakdowns.by}
    return {
        "categories": figures.categories(tally),
        "intensity": figures.histogram(tally.intensity),
        "extent": figures.histogram(tally.extent),
        "self_harm": figures.self_harm(tally),
        "identity_groups": figures.identity_groups(tally),
        "targets": figures.targets(tally),
        "languages": figures.languages(tally, correction),
        # One channel, or one file, compares with nothing.
        "by": {
            name: each for name, each in by.items() if name not in breakdowns.unasked or each["groups"][1:]
        },
    }


def _over_time(tally: Tally, column: str, request: Request, notes: list[str]) -> Figures | None:
    """Dates that nobody asked for cost only the timeline if they cannot be read. Adds to `notes`."""
    try:
        dates = timeline(tally.stamps.rows, request.date_order, request.period)
    except UmbrageError as error:
        if request.needs_time:
            raise
        notes.append(f"There is no timeline of the column {column!r}. {error}")
        return None
    time = {"column": column, **figures.over_time(tally, dates)}
    if undated := time["undated_rows"]:
        example = f", such as {dates.unread[0]!r}" if dates.unread else ""
        notes.append(f"The timeline leaves out {counted(undated, 'row')} with no readable date{example}.")
    if strays := time["stray_rows"]:
        notes.append(
            f"The timeline sets apart {counted(strays, 'row')} dated far from the rest, such as "
            f"{min(dates.strays.values()):%Y-%m-%d}."
        )
    return time

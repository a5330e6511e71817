"""Everything that a report counts, in one pass that keeps no rows."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Generic, NamedTuple, TypeVar

from umbrage.detection.analysis import Analysis
from umbrage.errors import UmbrageError
from umbrage.report.breakdowns import Cells
from umbrage.report.counter import SpillingCounter
from umbrage.report.dates import Stamp, stamp
from umbrage.report.names import LONGEST_NAME, group_name
from umbrage.report.reservoir import Reservoir
from umbrage.report.targets import Targets
from umbrage.tables import Row
from umbrage.tables.results import ERROR_COLUMN, TOXIC_COLUMN, analysis_from_row, provenance_of_row
from umbrage.tables.values import cell_text, encodable

Key = TypeVar("Key", bound=Hashable)

BINS = 10
SELF_HARM = "self_harm"
_MOST_REASONS = 100


class Split(Generic[Key]):
    """The rows, and the flagged rows, of each group."""

    def __init__(self) -> None:
        self.rows: Counter[Key] = Counter()
        self.flagged: Counter[Key] = Counter()

    def add(self, key: Key, flagged: bool) -> None:
        self.rows[key] += 1
        if flagged:
            self.flagged[key] += 1


@dataclass
class Histogram:
    """Of values from 0 to 1."""

    bins: Counter[int] = field(default_factory=Counter)
    total: float = 0.0

    def add(self, value: float | None) -> None:
        if value is not None and 0 <= value <= 1:
            self.bins[min(int(value * BINS), BINS - 1)] += 1
            self.total += value


class Scan(NamedTuple):
    """What judged some rows. Files from version 0.2 name only the model."""

    model: str
    fingerprint: str | None
    threshold: float | None

    def __str__(self) -> str:
        if not self.fingerprint:
            return f"{self.model or 'an unnamed model'}, with no fingerprint"
        threshold = "" if self.threshold is None else f" at the threshold {self.threshold:g}"
        return f"{self.model or 'an unnamed model'}{threshold}, with the fingerprint {self.fingerprint}"


class Placement(NamedTuple):
    """Where a labelled text stands in the corpus."""

    flagged: bool
    language: str | None
    groups: Mapping[str, str]  # by column


class Tally:
    """`threshold` overrules the rows' own verdicts. `sought` counts the copies of each labelled text."""

    def __init__(
        self,
        *,
        by: Iterable[str],
        threshold: float | None,
        examples: int,
        sought: Mapping[str, int],
        aliases: Mapping[str, str],
        allow_mixed: bool,
    ) -> None:
        self._threshold, self._allow_mixed = threshold, allow_mixed
        self._scans_by_cells: dict[tuple[str, ...], Scan] = {}
        random = Random(0)  # the same texts give the same report
        self.rows = self.flagged = 0
        self.unjudged: Counter[str] = Counter()
        self.scans: Counter[Scan] = Counter()
        self.highest_passed_score, self.lowest_flagged_score = -1.0, 2.0
        self.languages: Split[str | None] = Split()
        self.groups = {name: SpillingCounter() for name in by}
        self.stamps: Split[Stamp | None] = Split()
        self.self_harm: Counter[bool] = Counter()
        # A text that stands in many rows, such as "lol", was equally likely to be drawn from any of them.
        self.placements = {key: Reservoir[Placement](copies, random) for key, copies in sought.items()}
        # The rest are of flagged rows only.
        self.categories: Split[str] = Split()
        self.aims: Counter[str] = Counter()
        self.targets = Targets(aliases)
        self.identity_groups: dict[str, Counter[Stamp | None]] = defaultdict(Counter)
        self.scans_with_groups: set[Scan] = set()
        self.intensity, self.extent = Histogram(), Histogram()
        self.examples = Reservoir[tuple[str, Analysis]](examples, random)
        self._quotes = bool(examples)

    @property
    def threshold(self) -> float | None:
        """The one that all verdicts go by, where it is known."""
        recorded = {scan.threshold for scan in self.scans}
        return recorded.pop() if self._threshold is None and len(recorded) == 1 else self._threshold

    def close(self) -> None:
        for counter in (*self.groups.values(), self.targets.counter):
            counter.close()

    def add(self, row: Row, cells: Cells, text: Callable[[Row], str]) -> None:
        analysis = read_verdict(row, self._threshold)
        if analysis is None:
            reason = _reason(row)
            is_listed = reason in self.unjudged or len(self.unjudged) < _MOST_REASONS
            self.unjudged[reason if is_listed else "The row has another error."] += 1
            return
        flagged = is_flagged(analysis, self._threshold)
        scan = self._scan(row, analysis.model)
        self.rows += 1
        self.scans[scan] += 1
        self.languages.add(analysis.language, flagged)
        keys = {}
        for column, counter in self.groups.items():
            name = group_name(cells.by[column](row) if column in cells.by else None)
            counter.add(*name, flagged)
            keys[column] = name.key
        moment = stamp(cells.time(row)) if cells.time else None
        self.stamps.add(moment, flagged)
        if SELF_HARM in analysis.categories:
            self.self_harm[SELF_HARM in analysis.kinds] += 1
        if self.placements and (placements := self.placements.get(text_key(text(row)))):
            placements.offer(Placement(flagged, analysis.language, keys))
        if not flagged:
            self.highest_passed_score = max(self.highest_passed_score, analysis.score)
            return
        self._add_flagged(analysis, scan, moment)
        # Somebody's despair is no example of abuse, and is not for a page that gets passed around.
        if self._quotes and SELF_HARM not in analysis.kinds and (words := text(row)):
            self.examples.offer((words, analysis))

    def _add_flagged(self, analysis: Analysis, scan: Scan, moment: Stamp | None) -> None:
        self.flagged += 1
        self.lowest_flagged_score = min(self.lowest_flagged_score, analysis.score)
        for name in {*analysis.categories, *analysis.kinds} - {SELF_HARM}:
            self.categories.add(name, name in analysis.kinds)
        self.intensity.add(analysis.intensity)
        self.extent.add(analysis.extent if analysis.toxic else None)
        self.aims[analysis.target_type or ("nobody" if analysis.targeted is False else "unknown")] += 1
        self.targets.add(analysis)
        for group in set(analysis.groups):
            self.identity_groups[group][moment] += 1
            self.scans_with_groups.add(scan)

    def _scan(self, row: Row, model: str) -> Scan:
        cells = (model, str(row.get("umbrage_fingerprint")), str(row.get("umbrage_threshold")))
        if cells not in self._scans_by_cells:
            fingerprint, threshold = provenance_of_row(row)
            scan = Scan(model.strip(), fingerprint and fingerprint.strip().lower(), threshold)
            self._scans_by_cells[cells] = scan
            other = next((each for each in self.scans if each.fingerprint != scan.fingerprint), None)
            if other and not self._allow_mixed:
                raise UmbrageError(
                    f"The rows were judged in different ways, so their results do not compare: by {other}; "
                    f"and by {scan}. Scan them all again with one command, or pass --allow-mixed for a "
                    "report that says so."
                )
        return self._scans_by_cells[cells]


def is_flagged(analysis: Analysis, threshold: float | None) -> bool:
    return analysis.toxic if threshold is None else analysis.score >= threshold


def read_verdict(row: Row, threshold: float | None) -> Analysis | None:
    """Most rows are clean and just as a scan wrote them. Only a few of their cells need reading."""
    if row.get(TOXIC_COLUMN) not in ("false", False) or row.get(ERROR_COLUMN):
        return analysis_from_row(row)
    try:
        score, language, model = float(row["umbrage_score"]), row["umbrage_language"], row["umbrage_model"]
        self_harm = row.get("umbrage_self_harm")
        categories = {} if self_harm in (None, "") else {SELF_HARM: float(self_harm)}
    except (KeyError, TypeError, ValueError):
        return analysis_from_row(row)
    is_plain = isinstance(language, str) and language != "NA" and isinstance(model, str)
    has_no_kinds = not categories or row.get("umbrage_kinds") in ("[]", [])
    if is_plain and has_no_kinds and score < (1 if threshold is None else threshold):
        return Analysis(score, False, categories, None, None, (), (), None, language or None, model)
    return analysis_from_row(row)


def text_key(text: str) -> str:
    """The same for a text and for its copy that has been through a spreadsheet."""
    return unicodedata.normalize("NFC", encodable(text).lstrip("'").strip().replace("\r", ""))


def _reason(row: Row) -> str:
    """Without its particulars, such as a line's number, so that like reasons count together."""
    problem = cell_text(row.get(ERROR_COLUMN)).strip() or "The row was not scanned."
    if any(map(str.isdecimal, problem)):
        return "The row is damaged, or its text is past the length limit."
    return problem[:LONGEST_NAME]

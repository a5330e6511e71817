"""Everything that a report counts, in one pass that keeps no rows."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, Generic, TypeVar

from umbrage.detection.analysis import Analysis
from umbrage.report.dates import Stamp, stamp
from umbrage.report.examples import Reservoir
from umbrage.report.names import LONGEST_NAME, target_names
from umbrage.tables import Row
from umbrage.tables.results import ERROR_COLUMN, TOXIC_COLUMN, analysis_from_row
from umbrage.tables.values import cell_text, is_blank

Key = TypeVar("Key", bound=Hashable)
Cell = Callable[[Row], Any]

CATEGORY_THRESHOLD = 0.5
INTENSITY_BINS = 10


class Split(Generic[Key]):
    """The rows, and the flagged rows, of each group."""

    def __init__(self) -> None:
        self.rows: Counter[Key] = Counter()
        self.flagged: Counter[Key] = Counter()

    def add(self, key: Key, flagged: bool) -> None:
        self.rows[key] += 1
        if flagged:
            self.flagged[key] += 1


class Tally:
    """`threshold` overrules the rows' own verdicts. The verdicts of `sought` texts are kept."""

    def __init__(
        self,
        *,
        text: Callable[[Row], str],
        by: Mapping[str, Cell],
        time: Cell | None,
        threshold: float | None,
        examples: int,
        sought: Collection[str],
    ) -> None:
        self._text, self._by, self._time, self._threshold, self._sought = text, by, time, threshold, sought
        self.rows = self.flagged = 0
        self.unjudged: Counter[str] = Counter()
        self.models: Counter[str] = Counter()
        self.highest_passed_score, self.lowest_flagged_score = -1.0, 2.0
        self.languages: Split[str | None] = Split()
        self.groups: dict[str, Split[str]] = {name: Split() for name in by}
        self.stamps: Split[Stamp | None] = Split()
        self.sought_verdicts: dict[str, bool] = {}
        # The rest are of flagged rows only.
        self.categories: Counter[str] = Counter()
        self.aims: Counter[str] = Counter()
        self.targets: Counter[str] = Counter()
        self.intensities: Counter[int] = Counter()
        self.intensity_sum = 0.0
        self.examples = Reservoir(examples)

    def add(self, row: Row) -> None:
        analysis = self._plainly_clean(row) or analysis_from_row(row)
        if analysis is None:
            self.unjudged[_reason(row)] += 1
            return
        flagged = analysis.toxic if self._threshold is None else analysis.score >= self._threshold
        self.rows += 1
        self.models[analysis.model] += 1
        self.languages.add(analysis.language, flagged)
        for name, cell in self._by.items():
            value = cell(row)
            self.groups[name].add("" if is_blank(value) else cell_text(value)[:LONGEST_NAME], flagged)
        if self._time:
            self.stamps.add(stamp(self._time(row)), flagged)
        if self._sought and (key := text_key(self._text(row))) in self._sought:
            self.sought_verdicts[key] = flagged
        if flagged:
            self._add_flagged(row, analysis)
        elif analysis.score > self.highest_passed_score:
            self.highest_passed_score = analysis.score

    def _plainly_clean(self, row: Row) -> Analysis | None:
        """Most rows are clean and just as a scan wrote them. Only a few of their cells need reading."""
        if row.get(TOXIC_COLUMN) not in ("false", False) or row.get(ERROR_COLUMN):
            return None
        try:
            score, language, model = (
                float(row["umbrage_score"]),
                row["umbrage_language"],
                row["umbrage_model"],
            )
        except (KeyError, TypeError, ValueError):
            return None
        passes = score < (1 if self._threshold is None else self._threshold)
        if passes and isinstance(language, str) and isinstance(model, str):
            return Analysis(score, False, {}, None, None, (), (), None, language or None, model)
        return None

    def _add_flagged(self, row: Row, analysis: Analysis) -> None:
        self.flagged += 1
        self.lowest_flagged_score = min(self.lowest_flagged_score, analysis.score)
        for name, score in analysis.categories.items():
            self.categories[name] += score >= CATEGORY_THRESHOLD
        if analysis.intensity is not None and 0 <= analysis.intensity <= 1:
            self.intensities[min(int(analysis.intensity * INTENSITY_BINS), INTENSITY_BINS - 1)] += 1
            self.intensity_sum += analysis.intensity
        self.aims[_aim(analysis)] += 1
        self.targets.update(target_names(analysis.targets))
        if text := self._text(row):
            self.examples.offer(text, analysis)


def _aim(analysis: Analysis) -> str:
    return analysis.target_type or ("nobody" if analysis.targeted is False else "unknown")


def text_key(text: str) -> str:
    """The same for a text and for its copy that has been through a spreadsheet."""
    return unicodedata.normalize("NFC", text.lstrip("'").strip().replace("\r", ""))


def _reason(row: Row) -> str:
    """Without its particulars, such as a line's number, so that like reasons count together."""
    problem = cell_text(row.get(ERROR_COLUMN)).strip() or "The row was not scanned."
    if any(map(str.isdecimal, problem)):
        return "The row is damaged, or its text is past the length limit."
    return problem[:LONGEST_NAME]

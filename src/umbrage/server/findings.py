"""What a scan found, for a person to read: the counts, the worst texts, and those about self-harm."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from heapq import nlargest
from typing import Any

from umbrage.detection.analysis import Analysis
from umbrage.detection.display import marked_pieces, urgency
from umbrage.tables import Row, Table
from umbrage.tables.results import analysis_from_row
from umbrage.tables.values import cell_text

LISTED_TEXTS = 100
_SHOWN_CHARACTERS = 600
_LABEL_CHARACTERS = 80


@dataclass
class _Found:
    """A text, and where it first stands."""

    text: str
    analysis: Analysis
    row: int
    author: str
    time: str
    copies: int = 0


class Findings:
    """Give it every scanned row, in order. Copies of a text are listed once, so that spam hides nothing."""

    def __init__(self) -> None:
        self.rows = 0
        self.judged = 0
        self._found: dict[str, _Found] = {}

    def add(self, table: Table, row: Row) -> None:
        self.rows += 1
        if (analysis := analysis_from_row(row)) is None:
            return
        self.judged += 1
        if not analysis.toxic and "self_harm" not in analysis.kinds:
            return
        text = table.text(row)
        if text not in self._found:
            author, time = (_label(row, table.message_column(role)) for role in ("author", "time"))
            self._found[text] = _Found(text, analysis, self.rows, author, time)
        self._found[text].copies += 1

    def to_dict(self) -> dict[str, Any]:
        found = self._found.values()
        toxic = [each for each in found if each.analysis.toxic]
        self_harm = [each for each in found if "self_harm" in each.analysis.kinds]
        # Someone who swears at their own despair is no offender, unless they also threaten others.
        offending = [
            each
            for each in toxic
            if "self_harm" not in each.analysis.kinds or "threat" in each.analysis.kinds
        ]
        return {
            "kinds": _counts(
                toxic, lambda analysis: (kind for kind in analysis.kinds if kind != "self_harm")
            ),
            "groups": _counts(toxic, lambda analysis: analysis.groups),
            "worst": _listed(offending),
            "self_harm": _listed(self_harm),
        }


def _counts(found: Iterable[_Found], names: Callable[[Analysis], Iterable[str]]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for each in found:
        counts.update(dict.fromkeys(names(each.analysis), each.copies))
    return dict(counts.most_common())


def _listed(found: list[_Found]) -> dict[str, Any]:
    first = nlargest(LISTED_TEXTS, found, key=lambda each: urgency(each.analysis, each.analysis.kinds))
    return {"rows": sum(each.copies for each in found), "texts": list(map(_entry, first))}


def _entry(found: _Found) -> dict[str, Any]:
    pieces = marked_pieces(found.text, found.analysis, most_characters=_SHOWN_CHARACTERS)
    return {
        "row": found.row,
        "copies": found.copies,
        "author": found.author,
        "time": found.time,
        "kinds": found.analysis.kinds,
        "groups": found.analysis.groups,
        "pieces": [piece._asdict() for piece in pieces],
    }


def _label(row: Row, column: str | None) -> str:
    return cell_text(row.get(column))[:_LABEL_CHARACTERS] if column else ""

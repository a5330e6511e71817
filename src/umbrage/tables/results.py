"""The columns that a scan adds: an Analysis as cells, and back."""

import json
from dataclasses import fields
from typing import Any, NamedTuple

from umbrage.detection.analysis import CATEGORIES, Analysis, Span
from umbrage.errors import UmbrageError
from umbrage.tables.columns import RESULT_PREFIX
from umbrage.tables.table import Row
from umbrage.tables.values import is_blank

# Each field's type; `Span` stands for a list of them, and `list` for a list of names. New fields go at the
# end, since programs count a CSV file's columns.
FIELD_TYPES: dict[str, type] = {
    "toxic": bool,
    "score": float,
    **{name: float for name in CATEGORIES if name != "self_harm"},
    "targeted": bool,
    "target_type": str,
    "targets": Span,
    "spans": Span,
    "intensity": float,
    "language": str,
    "model": str,
    "error": str,
    "self_harm": float,
    "kinds": list,
    "groups": list,
    "extent": float,
    "threshold": float,
    "fingerprint": str,
}
RESULT_COLUMNS = tuple(RESULT_PREFIX + name for name in FIELD_TYPES)
MASKED_COLUMN = "umbrage_masked"  # only where it is asked for
ALL_RESULT_COLUMNS = frozenset([*RESULT_COLUMNS, MASKED_COLUMN])
TOXIC_COLUMN = "umbrage_toxic"
ERROR_COLUMN = "umbrage_error"
_ANALYSIS_FIELDS = {field.name for field in fields(Analysis)}
_KIND_THRESHOLD_WITHOUT_COLUMN = 0.5


class Provenance(NamedTuple):
    """What judged a row. Either is None where the file does not say."""

    fingerprint: str | None
    threshold: float | None


def result_cells(analysis: Analysis) -> Row:
    """All but the detector's own columns, its threshold and fingerprint, which are left empty."""
    values = analysis.to_dict()
    values |= values["categories"]
    return dict(zip(RESULT_COLUMNS, map(values.get, FIELD_TYPES), strict=True))


def error_cells(problem: str) -> Row:
    return dict.fromkeys(RESULT_COLUMNS) | {ERROR_COLUMN: problem}


def analysis_from_row(row: Row) -> Analysis | None:
    """What a scan wrote into this row, in any format. None where the row has no verdict."""
    values = {name: _parsed(row, name) for name in FIELD_TYPES}
    if values["error"] or values["score"] is None or values["toxic"] is None:
        return None
    values["categories"] = {name: values[name] for name in CATEGORIES if values[name] is not None}
    values["model"] = values["model"] or ""
    if is_blank(row.get(f"{RESULT_PREFIX}kinds")):  # as in files from version 0.2
        scores = values["categories"].items()
        values["kinds"] = tuple(name for name, score in scores if score >= _KIND_THRESHOLD_WITHOUT_COLUMN)
    return Analysis(**{name: value for name, value in values.items() if name in _ANALYSIS_FIELDS})


def provenance_of_row(row: Row) -> Provenance:
    return Provenance(_parsed(row, "fingerprint"), _parsed(row, "threshold"))


def _parsed(row: Row, field: str) -> Any:
    column, kind = RESULT_PREFIX + field, FIELD_TYPES[field]
    value: Any = row.get(column)
    if is_blank(value) or value == "NA":  # R saves an empty cell so
        return () if kind in (Span, list) else None
    try:
        if kind in (Span, list):
            items = json.loads(value) if isinstance(value, str) else value
            return tuple(Span(**item) if kind is Span else str(item) for item in items)
        if kind is bool:
            return {"true": True, "1": True, "false": False, "0": False}[str(value).strip().lower()]
        # A spreadsheet may have saved the scores again with decimal commas.
        return float(str(value).replace(",", ".")) if kind is float else str(value)
    except (KeyError, TypeError, ValueError, RecursionError):
        raise UmbrageError(
            f"A scan does not write {str(value)[:80]!r} in {column}. Scan the file again."
        ) from None

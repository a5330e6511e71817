"""The columns that a scan adds: an Analysis as cells, and back."""

import json
from typing import Any

from umbrage.detection.analysis import CATEGORIES, Analysis, Span
from umbrage.errors import UmbrageError
from umbrage.tables.columns import RESULT_PREFIX
from umbrage.tables.table import Row
from umbrage.tables.values import is_blank

_FIELD_TYPES: dict[str, type] = {
    "toxic": bool,
    "score": float,
    **dict.fromkeys(CATEGORIES, float),
    "targeted": bool,
    "target_type": str,
    "targets": Span,
    "spans": Span,
    "intensity": float,
    "language": str,
    "model": str,
    "error": str,
}
RESULT_TYPES = {RESULT_PREFIX + name: kind for name, kind in _FIELD_TYPES.items()}
RESULT_COLUMNS = tuple(RESULT_TYPES)
TOXIC_COLUMN = "umbrage_toxic"
ERROR_COLUMN = "umbrage_error"


def result_cells(analysis: Analysis) -> Row:
    fields = analysis.to_dict()
    fields |= fields["categories"]
    return dict(zip(RESULT_COLUMNS, map(fields.get, _FIELD_TYPES), strict=True))


def error_cells(problem: str) -> Row:
    return dict.fromkeys(RESULT_COLUMNS) | {ERROR_COLUMN: problem}


def analysis_from_row(row: Row) -> Analysis | None:
    """What a scan wrote into this row, in any format. None where the row has no verdict."""
    fields = {name: _parsed(row, RESULT_PREFIX + name, kind) for name, kind in _FIELD_TYPES.items()}
    if fields.pop("error") or fields["score"] is None or fields["toxic"] is None:
        return None
    categories = {name: score for name in CATEGORIES if (score := fields.pop(name)) is not None}
    fields["model"] = fields["model"] or ""
    return Analysis(categories=categories, **fields)


def _parsed(row: Row, column: str, kind: type) -> Any:
    value: Any = row.get(column)
    if is_blank(value) or value == "NA":  # R saves an empty cell so
        return () if kind is Span else None
    try:
        if kind is Span:
            return tuple(Span(**span) for span in (json.loads(value) if isinstance(value, str) else value))
        if kind is bool:
            return {"true": True, "1": True, "false": False, "0": False}[str(value).strip().lower()]
        # A spreadsheet may have saved the scores again with decimal commas.
        return float(str(value).replace(",", ".")) if kind is float else str(value)
    except (KeyError, TypeError, ValueError):
        raise UmbrageError(
            f"A scan does not write {str(value)[:80]!r} in {column}. Scan the file again."
        ) from None

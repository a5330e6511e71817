"""A quick first pass over a table.

Most formats need every column, and Parquet its type, before the first row is written. The pass also finds a
damaged file, or one that the output cannot hold, before hours go into scanning it.
"""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from umbrage.tables.results import ALL_RESULT_COLUMNS
from umbrage.tables.table import Table
from umbrage.tables.values import cell_text, fits_a_float


class LongInteger:
    """The kind of a whole number that 64 bits hold, but a float does not."""


@dataclass(frozen=True)
class Survey:
    rows: int
    # The kinds of value in each of the table's own columns, which leave out an earlier scan's results.
    kinds: dict[str, set[type]]
    labels: list[str]
    longest_cell: int


def survey(table: Table) -> Survey:
    kinds: dict[str, set[type]] = defaultdict(set, {name: set() for name in table.columns})
    rows = longest = 0
    for row in table:
        rows += 1
        for name, value in row.items():
            seen = kinds[name]
            if value is not None:
                kind = str if type(value) is str else _kind(value)
                seen.add(kind)
                if kind is str and name not in ALL_RESULT_COLUMNS:
                    longest = max(longest, len(cell_text(value)))
    own = {name: seen for name, seen in kinds.items() if name not in ALL_RESULT_COLUMNS}
    return Survey(rows, own, [table.labels.get(name, name) for name in own], longest)


def _kind(value: Any) -> type:
    """`str` for whatever has to be written as text to stay whole."""
    if isinstance(value, str | dict | list | bytes):
        return str
    if type(value) is int and not fits_a_float(value):
        return LongInteger if -(2**63) <= value < 2**63 else str
    if isinstance(value, Decimal):
        return float if fits_a_float(value) else str
    return type(value)

"""What every reader returns: named columns, and rows that are read once, in order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from umbrage.errors import UmbrageError
from umbrage.tables.columns import find_column, find_text_column, listed
from umbrage.tables.values import cell_text, is_blank, size_of

Row = dict[str, Any]
Item = TypeVar("Item")

MAX_ROW_CHARACTERS = 20_000_000
SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 1_000_000


class RowError(UmbrageError):
    """One row has no text to judge. The other rows are not affected."""


class DamagedRow(Row):
    """A row that could not be split into its columns. It holds all that was there."""

    def __init__(self, cells: Row, problem: str) -> None:
        super().__init__(cells)
        self.problem = problem


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What the user says of a file. Whatever is None is worked out from the file."""

    column: str | None = None
    format: str | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None


@dataclass(kw_only=True)
class Table:
    """A later row may lack some of `columns`, or have more: JSON records and ragged rows do."""

    columns: Sequence[str]
    rows: Iterator[Row]
    options: ReadOptions
    # Column names are made unique and trimmed; these are the header's own cells, for writing it back.
    labels: Mapping[str, str] = field(default_factory=dict)
    # What the reader chose or left out, for the user to see.
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None
    byte_order_mark: bool = False
    parquet_file: Any = None

    def __post_init__(self) -> None:
        self.sample, self.rows = peek(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return self.rows

    def column(self, name: str) -> str:
        """The column that a user means by `name`, in any letter case."""
        return find_column(name, self.columns)

    @cached_property
    def text_path(self) -> tuple[str, ...]:
        """The text's column, followed by its keys where it lies inside a nested value."""
        return find_text_column(self.columns, self.sample, self.options.column)

    @property
    def text_column(self) -> str:
        return ".".join(self.text_path)

    def text(self, row: Row) -> str:
        """The row's text. Raises RowError where there is none, so that no verdict is made up for it."""
        if isinstance(row, DamagedRow):
            raise RowError(row.problem)
        value: Any = row
        for key in self.text_path:
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, bytes):
            try:
                value = value.decode(self.options.encoding)
            except UnicodeDecodeError:
                raise RowError(f"The text is not {self.options.encoding}; see --encoding.") from None
        if isinstance(value, dict | list):
            raise RowError("The text cell holds a list or an object, not a text.")
        if is_blank(value):
            raise RowError("The row has no text.")
        return cell_text(value)


def peek(items: Iterable[Item]) -> tuple[list[Item], Iterator[Item]]:
    """The first few items, and an iterator that still yields them all."""
    rest = iter(items)
    sample: list[Item] = []
    characters = 0
    for item in rest:
        sample.append(item)
        characters += size_of(item)
        # A few rows are needed whatever their size, to tell a header from data.
        if len(sample) == SAMPLE_ROWS or (characters > SAMPLE_CHARACTERS and len(sample) > 3):
            break
    return sample, chain(sample, rest)


def row_too_long(place: str) -> UmbrageError:
    return UmbrageError(f"{place} is longer than {MAX_ROW_CHARACTERS:,} characters, the limit for one row.")


def choose_part(likelihoods: Mapping[str, int], wanted: str | None, kind: str) -> str:
    """Which sheet of a workbook, or list of a JSON object, to read. Never a guess between equals."""
    if wanted is not None:
        return find_column(wanted, list(likelihoods), kind)
    best = max(likelihoods.values())
    names = [name for name, likelihood in likelihoods.items() if likelihood == best]
    if len(names) > 1 and best > 0:
        raise UmbrageError(f"Several {kind}s could hold the texts: {listed(names)}. Choose one with --sheet.")
    return names[0]

"""What every reader returns: named columns, and rows that are read once, in order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeVar

from umbrage.errors import UmbrageError
from umbrage.tables.columns import find_column, simplified
from umbrage.tables.questions import Question
from umbrage.tables.text_column import KeyPath, find_text_columns
from umbrage.tables.values import cell_text, is_blank, nested_value, size_of

Row = dict[str, Any]
Item = TypeVar("Item")

MAX_ROW_CHARACTERS = 40_000_000  # room for the longest text, though JSON spells each letter in six
MAX_NESTING = 100
SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 1_000_000


class RowError(UmbrageError):
    """One row has no text to judge. The other rows are not affected."""


class NoTableError(UmbrageError):
    """An archive, or a file of a kind that only exports use, holds nothing that Umbrage knows."""


class DamagedRow(Row):
    """A row that could not be split into its columns. It holds all that was there."""

    def __init__(self, cells: Row, problem: str) -> None:
        super().__init__(cells)
        self.problem = problem


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What the user says of a file. Whatever is None is worked out from the file."""

    column: str | Sequence[str] | None = None  # several are judged as one text
    format: str | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None

    @property
    def text_columns(self) -> tuple[str, ...]:
        return (self.column,) if isinstance(self.column, str) else tuple(self.column or ())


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
    # Whose export this is, such as Telegram's. Its rows are messages, with their words in `text`.
    export: str | None = None
    sheet: str | None = None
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

    def message_column(self, role: Literal["author", "time", "channel"]) -> str | None:
        """The column that holds each message's author, time or channel, in an export or a scan of one."""
        # Where an export's own `author` is a record, the plain name stands beside it.
        own = {simplified(name): name for name in reversed(self.columns)}
        return own.get(f"{role}name") or own.get(role)

    @cached_property
    def text_paths(self) -> list[KeyPath]:
        wanted = self.options.text_columns or (("text",) if self.export else ())
        return find_text_columns(self.columns, self.sample, wanted)

    @property
    def text_column(self) -> str:
        return " + ".join(".".join(path) for path in self.text_paths)

    def text(self, row: Row) -> str:
        """The row's text. Raises RowError where there is none, so that no verdict is made up for it."""
        if isinstance(row, DamagedRow):
            raise RowError(row.problem)
        parts = [self._text_of(nested_value(row, path)) for path in self.text_paths]
        if not any(parts):
            raise RowError("The row has no text.")
        return "\n\n".join(filter(None, parts))

    def _text_of(self, cell: Any) -> str:
        if isinstance(cell, bytes):
            try:
                cell = cell.decode(self.options.encoding)
            except UnicodeDecodeError:
                raise RowError(f"The text is not {self.options.encoding}; see --encoding.") from None
        if isinstance(cell, dict | list):
            raise RowError("The text cell holds a list or an object, not a text.")
        return "" if is_blank(cell) else cell_text(cell)


def table_of(rows: Iterable[Row], options: ReadOptions, **details: Any) -> Table:
    """A table of records, which name their own columns."""
    sample, rows = peek(rows)
    columns = {key: None for row in sample if not isinstance(row, DamagedRow) for key in row}
    return Table(columns=list(columns), rows=rows, options=options, **details)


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


class Part(NamedTuple):
    """A sheet of a workbook, or a list of a JSON object."""

    likelihood: int  # that it holds the texts
    sample: Any


def choose_part(parts: Mapping[str, Part], wanted: str | None, kind: str) -> str:
    """Which part to read. Never a guess between equals."""
    if wanted is not None:
        return find_column(wanted, list(parts), kind)
    best = max(part.likelihood for part in parts.values())
    choices = [(name, part.sample) for name, part in parts.items() if part.likelihood == best]
    if len(choices) > 1 and best > 0:
        raise Question(f"Several {kind}s could hold the texts. Choose one with --sheet.", "sheet", choices)
    return choices[0][0]

"""Turns a grid of cells, from CSV or a sheet, into a table: finds the header and names each row's cells."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from typing import Any, NamedTuple

from umbrage.errors import UmbrageError
from umbrage.tables.columns import listed, names_the_text, simplified, unique_names
from umbrage.tables.table import DamagedRow, ReadOptions, Row, Table, peek
from umbrage.tables.values import cell_text, is_blank, is_wording

MAX_ROWS_ABOVE_HEADER = 20
_IDENTIFIER = re.compile(r"\s*[A-Za-z_][\w.\-]{0,30}\s*", re.ASCII)


class GridRow(NamedTuple):
    """A row that is not empty. `number` counts from 1 and includes the empty rows."""

    number: int
    cells: list[Any]


def table_from_grid(grid: Iterator[GridRow], options: ReadOptions, *, delimited: bool) -> Table:
    """In a `delimited` file, a row with more cells than the header has been split in the wrong places."""
    if options.header_row:
        grid = dropwhile(lambda row: row.number < (options.header_row or 0), grid)
    sample, grid = peek(grid)
    if not sample:
        if options.header_row:
            raise UmbrageError(f"There is no row {options.header_row} for --header-row.")
        return Table(columns=[], rows=iter(()), options=options)

    header: list[str] = []
    notes = []
    position = 0 if options.header_row else None
    if options.header_row is None:
        position = _find_header(sample, options.column)
        if position is None:
            notes.append("Found no header, so every row is read as data.")
        elif position:
            notes.append(f"Took row {sample[position].number} as the header and left out what is above it.")
    if position is not None:
        header = [cell_text(cell) for cell in sample[position].cells]
        sample, grid = sample[position:], islice(grid, position + 1, None)

    # Spreadsheets leave empty columns beside a table.
    start = min(next(iter(_filled(row.cells)), 0) for row in sample)
    end = max(1, *(_reach(row.cells) for row in sample))
    if delimited and header:
        end = min(end, len(header))
    names = _names(header, end)
    return Table(
        columns=names[start:end],
        rows=_named_rows(grid, header, start, end, len(header) if delimited and header else None),
        options=options,
        labels=dict(zip(names, header, strict=False)),
        notes=notes,
    )


def _names(header: list[str], width: int) -> list[str]:
    return unique_names(header + [""] * (width - len(header)))


def _named_rows(
    grid: Iterator[GridRow], header: list[str], start: int, end: int, most: int | None
) -> Iterator[Row]:
    columns = _names(header, end)[start:end]
    for number, cells in grid:
        row = dict(zip(columns, chain(cells[start:], [None] * end), strict=False))
        if start or len(cells) > end:
            outside = [position for position in _filled(cells) if not start <= position < end]
            if outside:
                names = _names(header, len(cells))
                row |= {names[position]: cells[position] for position in outside}
            if most and _reach(cells) > most:
                problem = f"Row {number} has {_reach(cells)} cells but the header has {most}"
                row = DamagedRow(row, f"{problem}: a text with a separator in it needs quotes.")
        yield row


def _find_header(sample: Sequence[GridRow], wanted: str | None) -> int | None:
    """The header's position in `sample`, or None if the file has none."""
    top = sample[: MAX_ROWS_ABOVE_HEADER + 1]
    width = usual([_reach(row.cells) for row in sample])
    # Titles and export details are narrower than the table.
    first = next(
        (i for i, row in enumerate(top) if _reach(row.cells) >= width <= 2 * len(_filled(row.cells))), 0
    )
    named = [i for i, row in enumerate(top) if is_named(row.cells, wanted)]
    cells = sample[first].cells
    figures = [column for column in _filled(cells) if _holds_figures(sample[first + 1 :], column)]
    heads_figures = any(is_wording(cells[column]) for column in figures)
    # A first row with a number above each column of numbers is data, even if one of its cells says `post`.
    if first in named and (heads_figures or not figures or wanted or "text" in cells):
        later = (i for i in named if i > first and _outranks(top[i].cells, cells) and _starts_a_table(top, i))
        return next(later, first)
    for position in named:
        if position > first and (_starts_a_table(top, position) or _is_called(top[position].cells, wanted)):
            return position

    if heads_figures:
        return first
    if named and named[0] < first:
        return max(position for position in named if position < first)
    if figures:
        return None
    headings = [cell_text(cells[column]) for column in _filled(cells)]
    if len(cells) > 1 and all(map(_IDENTIFIER.fullmatch, headings)):
        return first
    number = sample[first].number
    raise UmbrageError(
        f"Cannot tell whether row {number} names the columns or is data: {listed(headings)}. "
        f"If it names them, pass --column with the text's name, or --header-row {number}. "
        "If it is data, pass --header-row 0."
    )


def is_named(cells: Sequence[Any], wanted: str | None) -> bool:
    return any(names_the_text(cell, wanted) for cell in cells)


def usual(widths: Sequence[int]) -> int:
    """The commonest, and the widest among equals."""
    return max((count, width) for width, count in Counter(widths).items())[1]


def _starts_a_table(rows: Sequence[GridRow], position: int) -> bool:
    """Tells a header below wide titles from a row of data that happens to say `comment` or `post`."""
    row, above = rows[position], rows[:position]
    if not all(is_wording(row.cells[column]) for column in _filled(row.cells)):
        return False
    return (
        (
            row.number > above[-1].number + 1
            and not any(is_named(other.cells, None) for other in rows[position + 1 :])
        )
        or all(_holds_details(other.cells) for other in above)
        or any(_holds_figures(rows[position + 1 :], column) for column in _filled(row.cells))
    )


def _outranks(cells: Sequence[Any], above: Sequence[Any]) -> bool:
    """Whether `above` is more likely a title, such as `Comments, March`, that its comma split in two."""
    is_phrase, above_is_phrase = (
        any(cell_text(cell).startswith(" ") for cell in row) for row in (cells, above)
    )
    return above_is_phrase and not is_phrase


def _is_called(cells: Sequence[Any], wanted: str | None) -> bool:
    """Whether the row has the name that the user gave, or is just the word `text`."""
    names = [simplified(cell_text(cell)) for cell in cells]
    return simplified(wanted) in names if wanted else names == ["text"]


def _holds_details(cells: Sequence[Any]) -> bool:
    first = cell_text(cells[0]).strip()
    return first.startswith("#") or first.endswith(":")


def _holds_figures(rows: Sequence[GridRow], column: int) -> bool:
    values = [
        row.cells[column] for row in rows if column < len(row.cells) and not is_blank(row.cells[column])
    ]
    return 2 * sum(map(is_wording, values)) < len(values)


def _filled(cells: Sequence[Any]) -> list[int]:
    return [position for position, cell in enumerate(cells) if not is_blank(cell)]


def _reach(cells: Sequence[Any]) -> int:
    return max(_filled(cells), default=0) + 1

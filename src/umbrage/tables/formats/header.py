"""Turns a grid of cells, from CSV or a sheet, into a table: finds the header and names each row's cells."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from typing import Any, NamedTuple

from umbrage.errors import UmbrageError
from umbrage.tables.columns import PLAIN_TEXT_NAMES, names_the_text, simplified, unique_names
from umbrage.tables.questions import Question
from umbrage.tables.table import DamagedRow, ReadOptions, Row, Table, peek
from umbrage.tables.values import cell_text, is_blank, is_wording

MAX_ROWS_ABOVE_HEADER = 20
_IDENTIFIER = re.compile(r"[A-Za-z_][\w.\-]{0,30}\s*", re.ASCII)
_MISSING_VALUES = ("na", "n/a", "#n/a", "nan", "null", "none")
_MOST_HEADING_WORDS = 3
_MOST_TITLES = 3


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
        position = _find_header(sample, options.text_columns)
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


def _find_header(sample: Sequence[GridRow], wanted: Sequence[str]) -> int | None:
    """The header's position in `sample`, or None if the file has none.

    Rows above the header are left out, so they must be unlike the table's own. In doubt, it asks.
    """
    top = sample[: MAX_ROWS_ABOVE_HEADER + 1]
    width = usual([_reach(row.cells) for row in sample])
    first = next((i for i, row in enumerate(top) if _spans_the_table(row.cells, width)), 0)
    cells = top[first].cells
    if (lower := _header_below_wide_titles(sample, first, wanted)) is not None:
        if _names_columns(cells):
            raise _which_row([top[first], top[lower]])
        return lower

    body = sample[first + 1 :]
    figures = [column for column in _filled(cells) if _holds_figures(body, column)]
    if any(_is_heading(cells[column]) for column in figures) or (wanted and _is_called(cells, wanted)):
        return first
    # A row with a number above each column of numbers is data, even if one of its cells says `post`.
    is_unique = not _recurs(cells, body)
    if is_unique and (_is_called(cells, wanted) or (is_named(cells, wanted) and not figures)):
        return first
    # A header is narrower than its rows where their texts have unquoted separators.
    if narrow := [i for i in range(first) if is_named(top[i].cells, wanted)]:
        return narrow[-1]
    if figures:
        return None
    if is_unique and _names_columns(cells) and any(_holds_phrases(body, column) for column in _filled(cells)):
        return first
    raise _which_row([top[first], *(row for row in top[first + 1 :] if is_named(row.cells, wanted))][:2])


def _header_below_wide_titles(sample: Sequence[GridRow], first: int, wanted: Sequence[str]) -> int | None:
    """The first row below `first` that names the text, unless it or any row above it may be data."""
    later = range(first + 1, min(len(sample), MAX_ROWS_ABOVE_HEADER + 1))
    position = next((i for i in later if is_named(sample[i].cells, wanted)), None)
    if position is None:
        return None
    row, body = sample[position], sample[position + 1 :]
    titles = [sample[first], *(title for title in sample[first + 1 : position] if _filled(title.cells))]
    if _recurs(row.cells, body):
        return None
    if wanted and _is_called(row.cells, wanted) and not _is_called(titles[0].cells, wanted):
        return position
    headings = [row.cells[column] for column in _filled(row.cells)]
    if not all(_is_heading(cell) and len(cell.split()) <= _MOST_HEADING_WORDS for cell in headings):
        return None
    width = max(_reach(each.cells) for each in [row, *body])
    if figures := [column for column in range(width) if _holds_figures(body, column)]:
        are_titles = not any(_has_figures(title.cells, figures) for title in titles)
    else:
        # With nothing to tell titles from texts by, two of these three signs are needed.
        signs = (len(titles) == 1, row.number > titles[-1].number + 1, _is_called(row.cells, wanted))
        are_titles = (
            sum(signs) > 1 and len(titles) <= _MOST_TITLES and not _is_called(titles[0].cells, wanted)
        )
    return position if are_titles else None


def _which_row(rows: Sequence[GridRow]) -> Question:
    return Question(
        f"Cannot tell whether row {rows[-1].number} names the columns or is data. Pass --header-row with the "
        "number of the row that names them, or --header-row 0 if none does.",
        "header_row",
        [*((str(row.number), ", ".join(map(cell_text, row.cells))) for row in rows), ("0", "")],
    )


def is_named(cells: Sequence[Any], wanted: Sequence[str]) -> bool:
    return any(names_the_text(cell, wanted) for cell in cells)


def usual(widths: Sequence[int]) -> int:
    """The commonest, and the widest among equals."""
    return max((count, width) for width, count in Counter(widths).items())[1]


def _spans_the_table(cells: Sequence[Any], width: int) -> bool:
    """Titles are narrower than the table, and an export's details are marked."""
    is_wide = _reach(cells) >= width <= 2 * len(_filled(cells))
    return is_wide and not (_holds_details(cells) and not _is_called(cells, ()))


def _is_heading(cell: Any) -> bool:
    return is_wording(cell) and cell.strip().lower() not in _MISSING_VALUES


def _names_columns(cells: Sequence[Any]) -> bool:
    """Whether the row reads as a program's header, such as `who,said`."""
    headings = [cell_text(cells[column]) for column in _filled(cells)]
    return len(cells) > 1 and all(map(_IDENTIFIER.fullmatch, headings))


def _is_called(cells: Sequence[Any], wanted: Sequence[str]) -> bool:
    """Whether the row has the name that the user gave, or else the very word `text`."""
    names = set(map(simplified, wanted)) or PLAIN_TEXT_NAMES
    return any(simplified(cell_text(cell)[:1000]) in names for cell in cells)


def _recurs(cells: Sequence[Any], rows: Sequence[GridRow]) -> bool:
    """No heading is among its column's values, unless the whole header is repeated."""
    others = (row.cells for row in rows if row.cells != cells)
    return any(a == b and not is_blank(a) for other in others for a, b in zip(cells, other, strict=False))


def _has_figures(cells: Sequence[Any], columns: Sequence[int]) -> bool:
    return any(column in columns and not _is_heading(cells[column]) for column in _filled(cells))


def _holds_details(cells: Sequence[Any]) -> bool:
    """As in `# Exported today` and `Rows:`. A lone `#` is a heading, and `#hashtag` is data."""
    first = cell_text(cells[0]).strip()
    return first.startswith("# ") or (first.endswith(":") and len(first.split()) <= _MOST_HEADING_WORDS)


def _holds_figures(rows: Sequence[GridRow], column: int) -> bool:
    values = _values(rows, column)
    return 2 * sum(map(_is_heading, values)) < len(values)


def _holds_phrases(rows: Sequence[GridRow], column: int) -> bool:
    """Whether a single word, as a heading is, would be the only one in this column."""
    return not any(_IDENTIFIER.fullmatch(cell_text(value)) for value in _values(rows, column))


def _values(rows: Sequence[GridRow], column: int) -> list[Any]:
    return [row.cells[column] for row in rows if column < len(row.cells) and not is_blank(row.cells[column])]


def _filled(cells: Sequence[Any]) -> list[int]:
    return [position for position, cell in enumerate(cells) if not is_blank(cell)]


def _reach(cells: Sequence[Any]) -> int:
    return max(_filled(cells), default=0) + 1

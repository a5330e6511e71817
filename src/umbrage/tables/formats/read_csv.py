"""CSV and TSV as people save them. Every cell stays the text that it was."""

import codecs
import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import IO, NamedTuple

from umbrage.errors import UmbrageError
from umbrage.tables.formats.header import MAX_ROWS_ABOVE_HEADER, GridRow, is_named, table_from_grid, usual
from umbrage.tables.formats.read_lines import BYTE_ORDER_MARK, bounded_lines, decoded
from umbrage.tables.table import MAX_ROW_CHARACTERS, ReadOptions, Table, peek

DELIMITERS = ",;\t|"
# Splits a file of one column, whose commas belong to its texts. No decoder yields this lone surrogate.
_NO_DELIMITER = "\ud800"
_SNIFFED_CHARACTERS = 100_000  # of each line
_EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


class Dialect(NamedTuple):
    delimiter: str
    width: int = 1
    spaced: bool = False  # a space follows each delimiter


@contextmanager
def read_csv(stream: IO[bytes], options: ReadOptions) -> Iterator[Table]:
    # The csv module has only this process-wide setting, which by default refuses a 128 KB cell.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    delimiters = _named_delimiter(options.delimiter)
    with decoded(stream, options.encoding) as text:
        lines = bounded_lines(text)
        first = next(lines, "")
        marked = first.startswith(BYTE_ORDER_MARK)
        first = first.removeprefix(BYTE_ORDER_MARK)
        if declared := _EXCEL_SEPARATOR_LINE.fullmatch(first):
            delimiters, first = delimiters or declared[1], "\n"
        sample, lines = peek(chain([first], lines))
        dialect = _find_dialect([line[:_SNIFFED_CHARACTERS] for line in sample], delimiters, options)
        table = table_from_grid(_grid(lines, dialect), options, delimited=True)
        if options.format == "csv" and dialect.delimiter in DELIMITERS:
            table.delimiter = dialect.delimiter
        # Excel reads a file as UTF-8 only if it has the mark, and other encodings mostly come from Excel.
        table.byte_order_mark = marked or codecs.lookup(options.encoding).name != "utf-8"
        yield table


def _named_delimiter(name: str | None) -> str | None:
    delimiter = "\t" if name in ("tab", "\\t") else name
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise UmbrageError(f"--delimiter takes one character, such as ';', or the word tab; not {name!r}.")
    return delimiter


def _find_dialect(lines: Sequence[str], named: str | None, options: ReadOptions) -> Dialect:
    """The delimiter that reveals a header, or else gives most rows the same number of cells.

    `csv.Sniffer` counts characters, and so is misled by the commas and apostrophes of prose.
    """
    ranked = []
    for delimiter in named or DELIMITERS:
        rows = [
            cells for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if any(cells)
        ]
        split = [cells for cells in rows if len(cells) > 1]
        if not split:
            continue
        header = next(
            (cells for cells in split[:MAX_ROWS_ABOVE_HEADER] if is_named(cells, options.text_columns)), None
        )
        width = len(header) if header else usual([len(cells) for cells in split])
        agreement = sum(len(cells) == width for cells in rows) / len(rows)
        plain = csv.reader(lines, delimiter=delimiter)
        spaced = all(cell.startswith(" ") for cells in plain if len(cells) == width for cell in cells[1:])
        expected = (delimiter == "\t") == (options.format == "tsv")
        if named or header or (agreement >= 0.5 and not spaced):
            ranked.append(((bool(header), agreement, expected, width), Dialect(delimiter, width, spaced)))
    if not ranked:
        return Dialect(named or _NO_DELIMITER)
    (has_header, agreement, *_), dialect = max(ranked, key=lambda entry: entry[0])
    lone_heading = is_named([lines[0].strip('"\r\n')], options.text_columns) and "".join(lines[1:2]).strip()
    return (
        Dialect(_NO_DELIMITER)
        if lone_heading and not (named or (has_header and agreement > 0.5))
        else dialect
    )


def _grid(lines: Iterable[str], dialect: Dialect) -> Iterator[GridRow]:
    for number, cells in enumerate(_records(lines, dialect), 1):
        # In a single column, a quoted empty cell is a row on purpose.
        if "".join(cells).strip() or (cells == [""] and dialect.width == 1 and number > 1):
            yield GridRow(number, cells)


def _records(lines: Iterable[str], dialect: Dialect) -> Iterator[list[str]]:
    """Where quotes cannot be CSV's own they are part of the text, so that none swallows the rows below."""
    delimiter = dialect.delimiter
    source = _Lines(lines)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=dialect.spaced, strict=True)
    while True:
        source.start_record()
        try:
            cells = next(reader, None)
            if cells is None:
                return
            # Many TSV files use no quoting: two stray quotes must not join lines that are each a whole row.
            if not (
                delimiter == "\t"
                and len(source.record) > 1
                and all(line.count("\t") == dialect.width - 1 > 0 for line in source.record)
            ):
                yield cells
                continue
        except csv.Error:
            if len(source.record) > 1 and delimiter != "\t":
                raise UmbrageError(
                    f"The quote that opens on line {source.number} is never properly closed. "
                    'Close it, and write a quote inside a text as "". For one text a line, pass --format txt.'
                ) from None
        yield source.keep_first_line().rstrip("\r\n").split(delimiter)


class _Lines:
    """Remembers the lines of the record being read, so that all but the first can be read again."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._again: deque[str] = deque()
        self.record: list[str] = []
        self.number = 1  # of the record's first line

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self.record.append(line)
        return line

    def start_record(self) -> None:
        self.number += len(self.record)
        self.record.clear()

    def keep_first_line(self) -> str:
        self._again.extendleft(reversed(self.record[1:]))
        del self.record[1:]
        return self.record[0]

"""Writers for CSV, TSV, JSON Lines and JSON, always in UTF-8."""

import csv
import io
import re
from collections.abc import Iterable
from typing import IO

from umbrage.tables.formats.output import Output
from umbrage.tables.table import Row
from umbrage.tables.values import cell_text, json_text

# Some spreadsheets skip leading blanks, and East Asian ones accept the full-width signs.
_FORMULA_START = r"[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]"
_STARTS_LIKE_FORMULA = re.compile(_FORMULA_START)
# Spreadsheets may split at any of these, whichever the file uses, unless the cell is in quotes.
_HIDES_FORMULA = re.compile(r'[,;\t][ "]*[=+\-@]')
_NOT_A_FORMULA = re.compile(
    r"""
    [+-]\d[\d.,]* ([eE][+-]?\d+)? %? | [+-][.,]\d+  # a number
    | (?=.*\d\)?\ \(?\d) \+[\d\ ().-]+              # a phone number: no formula has digits beside digits
    | [+-]+ | [=@]                                  # signs alone
    """,
    re.VERBOSE | re.ASCII,
)


def defused(cell: str) -> str:
    """Puts an apostrophe before a cell that a spreadsheet could run as a formula."""
    if _STARTS_LIKE_FORMULA.match(cell) and not (
        len(cell) < 100 and _NOT_A_FORMULA.fullmatch(cell.strip(" "))
    ):
        return "'" + cell
    return cell


def write_csv(rows: Iterable[Row], output: Output) -> None:
    _write_delimited(rows, output, output.table.delimiter or ",")


def write_tsv(rows: Iterable[Row], output: Output) -> None:
    _write_delimited(rows, output, "\t")


def _write_delimited(rows: Iterable[Row], output: Output, delimiter: str) -> None:
    encoding = "utf-8-sig" if output.table.byte_order_mark else "utf-8"
    with io.TextIOWrapper(output.open(), encoding=encoding, errors="backslashreplace", newline="") as file:
        plain = csv.writer(file, delimiter=delimiter)
        quoted = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL)

        def write_protected(texts: Iterable[str]) -> None:
            cells = list(map(defused, texts))
            (quoted if _HIDES_FORMULA.search("\n".join(cells)) else plain).writerow(cells)

        write = plain.writerow if output.verbatim else write_protected
        write(output.header)
        columns = output.columns
        for row in rows:
            write([cell_text(row.get(column)) for column in columns])


def stream_json_lines(rows: Iterable[Row], stream: IO[bytes]) -> None:
    for row in rows:
        stream.write(f"{json_text(row)}\n".encode())


def write_json_lines(rows: Iterable[Row], output: Output) -> None:
    with output.open() as file:
        stream_json_lines(rows, file)


def write_json(rows: Iterable[Row], output: Output) -> None:
    with output.open() as file:
        file.write(b"[")
        for position, row in enumerate(rows):
            file.write(f"{',' if position else ''}\n{json_text(row)}".encode())
        file.write(b"\n]\n")

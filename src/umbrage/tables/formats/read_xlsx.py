"""One sheet of a workbook as a table."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from tempfile import TemporaryFile
from typing import IO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from umbrage.errors import UmbrageError
from umbrage.tables.formats.header import MAX_ROWS_ABOVE_HEADER, GridRow, is_named, table_from_grid
from umbrage.tables.formats.workbook import Workbook
from umbrage.tables.table import Part, ReadOptions, Table, choose_part
from umbrage.tables.values import cell_text

_DAMAGE = (BadZipFile, zlib.error, EOFError, ParseError, LookupError, ValueError, TypeError, struct.error)


@contextmanager
def read_xlsx(stream: IO[bytes], options: ReadOptions) -> Iterator[Table]:
    with TemporaryFile() as texts, TemporaryFile() as index:
        with _explained():
            workbook = Workbook(stream, texts, index)
            parts = {sheet: _part(workbook, sheet, options.text_columns) for sheet in workbook.sheets}
            sheet = choose_part(parts, options.sheet, "sheet")
        table = table_from_grid(_grid(workbook, sheet), options, delimited=False)
        table.sheet = sheet
        if len(parts) > 1:
            table.notes.append(f"Read the sheet {sheet!r} and left out the others.")
        yield table


def _grid(workbook: Workbook, sheet: str) -> Iterator[GridRow]:
    with _explained():
        yield from workbook.rows(sheet, with_links=True)


def _part(workbook: Workbook, sheet: str, wanted: Sequence[str]) -> Part:
    """Likeliest is a sheet that names a text column, then any table, then a page of notes."""
    top = [row.cells for row in islice(workbook.rows(sheet), MAX_ROWS_ABOVE_HEADER)]
    if not top or sheet in workbook.hidden:
        return Part(0, "")
    sample = ", ".join(map(cell_text, top[-1]))
    if any(is_named(cells, wanted) for cells in top[:-1]):
        return Part(3, sample)
    return Part(2 if any(len(cells) > 1 for cells in top) else 1, sample)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise  # the disk's fault, not the workbook's
        raise UmbrageError(
            f"The input is not an XLSX workbook, or is damaged or locked with a password ({error}). "
            "Save it again as an Excel Workbook."
        ) from error

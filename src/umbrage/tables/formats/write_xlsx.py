"""The XLSX writer. Text is stored as text, which a spreadsheet never runs, so no cell needs altering.

openpyxl makes an empty workbook, and the rows are streamed into its sheet. Writing them through a library,
cell by cell, took a seventh of a scan's time.
"""

import datetime
import io
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from html import escape
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from openpyxl.cell import Cell
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel
from openpyxl.writer.excel import ExcelWriter

from umbrage.errors import UmbrageError
from umbrage.tables.survey import Survey
from umbrage.tables.table import Row, Table
from umbrage.tables.values import cell_text, encodable, fits_a_float, is_blank

MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
_LARGEST_EXACT_INTEGER = 10**15 - 1
_FIRST_YEAR = 1901  # Excel has no dates before 1900, and miscounts that year's days
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_SHEET = "xl/worksheets/sheet1.xml"
# What XML cannot hold is spelt _xHHHH_, and so is the first character of whatever looks like that.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_xlsx(rows: Iterable[Row], path: Path, table: Table, survey: Survey) -> None:
    columns = survey.columns
    _check_limit(survey.rows, MAX_ROWS, "rows")
    _check_limit(len(columns), MAX_COLUMNS, "columns")
    _check_limit(survey.longest_cell, MAX_CELL_CHARACTERS, "characters in a cell")
    letters = [get_column_letter(number) for number in range(1, len(columns) + 1)]
    parts, styles = _empty_workbook(letters)
    opening, closing = re.split("<sheetData ?/>|<sheetData></sheetData>", parts.pop(_SHEET).decode())
    opening = re.sub('<dimension ref="[^"]*"', f'<dimension ref="A1:{letters[-1]}{survey.rows + 1}"', opening)

    def row_xml(number: int, values: Iterable[Any]) -> bytes:
        cells = [
            f'<c r="{letter}{number}"{_cell_xml(value, styles)}</c>'
            for letter, value in zip(letters, values, strict=True)
            if value is not None and value != ""
        ]
        return f'<row r="{number}">{"".join(cells)}</row>'.encode()

    # Parts that are opened by name get a fixed date, so the same scan gives the same bytes.
    with path.open("wb") as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name, content in parts.items():
            with archive.open(name, "w") as part:
                part.write(content)
        # Older spreadsheets cannot read Zip64, so it is used only where the sheet might pass 2 GB.
        large = survey.rows * (100 * len(columns) + 1000) + 6 * survey.characters > 2**31
        with archive.open(_SHEET, "w", force_zip64=large) as sheet:
            sheet.write(f"{opening}<sheetData>".encode() + row_xml(1, survey.header))
            for number, row in enumerate(rows, 2):
                sheet.write(row_xml(number, map(row.get, columns)))
            sheet.write(f"</sheetData>{closing}".encode())


def _empty_workbook(letters: list[str]) -> tuple[dict[str, bytes], dict[type, int]]:
    """Its parts by name, and the style for each kind of time."""
    workbook = openpyxl.Workbook()
    workbook.properties.creator = "Umbrage"
    workbook.properties.created = workbook.properties.modified = datetime.datetime(2000, 1, 1)
    sheet = workbook.worksheets[0]
    sheet.freeze_panes = "A2"
    for letter in letters:
        sheet.column_dimensions[letter].width = 20
    styles = {}
    for kind, code in _TIME_FORMATS.items():
        cell = Cell(sheet, row=1, column=1)
        cell.number_format = code
        styles[kind] = cell.style_id
    package = io.BytesIO()
    ExcelWriter(workbook, ZipFile(package, "w")).save()
    with ZipFile(package) as archive:
        return {name: archive.read(name) for name in archive.namelist()}, styles


def _cell_xml(value: Any, styles: Mapping[type, int]) -> str:
    """What follows a cell's reference: its other attributes and its content."""
    kind = type(value)
    if kind is not str:
        if kind is bool:
            return f' t="b"><v>{value:d}</v>'
        if _is_exact_number(value):
            return f"><v>{value}</v>"
        if kind in styles and _is_local_time(value):
            return f' s="{styles[kind]}"><v>{to_excel(value)}</v>'
        if is_blank(value):
            return ">"
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", _fitting_text(value))
    # XML parsers turn a bare carriage return into a line feed.
    text = escape(text, quote=False).replace("\r", "&#13;")
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'


def _check_limit(found: int, limit: int, what: str) -> None:
    if found > limit:
        raise UmbrageError(
            f"XLSX holds at most {limit:,} {what}, and this table has {found:,}. "
            "Write to .csv, .jsonl or .parquet instead."
        )


def _is_exact_number(value: Any) -> bool:
    """Excel keeps 15 digits, which would spoil a post's ID."""
    if isinstance(value, float):
        return fits_a_float(value)
    if isinstance(value, int):
        return abs(value) <= _LARGEST_EXACT_INTEGER
    return isinstance(value, Decimal) and value.is_finite() and Decimal(f"{float(value):.15g}") == value


def _is_local_time(value: Any) -> bool:
    return getattr(value, "tzinfo", None) is None and getattr(value, "year", _FIRST_YEAR) >= _FIRST_YEAR


def _fitting_text(value: Any) -> str:
    text = encodable(cell_text(value))
    # The survey has checked the table's own cells, so a list this long is one text's spans: keep the first.
    while len(text) > MAX_CELL_CHARACTERS and isinstance(value, list):
        value = value[: len(value) * 9 // 10]
        text = cell_text(value)
    _check_limit(len(text), MAX_CELL_CHARACTERS, "characters in a cell")
    return text

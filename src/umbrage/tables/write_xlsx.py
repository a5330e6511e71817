"""The XLSX writer. Text is stored as text, which a spreadsheet never runs, so no cell needs altering."""

import datetime
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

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


def write_xlsx(rows: Iterable[Row], path: Path, table: Table, survey: Survey) -> None:
    _check_limit(survey.rows, MAX_ROWS, "rows")
    _check_limit(len(survey.columns), MAX_COLUMNS, "columns")
    _check_limit(survey.longest_cell, MAX_CELL_CHARACTERS, "characters in a cell")

    workbook = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    # A fixed date, so that the same scan gives the same bytes.
    workbook.set_properties({"created": datetime.datetime(2000, 1, 1)})
    sheet = workbook.add_worksheet()
    time_formats = {kind: workbook.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()}
    bold = workbook.add_format({"bold": True})
    columns = survey.columns
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(columns) - 1, 20)
    for column, label in enumerate(survey.header):
        sheet.write_string(0, column, encodable(label), bold)

    for number, row in enumerate(rows, 1):
        for column, value in enumerate(map(row.get, columns)):
            kind = type(value)
            if value is None:
                continue
            if kind is bool:
                sheet.write_boolean(number, column, value)
            elif kind is not str and _is_exact_number(value):
                sheet.write_number(number, column, float(value))
            elif kind in time_formats and _is_local_time(value):
                sheet.write_datetime(number, column, value, time_formats[kind])
            elif value != "" and (kind is str or not is_blank(value)):
                sheet.write_string(number, column, _text(value))
    try:
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None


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


def _text(value: Any) -> str:
    text = encodable(cell_text(value))
    # The survey has checked the table's own cells, so a list this long is one text's spans: keep the first.
    while len(text) > MAX_CELL_CHARACTERS and isinstance(value, list):
        value = value[: len(value) * 9 // 10]
        text = cell_text(value)
    _check_limit(len(text), MAX_CELL_CHARACTERS, "characters in a cell")
    return text

"""The XLSX writer. Text is stored as text, which a spreadsheet never runs, so no cell needs altering."""

import datetime
import warnings
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from umbrage.errors import UmbrageError
from umbrage.tables.formats.output import Output
from umbrage.tables.table import Row
from umbrage.tables.values import LinkedText, cell_text, encodable, fits_a_float, is_blank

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


def write_xlsx(rows: Iterable[Row], output: Output) -> None:
    columns = output.columns
    _check_limit(len(columns), MAX_COLUMNS, "columns")
    if output.has_every_row:  # then what does not fit is known before the scan
        _check_limit(output.survey.rows, MAX_ROWS, "rows")
        _check_limit(output.survey.longest_cell, MAX_CELL_CHARACTERS, "characters in a cell")
    settings = {"constant_memory": True, "tmpdir": output.path.parent, "use_zip64": True}
    workbook = xlsxwriter.Workbook(output.path, settings)
    # With a fixed date, the same scan gives the same bytes.
    workbook.set_properties({"author": "Umbrage", "created": datetime.datetime(2000, 1, 1)})
    styles = {kind: workbook.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()}
    sheet = _add_sheet(workbook, output.table.sheet)
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(columns) - 1, 20)
    try:
        for number, values in enumerate(chain([output.header], (_values(row, output) for row in rows))):
            _check_limit(number, MAX_ROWS, "rows")
            for column, value in enumerate(values):
                if value is not None and value != "":
                    _write_cell(sheet, (number, column), value, styles)
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError, which may say that the disk is full
    finally:
        with suppress(OSError):
            sheet.row_data_fh.close()  # XlsxWriter leaves its temporary file open after a stop


def _values(row: Row, output: Output) -> list[Any]:
    return [*map(row.get, output.survey.kinds), *(_first_that_fit(row[name]) for name in output.results)]


def _first_that_fit(result: Any) -> Any:
    """A long text may have more spans than a cell holds."""
    while isinstance(result, list) and result and len(cell_text(result)) > MAX_CELL_CHARACTERS:
        result = result[: len(result) * 9 // 10]
    return result


def _add_sheet(workbook: Any, name: str | None) -> Any:
    with suppress(xlsxwriter.exceptions.InvalidWorksheetName):  # other programs allow more than Excel
        return workbook.add_worksheet(name)
    return workbook.add_worksheet()


def _write_cell(sheet: Any, place: tuple[int, int], value: Any, styles: dict[type, Any]) -> None:
    if isinstance(value, LinkedText):
        # A link that Excel cannot hold is left as its text.
        with warnings.catch_warnings(action="ignore"), suppress(ValueError):
            if sheet.write_url(*place, value.target, string=_fitting_text(value)) == 0:
                return
    if isinstance(value, str):
        sheet.write_string(*place, _fitting_text(value))
    elif isinstance(value, bool):
        sheet.write_boolean(*place, value)
    elif _is_exact_number(value):
        sheet.write_number(*place, value)
    elif type(value) in styles and _is_local_time(value):
        sheet.write_datetime(*place, value, styles[type(value)])
    elif not is_blank(value):
        sheet.write_string(*place, _fitting_text(value))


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
    _check_limit(len(text), MAX_CELL_CHARACTERS, "characters in a cell")
    return text

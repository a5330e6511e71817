"""The cell values of an XLSX workbook, in flat memory.

openpyxl opens the package and knows the number formats. Its own row reader is not used: it keeps every text
of the workbook in memory, and it drops a text such as `=) hi` that a script saved as an uncomputed formula.
"""

import datetime
import re
import struct
from collections.abc import Callable, Iterator
from functools import cache
from typing import IO, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles import numbers
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS, SHEET_MAIN_NS

from umbrage.tables.formats.header import GridRow
from umbrage.tables.table import MAX_ROW_CHARACTERS, row_too_long
from umbrage.tables.values import is_blank

_TAG = f"{{{SHEET_MAIN_NS}}}"
_VALUE, _FORMULA, _INLINE, _TEXT, _RUN = (_TAG + name for name in ("v", "f", "is", "t", "r"))
_ESCAPED_CHARACTER = re.compile("_x([0-9A-Fa-f]{4})_")
_CHUNK_BYTES = 65_536
_EXTENT = struct.Struct("QQ")


class Workbook:
    """`texts` and `index` are empty temporary files, which take the workbook's table of shared texts."""

    def __init__(self, stream: IO[bytes], texts: IO[bytes], index: IO[bytes]) -> None:
        reader = ExcelReader(stream, read_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        self._archive = reader.archive
        self._epoch = reader.wb.epoch
        # XlsxWriter, which pandas uses, stores 0 for each formula and asks Excel to compute them on loading.
        self._computed = b'fullCalcOnLoad="1"' not in self._archive.read(reader.parser.workbook_part_name)
        sheets = [
            (sheet, link) for sheet, link in reader.parser.find_sheets() if link.Type.endswith("/worksheet")
        ]
        self.sheets: dict[str, str] = {sheet.name: link.target for sheet, link in sheets}
        self.hidden = {sheet.name for sheet, _ in sheets if sheet.state not in (None, "visible")}
        self._number_readers = self._read_styles() if ARC_STYLE in self._archive.namelist() else {}
        self._texts, self._index = texts, index
        if (shared := reader.package.find(SHARED_STRINGS)) is not None:
            offset = 0
            for item in self._children(shared.PartName[1:], "."):
                length = texts.write(_text_of(item).encode(errors="surrogatepass"))
                index.write(_EXTENT.pack(offset, length))
                offset += length

    def rows(self, sheet: str) -> Iterator[GridRow]:
        number = 0
        for row in self._children(self.sheets[sheet], _TAG + "sheetData"):
            number = int(row.get("r") or number + 1)
            cells: list[Any] = []
            column = 0
            for cell in row:
                reference = cell.get("r")
                column = _column_number(reference.rstrip("0123456789")) if reference else column + 1
                if len(cell) and (value := self._value(cell)) is not None:
                    cells += [None] * (column - len(cells))
                    cells[column - 1] = value
            if not all(map(is_blank, cells)):
                yield GridRow(number, cells)

    def _value(self, cell: Element) -> Any:
        kind, stored = cell.get("t", "n"), cell.findtext(_VALUE)
        if not stored:
            if (inline := cell.find(_INLINE)) is not None:
                return _text_of(inline)
            formula = cell.findtext(_FORMULA)
            return f"={formula}" if formula and kind != "str" else None
        if kind == "s":
            self._index.seek(int(stored) * _EXTENT.size)
            offset, length = _EXTENT.unpack(self._index.read(_EXTENT.size))
            self._texts.seek(offset)
            return self._texts.read(length).decode(errors="surrogatepass")
        if kind == "n":
            number = int(stored) if stored.lstrip("-").isdigit() else float(stored)
            if stored == "0" and (formula := cell.findtext(_FORMULA)) and not self._computed:
                return f"={formula}"
            read = self._number_readers.get(cell.get("s", "0"))
            return read(number) if read else number
        if kind == "b":
            return stored in ("1", "true")
        return from_ISO8601(stored) if kind == "d" else _unescaped(stored)

    def _read_styles(self) -> dict[str, Callable[[float], Any]]:
        styles = ElementTree.fromstring(self._archive.read(ARC_STYLE))
        codes = {str(key): code for key, code in numbers.BUILTIN_FORMATS.items()}
        # The East Asian date formats, which openpyxl does not list.
        codes |= {str(key): "yyyy-mm-dd h:mm" for key in (*range(27, 37), *range(50, 59))}
        codes |= {
            entry.attrib["numFmtId"]: entry.attrib["formatCode"] for entry in styles.iterfind("{*}numFmts/*")
        }
        used = (codes.get(style.get("numFmtId", "0"), "") for style in styles.iterfind("{*}cellXfs/*"))
        return {
            str(position): read for position, code in enumerate(used) if (read := self._number_reader(code))
        }

    def _number_reader(self, code: str) -> Callable[[float], Any] | None:
        """For the formats that change what a number means: dates, times, and codes such as 007."""
        if re.fullmatch("00+", code):
            return lambda number: str(number).zfill(len(code)) if isinstance(number, int) else number
        if not numbers.is_date_format(code):
            return None
        is_duration, is_day = numbers.is_timedelta_format(code), numbers.is_datetime(code.lower()) == "date"

        def read(number: float) -> Any:
            try:
                moment = from_excel(number, self._epoch, timedelta=is_duration)
            except (OverflowError, ValueError):
                return number
            return (
                moment.date()
                if is_day and isinstance(moment, datetime.datetime) and number % 1 == 0
                else moment
            )

        return read

    def _children(self, part: str, parent: str) -> Iterator[Element]:
        """Each child of the part's `parent` element, forgotten once it is read."""
        builder = ElementTree.TreeBuilder()
        document = builder.start("document", {})
        parser = ElementTree.XMLParser(target=builder)
        children, unfinished_bytes = None, 0
        with self._archive.open(part) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                parser.feed(chunk)
                unfinished_bytes += len(chunk)
                children = document[0].find(parent) if len(document) else None
                if children is not None and len(children) > 1:
                    yield from children[:-1]
                    del children[:-1]
                    unfinished_bytes = 0
                elif children is not None and parent != "." and document[0][-1] is not children:
                    break  # what follows the rows, such as links, can be large
                if unfinished_bytes > MAX_ROW_CHARACTERS:
                    raise row_too_long("A row of the workbook")
            else:
                parser.close()
        yield from () if children is None else children


_column_number = cache(column_index_from_string)


def _text_of(item: Element) -> str:
    """Plain or styled text, without its phonetic guide."""
    plain = item.findtext(_TEXT) or ""
    return _unescaped(plain + "".join([run.findtext(_TEXT) or "" for run in item.findall(_RUN)]))


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    units = _ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), text)
    # An escaped emoji comes as two halves.
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

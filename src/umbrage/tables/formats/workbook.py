"""The cell values of an XLSX workbook, in flat memory.

openpyxl opens the package and knows the number formats. Its row reader is not used, nor calamine's: both keep
every text of the workbook in memory, and drop a text such as `=) hi` that a script saved as a formula.
"""

import datetime
import re
import struct
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import IO, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.packaging.relationship import get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles import numbers
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.xml.constants import ARC_STYLE, REL_NS, SHARED_STRINGS, SHEET_MAIN_NS

from umbrage.errors import UmbrageError
from umbrage.tables.formats.header import GridRow
from umbrage.tables.formats.packing import check_unpacked_size, size_in_bytes
from umbrage.tables.table import MAX_ROW_CHARACTERS, row_too_long
from umbrage.tables.values import LinkedText, cell_text, is_blank

_TAG = f"{{{SHEET_MAIN_NS}}}"
_VALUE, _FORMULA, _INLINE, _TEXT, _RUN = (_TAG + name for name in ("v", "f", "is", "t", "r"))
_ESCAPED_CHARACTER = re.compile("_x([0-9A-Fa-f]{4})_")
_CHUNK_BYTES = 65_536
_EXTENT = struct.Struct("QQ")
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]+)"\s*[,)]', re.IGNORECASE)
_MOST_LINKS = 65_530  # that a sheet of Excel's holds
# Of the parts that are not cells. openpyxl reads the list of sheets whole, at fifty times its size.
MAX_LIST_BYTES = 4_000_000
MAX_STYLES_BYTES = 30_000_000


class _SmallParts(ZipFile):
    """The workbook as openpyxl sees it."""

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        _check_size(self, name, MAX_LIST_BYTES)
        return super().read(name, pwd)


def _check_size(archive: ZipFile, part: str, limit: int) -> None:
    if archive.getinfo(part).file_size > limit:
        raise UmbrageError(
            f"The workbook's {part} unpacks to more than {limit // 10**6} MB, which is the limit. "
            "Copy the sheet into a new workbook, or save it as CSV."
        )


class Workbook:
    """`texts` and `index` are empty temporary files, which take the workbook's table of shared texts."""

    def __init__(self, stream: IO[bytes], texts: IO[bytes], index: IO[bytes]) -> None:
        size = size_in_bytes(stream)
        reader = ExcelReader(stream, read_only=True, keep_links=False)
        self._archive = reader.archive
        check_unpacked_size(self._archive, size)
        reader.archive = _SmallParts(stream)
        reader.read_manifest()
        reader.read_workbook()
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

    def rows(self, sheet: str, *, with_links: bool = False) -> Iterator[GridRow]:
        links = self._links(self.sheets[sheet]) if with_links else {}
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
                    cells[column - 1] = _linked(value, links.get((column, number)) or _formula_link(cell))
            if not all(map(is_blank, cells)):
                yield GridRow(number, cells)

    def _links(self, part: str) -> dict[tuple[int, int], str]:
        """Where each cell leads, by its column and row. A sheet lists its links below its rows."""
        if get_rels_path(part) not in self._archive.namelist():
            return {}
        relations = islice(self._children(get_rels_path(part), "."), 2 * _MOST_LINKS)
        targets = {
            each.get("Id"): each.get("Target")
            for each in relations
            if each.get("Type", "").endswith("/hyperlink")
        }
        links = {}
        for link in islice(self._children(part, _TAG + "hyperlinks"), _MOST_LINKS if targets else 0):
            if target := targets.get(link.get(f"{{{REL_NS}}}id")):
                column, row, *_ = range_boundaries(link.attrib["ref"])
                links[column or 0, row or 0] = "#".join(filter(None, (target, link.get("location"))))
        return links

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
        _check_size(self._archive, ARC_STYLE, MAX_STYLES_BYTES)
        codes = {str(key): code for key, code in numbers.BUILTIN_FORMATS.items()}
        # The East Asian date formats, which openpyxl does not list.
        codes |= {str(key): "yyyy-mm-dd h:mm" for key in (*range(27, 37), *range(50, 59))}
        codes |= {
            entry.attrib["numFmtId"]: entry.attrib["formatCode"]
            for entry in self._children(ARC_STYLE, "{*}numFmts")
        }
        used = (
            codes.get(style.get("numFmtId", "0"), "") for style in self._children(ARC_STYLE, "{*}cellXfs")
        )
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
                    break
                elif children is None and len(document):  # what comes before them can be large too
                    unfinished_bytes = 0 if _forget_finished(document[0]) else unfinished_bytes
                if unfinished_bytes > MAX_ROW_CHARACTERS:
                    raise row_too_long("A row of the workbook")
            else:
                parser.close()
        yield from () if children is None else children


_column_number = cache(column_index_from_string)


def _forget_finished(root: Element) -> bool:
    """Drops all but the last child, and all but its last child. Whether there was anything to drop."""
    parents = [parent for parent in (root, *root[-1:]) if len(parent) > 1]
    for parent in parents:
        del parent[:-1]
    return bool(parents)


def _formula_link(cell: Element) -> str | None:
    found = len(cell) > 1 and _LINK_FORMULA.match(cell.findtext(_FORMULA) or "")
    return found[1] if found else None


def _linked(value: Any, target: str | None) -> Any:
    if target is None:
        return value
    text = LinkedText(cell_text(value))
    text.target = target
    return text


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

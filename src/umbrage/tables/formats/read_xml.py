"""The XML in which Disqus and WordPress export a blog's comments."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from umbrage.errors import UmbrageError
from umbrage.tables.exports import export_table
from umbrage.tables.exports.layouts import XML_LAYOUTS, Layout
from umbrage.tables.formats.read_lines import BYTE_ORDER_MARK, decoded
from umbrage.tables.table import (
    MAX_NESTING,
    MAX_ROW_CHARACTERS,
    NoTableError,
    ReadOptions,
    Row,
    Table,
    row_too_long,
)

_CHUNK_CHARACTERS = 65_536
_UNKNOWN = "The only XML that Umbrage reads is an export of comments from Disqus or WordPress."


@contextmanager
def read_xml(stream: IO[bytes], options: ReadOptions) -> Iterator[Table]:
    with decoded(stream, options.encoding) as text:
        elements = _closed_elements(text)
        first = next(elements)
        layout = XML_LAYOUTS.get(_name(first[0].tag))
        if layout is None:
            raise NoTableError(_UNKNOWN)
        table = export_table(layout, _rows(chain([first], elements), layout), options)
        if not table.sample:
            raise NoTableError(f"The file holds no comments. {_UNKNOWN}")
        yield table


def _rows(elements: Iterator[list[Element]], layout: Layout) -> Iterator[Row]:
    """A message's context is the elements that came before it. One with an ID is called `name@ID` there."""
    route = layout.messages.split(".")
    contexts: list[Row] = [{} for _ in route]
    for *parents, element in elements:
        depth = len(parents) - 1
        if not 0 <= depth < len(route) or [_name(parent.tag) for parent in parents[1:]] != route[:depth]:
            continue
        name, record = _name(element.tag), _value(element)
        parents[-1].remove(element)
        if name != route[depth]:
            if isinstance(record, dict) and "@id" in record:
                name, record = f"{name}@{record['@id']}", {"title": record.get("title")}
            contexts[depth][name] = record
        elif depth < len(route) - 1:
            contexts[depth + 1] = {}
        else:
            yield {column: field(record, contexts[depth]) for column, field in layout.columns.items()}


def _value(element: Element) -> Any:
    """An element as JSON would have it."""
    attributes = {f"@{_name(key)}": value for key, value in element.attrib.items()}
    text = (element.text or "").strip()
    if text:
        return "".join(element.itertext()).strip()
    return attributes | {_name(child.tag): _value(child) for child in element} or None


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _closed_elements(text: IO[str]) -> Iterator[list[Element]]:
    """Each element as it ends, as the last in a list of those that it lies in."""
    opened: list[Element] = []
    for event, element in _events(text):
        if event == "end":
            yield opened.copy()
            opened.pop()
        elif len(opened) < MAX_NESTING:
            opened.append(element)
        else:
            raise UmbrageError(f"The XML is too deeply nested: the limit is {MAX_NESTING} levels.")


def _events(text: IO[str]) -> Iterator[Any]:
    parser: Any = XMLPullParser(["start", "end"])
    # Plug-ins often make WordPress write blank lines first, which XML forbids.
    chunk = text.read(_CHUNK_CHARACTERS).removeprefix(BYTE_ORDER_MARK).lstrip()
    unfinished = 0
    try:
        while chunk:
            parser.feed(chunk)
            events = list(parser.read_events())
            unfinished = 0 if events else unfinished + len(chunk)
            if unfinished > MAX_ROW_CHARACTERS:
                raise row_too_long("An element of the XML")
            yield from events
            chunk = text.read(_CHUNK_CHARACTERS)
        parser.close()
        yield from parser.read_events()
    except ParseError as error:
        raise UmbrageError(f"The input is not valid XML ({error}).") from None
